"""The provider in the current folder, run by Root's own Python so that it needs no installing."""

import os
import sys
import tomllib
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import Any
from urllib.parse import urlsplit

import typer
from alembic.operations.ops import AddColumnOp, DropColumnOp, DropTableOp
from dotenv import load_dotenv
from sqlalchemy import Column, DefaultClause

from root_host.launcher.environment import variable
from root_host.launcher.ports import LOOPBACK, require_free
from shared_domain.hosting import migrations
from shared_domain.hosting.settings import BadSettings, Common, Hosted
from shared_domain.manifest import Manifest


def load() -> tuple[Manifest, str]:
    """Its manifest and its package, with its tables declared."""
    try:
        project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
        (target,) = project["entry-points"]["rootdesk.providers"].values()
    except tomllib.TOMLDecodeError as error:
        raise BadSettings(f"pyproject.toml is malformed: {error}") from None
    except (FileNotFoundError, KeyError, ValueError):
        raise BadSettings(
            "Run this in a provider's folder, such as one from `rootdesk new`: it needs a pyproject.toml "
            "with one rootdesk.providers entry point."
        ) from None
    sys.path.insert(0, str(Path.cwd()))
    manifest: Manifest = resolve_name(target)
    import_module(manifest.app.partition(":")[0])
    return manifest, target.partition(":")[0]


def _is_revised(package: str) -> bool:
    changes = []
    # Alembic writes only the scripts that are left in its list.
    migrations.revise(
        package, "", lambda _context, _at, scripts: changes.extend(scripts.pop().upgrade_ops.ops)
    )
    return not changes


def run(port: int | None) -> None:
    from root_host.launcher import serving

    manifest, package = load()
    load_dotenv(".env", interpolate=False)
    if not os.environ.get(variable(manifest.id, "KEYS")):
        raise BadSettings(
            f"{manifest.label} has no key yet. With Root started once, run "
            f"`rootdesk provider add {manifest.id} ORIGIN >> .env`, as README.md shows."
        )
    if not _is_revised(package):
        raise BadSettings('The tables have changed. Write a migration: rootdesk dev revise "What changed"')
    origin, root = Hosted.read(manifest.id).origin, Common.read().root_origin
    chosen = port or urlsplit(origin).port
    if not chosen:
        raise BadSettings(f"{origin} names no port. Give the one that your proxy sends it to with --port.")
    try:
        require_free(manifest.id, chosen)
    except BadSettings as problem:
        advice = f"Free it, or remove {manifest.id} from Root and add it at another origin."
        raise BadSettings(str(problem).replace("Choose another --port.", advice)) from None
    os.umask(0o077)  # The database is as private as the key.
    greeting = f"{manifest.label} is running. Open {root}/?open={manifest.id}\nPress Ctrl-C to stop."
    serving.run(manifest.id, manifest.app, LOOPBACK, chosen, lambda: typer.echo(greeting))


def _give_existing_rows_a_value(column: Column[Any]) -> None:
    """A model's default is only Python's, and a database needs one to add a required column."""
    if column.nullable or column.server_default is not None:
        return
    default = getattr(column.default, "arg", None)
    if type(default) not in (str, int, float, bool):
        raise BadSettings(
            f"The rows that exist would have no {column.name}. Give it a plain default, or allow None."
        )
    # As text, which both databases read as the column's type.
    column.server_default = DefaultClause(str(int(default) if isinstance(default, bool) else default))


def revise(message: str) -> None:
    _, package = load()
    if _is_revised(package):
        typer.echo("The tables have not changed, so no migration is needed.")
        return
    lost = []

    def adjust(_context: Any, _revision: Any, scripts: list[Any]) -> None:
        for table in scripts[0].upgrade_ops.ops:
            for change in getattr(table, "ops", [table]):
                if isinstance(change, AddColumnOp):
                    change.column = change.column._copy()
                    _give_existing_rows_a_value(change.column)
                elif isinstance(change, DropColumnOp):
                    lost.append(f"{change.table_name}.{change.column_name}")
                elif isinstance(change, DropTableOp):
                    lost.append(change.table_name)

    migrations.revise(package, message, adjust)
    if lost:
        typer.echo(f"It deletes {', '.join(lost)}, data included. If you meant to rename, edit it first.")
    typer.echo("Read it, then restart the app, which applies it.")
