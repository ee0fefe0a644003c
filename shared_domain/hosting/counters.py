"""Alembic alters an SQLite table by copying it, and the copy would give out the ids of deleted rows again."""

from typing import Any

from sqlalchemy import Connection, Table, event

# Alembic's name for a copy.
_IS_ORIGINAL = "substr('_alembic_tmp_' || name, 1, 50) = ?"


def _count_too(copy: Table, connection: Connection, **_: Any) -> None:
    if connection.dialect.name == "sqlite":
        counting = f"SELECT 1 FROM sqlite_master WHERE {_IS_ORIGINAL} AND sql LIKE '%AUTOINCREMENT%'"
        if connection.exec_driver_sql(counting, (copy.name,)).first():
            copy.dialect_options["sqlite"]["autoincrement"] = True


def _count_on(copy: Table, connection: Connection, **_: Any) -> None:
    if connection.dialect.name == "sqlite" and copy.dialect_options["sqlite"]["autoincrement"]:
        carry = f"INSERT INTO sqlite_sequence SELECT ?, seq FROM sqlite_sequence WHERE {_IS_ORIGINAL}"
        connection.exec_driver_sql(carry, (copy.name, copy.name))


def keep_counters() -> None:
    """From now on, in this process."""
    for moment, listener in (("before_create", _count_too), ("after_create", _count_on)):
        if not event.contains(Table, moment, listener):
            event.listen(Table, moment, listener)
