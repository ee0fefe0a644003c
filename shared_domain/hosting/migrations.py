"""Alembic for a package that keeps its revisions in a `migrations` folder."""

from importlib.resources import files
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection, TypeDecorator
from sqlmodel import SQLModel

from shared_domain.hosting.database import MIGRATIONS, Database, reaching
from shared_domain.hosting.settings import BadSettings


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
        "version_table": f"alembic_{package.rpartition('.')[2]}",
        "include_object": is_ours,
        "render_item": plain_type,
        "render_as_batch": True,
    }
    return config


def migrate(database: Database, *packages: str) -> None:
    """Bring the tables up to date, in one transaction that two starting nodes take in turn."""
    with reaching(), database.write(MIGRATIONS) as session:
        for package in packages:
            try:
                command.upgrade(_config(package, session.connection()), "heads")
            except CommandError as error:
                raise BadSettings(
                    f"The database is from a newer version, and was left as it is. {error}"
                ) from None


def revise(package: str, message: str) -> None:
    """Write a revision for what differs between the imported models and the revisions so far."""
    database = Database("sqlite://")
    with database.write(MIGRATIONS) as session:
        config = _config(package, session.connection())
        command.upgrade(config, "heads")
        command.revision(config, message, autogenerate=True)
    database.engine.dispose()


def check(database: Database, package: str) -> None:
    """Raise if the models differ from the migrated tables."""
    with database.read() as session:
        command.check(_config(package, session.connection()))
