"""The commands that look after an installation's databases."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

from root_host.launcher.commands import DataDir, installation, plain_errors

Apps = Annotated[
    list[str] | None, typer.Option("--app", metavar="NAME", help="Only this app. May be repeated.")
]


def _tell(counts: Mapping[str, int], ending: str) -> None:
    for app, rows in counts.items():
        typer.echo(f"{app}: {rows:,} rows")
    typer.echo(ending)


def backup(
    file: Annotated[Path, typer.Argument(help="The ZIP file to write.")],
    apps: Apps = None,
    data_dir: DataDir = None,
) -> None:
    """Save every app's data in one file. The apps may be running."""
    from root_host.launcher.environment import configured_apps, database_urls
    from root_host.upkeep import backups

    with installation(data_dir):
        _tell(backups.backup(database_urls(apps or configured_apps()), file), f"Saved in {file}.")


def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A file from `rootdesk backup`.")],
    apps: Apps = None,
    without_demo: Annotated[bool, typer.Option("--without-demo", help="Leave the sample shop out.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    data_dir: DataDir = None,
) -> None:
    """Replace the apps' data with a backup's, on SQLite or PostgreSQL. The apps may be running."""
    from root_host.launcher.environment import database_urls, use_installation
    from root_host.upkeep import backups
    from shared_domain.hosting.database import address

    with plain_errors():
        held = backups.apps_in(file)
        if lacking := set(apps or ()) - set(held):
            raise typer.BadParameter(
                f"{file} holds {', '.join(held)}, not {min(lacking)}.", param_hint="--app"
            )
        use_installation(data_dir, or_begin_with=held)
        urls = database_urls(apps or held)
        if not yes:
            for app, url in urls.items():
                typer.echo(f"{app}: {address(url).set(query={})}")
            typer.confirm("Replace everything in these databases?", abort=True)
        _tell(backups.restore(urls, file, with_demo=not without_demo), f"Restored from {file}.")


def provision(apps: Apps = None) -> None:
    """Create on PostgreSQL the role and the database that each app's URL names.

    ROOTDESK_ADMIN_DATABASE_URL names a role that may create them. Running it again changes only passwords.
    """
    from root_host.launcher.environment import configured_apps, database_urls
    from root_host.upkeep.provision import Administrator, provision_all

    with plain_errors():
        urls = database_urls(apps or configured_apps())
        provision_all(Administrator.read().admin_database_url, urls)
        typer.echo(f"Ready: {', '.join(urls)}.")
