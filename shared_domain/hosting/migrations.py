"""Alembic for a package that keeps its revisions in a `migrations` folder."""

from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection, TypeDecorator, column, inspect, select, table
from sqlmodel import SQLModel

from shared_domain.hosting.counters import keep_counters
from shared_domain.hosting.database import MIGRATIONS, Database, reaching
from shared_domain.hosting.settings import BadSettings

VERSION_TABLE = "alembic_"


def _config(package: str, connection: Connection) -> Config:
    owned = {
        mapper.local_table.description
        for mapper in SQLModel._sa_registry.mappers
        if f"{mapper.class_.__module__}.".startswith(f"{package}.")
    }

    def is_ours(item: Any, name: str, kind: str, reflected: bool, _other: Any) -> bool:
        # The search indexes follow from the tables, and the kit keeps them up itself.
        return name in owned if kind == "table" else not (name or "").endswith("_search")

    def plain_type(kind: str, item: Any, _context: Any) -> str | bool:
        # A revision must outlive the classes that it was made from.
        if kind == "type" and isinstance(item, TypeDecorator):
            return f"sa.{item.impl_instance!r}"
        return False

    config = Config()
    config.set_main_option("script_location", str(Path(__file__).with_name("alembic")).replace("%", "%%"))
    config.set_main_option("path_separator", "newline")
    config.set_main_option("version_locations", str(files(package) / "migrations").replace("%", "%%"))
    config.attributes["options"] = {
        "connection": connection,
        "target_metadata": SQLModel.metadata,
        "version_table": VERSION_TABLE + package.replace(".", "__"),
        "include_object": is_ours,
        "render_item": plain_type,
        "render_as_batch": True,
    }
    return config


def revisions(connection: Connection) -> dict[str, list[str]]:
    """For each package that has tables here, the revisions that they stand at."""
    names = [name for name in inspect(connection).get_table_names() if name.startswith(VERSION_TABLE)]
    return {
        name.removeprefix(VERSION_TABLE).replace("__", "."): list(
            connection.scalars(select(table(name, column("version_num"))))
        )
        for name in names
    }


def upgrade(connection: Connection, package: str, revision: str = "heads") -> None:
    keep_counters()
    try:
        command.upgrade(_config(package, connection), revision)
    except CommandError as error:
        raise BadSettings(f"The database is from a newer version, and was left as it is. {error}") from None


def migrate(database: Database, *packages: str) -> None:
    """Bring the tables up to date, in one transaction that two starting nodes take in turn."""
    with reaching(), database.write(MIGRATIONS) as session:
        for package in packages:
            upgrade(session.connection(), package)


def revise(package: str, message: str, adjust: Callable[[Any, Any, list[Any]], None] | None = None) -> None:
    """Write a revision for what differs between the imported models and the revisions so far."""
    database = Database("sqlite://")
    with database.write(MIGRATIONS) as session:
        config = _config(package, session.connection())
        command.upgrade(config, "heads")
        command.revision(config, message, autogenerate=True, process_revision_directives=adjust)
    database.engine.dispose()


def check(database: Database, package: str) -> None:
    """Raise if the models differ from the migrated tables."""
    with database.read() as session:
        command.check(_config(package, session.connection()))
