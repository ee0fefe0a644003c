"""Copies every row from one database to another with the same tables, SQLite or PostgreSQL on either side."""

from typing import Any

from sqlalchemy import (
    JSON,
    Column,
    Connection,
    MetaData,
    Table,
    Text,
    bindparam,
    cast,
    column,
    func,
    select,
    table,
    text,
)
from sqlalchemy.types import NullType, TypeEngine

from shared_domain.hosting.migrations import VERSION_TABLE
from shared_domain.hosting.settings import BadSettings

BATCH = 2000


def _is_sqlite(connection: Connection) -> bool:
    return connection.dialect.name == "sqlite"


def tables(connection: Connection) -> list[Table]:
    """Those with an app's data, each after those that it refers to. Search indexes follow by themselves."""
    if _is_sqlite(connection):
        listed = "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table'"
        names = [name for name in connection.scalars(text(listed)) if not name.startswith("sqlite_")]
    else:
        # Not all that is visible: apps that share a database also see its public schema.
        names = list(
            connection.scalars(text("SELECT tablename FROM pg_tables WHERE schemaname = current_schema"))
        )
    found = MetaData()
    found.reflect(connection, only=[name for name in names if not name.startswith(VERSION_TABLE)])
    return found.sorted_tables


def count(connection: Connection, of: Table) -> int:
    return connection.execute(select(func.count()).select_from(table(of.name))).scalar_one()


def _sequence(connection: Connection, of: Table) -> str | None:
    """The name of what counts the table's ids, if anything does."""
    if of.autoincrement_column is None:
        return None
    if _is_sqlite(connection):
        query = "SELECT name FROM sqlite_master WHERE name = :name AND sql LIKE '%AUTOINCREMENT%'"
    else:
        query = "SELECT pg_get_serial_sequence(quote_ident(:name), :key)"
    name: str | None = connection.scalar(text(query), {"name": of.name, "key": of.autoincrement_column.name})
    return name


def _last_id(connection: Connection, of: Table) -> int:
    if of.autoincrement_column is None:
        return 0
    query = "SELECT pg_sequence_last_value(CAST(:name AS regclass))"
    if _is_sqlite(connection):
        query = "SELECT seq FROM sqlite_sequence WHERE name = :name"
    name = _sequence(connection, of)
    counted = name and connection.scalar(text(query), {"name": name})
    return max(counted or 0, connection.scalar(select(func.max(of.autoincrement_column))) or 0)


def _count_on_from(connection: Connection, of: Table, last: int) -> None:
    if not last or not (name := _sequence(connection, of)):
        return
    values = {"name": name, "last": last}
    if _is_sqlite(connection):
        connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), values)
        connection.execute(text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), values)
    else:
        connection.execute(text("SELECT setval(CAST(:name AS regclass), :last)"), values)


def _copy(source: Connection, target: Connection, theirs: Table, ours: Table) -> None:
    # PostgreSQL's types say most: SQLite keeps a time or a UUID as mere text.
    typed = ours if _is_sqlite(source) else theirs
    as_stored = _is_sqlite(source) and _is_sqlite(target)

    def kind(of: Column[Any]) -> TypeEngine[Any]:
        return NullType() if as_stored else Text() if isinstance(of.type, JSON) else of.type.as_generic()

    shape = table(typed.name, *(column(each.name, kind(each)) for each in typed.columns))
    reading: dict[str, Any] = dict(shape.columns.items())
    writing: dict[str, Any] = {name: bindparam(name, type_=each.type) for name, each in reading.items()}
    for name, each in typed.columns.items():
        # As text, which keeps JSON's null apart from SQL's, and every number as it was written.
        if isinstance(each.type, JSON) and not as_stored:
            reading[name] = cast(reading[name], Text).label(name)
            writing[name] = writing[name] if _is_sqlite(target) else cast(writing[name], each.type)
    query = select(*reading.values()).order_by(*(shape.c[key.name] for key in typed.primary_key))
    for rows in source.execute(query.execution_options(yield_per=BATCH)).mappings().partitions():
        target.execute(shape.insert().values(writing), [dict(row) for row in rows])


def replace_rows(source: Connection, target: Connection) -> int:
    """Make the target hold what the source does, within the caller's transactions. Gives the row count."""
    theirs, ours = {each.name: each for each in tables(source)}, tables(target)
    if lacking := theirs.keys() - {each.name for each in ours}:
        raise BadSettings(f"No migration makes the table {min(lacking)}, so its rows cannot be copied.")
    if not _is_sqlite(target):
        for each in ours:
            name = target.dialect.identifier_preparer.format_table(each)
            target.exec_driver_sql(f"LOCK TABLE {name} IN EXCLUSIVE MODE")
    # Other apps hold on to ids, so none that either side has given out may be given again.
    given = {each.name: _last_id(target, each) for each in ours}
    for each in reversed(ours):
        target.execute(each.delete())
    total = 0
    for each in ours:
        if (original := theirs.get(each.name)) is not None:
            _copy(source, target, original, each)
            _count_on_from(target, each, max(given[each.name], _last_id(source, original)))
            total += count(target, each)
    return total
