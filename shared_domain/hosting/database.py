"""One app's database: durable commits, and one writer at a time in each workspace."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import URL, ColumnElement, QueuePool, Text, cast, event, func, make_url
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlmodel import Session, SQLModel, create_engine, select

from shared_domain.hosting.settings import BadSettings

LOCK_SECONDS = 5
# The one scope that is waited for without limit, since another node's migration may take long.
MIGRATIONS = "migrations"

# Without these, a server or a node that vanishes from the network is waited for, locks held, for hours.
_POSTGRES_DEFAULTS = {
    "connect_timeout": "5",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "keepalives_count": "3",
    "tcp_user_timeout": "11000",
}
_POSTGRES_SESSION = (
    f"SET lock_timeout = '{LOCK_SECONDS}s'; SET timezone = 'UTC'; SET tcp_keepalives_idle = 5; "
    "SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3; SET tcp_user_timeout = 11000; "
    # A common word and a rare one need different plans, and the wrong one reads the whole table.
    "SET plan_cache_mode = force_custom_plan"
)

# Alembic can only alter a constraint that has a name.
SQLModel.metadata.naming_convention = {
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "pk": "pk_%(table_name)s",
}


def _is_lock_timeout(error: BaseException | None) -> bool:
    is_busy = getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")
    return is_busy or getattr(error, "sqlstate", "") == "55P03"


def _set_up_sqlite(connection: Any, _record: Any) -> None:
    # The driver would begin transactions late, after the reads that a write depends on.
    connection.isolation_level = None
    # Without a size limit, the log stays as large as the largest import made it.
    limits = f"busy_timeout={LOCK_SECONDS * 1000}", f"journal_size_limit={64 * 2**20}"
    for pragma in (*limits, "synchronous=FULL", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
    # When two processes meet on a new file, this one fails at once instead of waiting.
    deadline = time.monotonic() + LOCK_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            return
        except sqlite3.OperationalError as error:
            if not _is_lock_timeout(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _check_foreign_keys(connection: Any, record: Any, _proxy: Any) -> None:
    """As PostgreSQL does, so that what works on one database works on the other."""
    if not record.info.get("checks_keys"):
        connection.execute("PRAGMA foreign_keys=ON")
        record.info["checks_keys"] = True


def _set_up_postgres(connection: Any, _record: Any) -> None:
    connection.execute(_POSTGRES_SESSION)
    connection.commit()


def address(url: str) -> URL:
    with suppress(ArgumentError, ValueError):
        given = make_url(url)
        if given.drivername == "sqlite":
            return given
        if given.drivername in ("postgres", "postgresql", "postgresql+psycopg"):
            return given.set(drivername="postgresql+psycopg", query={**_POSTGRES_DEFAULTS, **given.query})
    raise BadSettings("A database URL is sqlite:///PATH or postgresql://ROLE:PASSWORD@HOST/DATABASE.")


def libpq(url: URL) -> str:
    """The same address for psycopg itself, without SQLAlchemy."""
    from psycopg.conninfo import make_conninfo

    parts: dict[str, Any] = {**url.translate_connect_args(username="user", database="dbname"), **url.query}
    return make_conninfo(**parts)


def lock_key(name: Any) -> ColumnElement[int]:
    """The number of an advisory lock. Apps that share a database, a schema each, do not share locks."""
    return func.hashtextextended(func.concat(func.current_schema(), "/", cast(name, Text)), 0)


class Database:
    def __init__(self, url: str) -> None:
        self.address = address(url)
        self.is_sqlite = self.address.drivername == "sqlite"
        self.engine = create_engine(
            self.address,
            hide_parameters=True,
            # The ping replaces connections that a restart of the server has cut.
            pool_pre_ping=not self.is_sqlite,
            poolclass=QueuePool,
            # The connection last used has the warmest cache.
            pool_use_lifo=True,
        )
        event.listen(self.engine, "connect", _set_up_sqlite if self.is_sqlite else _set_up_postgres)
        if self.is_sqlite:
            event.listen(self.engine, "checkout", _check_foreign_keys)

    @contextmanager
    def read(self) -> Iterator[Session]:
        with Session(self.engine, autoflush=False, expire_on_commit=False) as session:
            if self.is_sqlite:
                session.connection().exec_driver_sql("BEGIN")
            yield session

    @contextmanager
    def write(self, scope: str) -> Iterator[Session]:
        """A transaction that excludes other writers of the same scope, and commits on leaving."""
        with self.read() as session:
            self.lock(session, scope)
            yield session
            session.commit()

    def lock(self, session: Session, scope: str) -> None:
        """Turn a reading session into a writing one. What it has read so far is forgotten."""
        while True:
            session.rollback()
            connection = session.connection()
            try:
                if self.is_sqlite:
                    if scope == MIGRATIONS:
                        # Altering a table drops its old copy, which would count as deleting its rows.
                        connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
                        connection.info["checks_keys"] = False
                    connection.exec_driver_sql("BEGIN IMMEDIATE")
                else:
                    connection.execute(select(func.pg_advisory_xact_lock(lock_key(scope))))
                return
            except DBAPIError as error:
                if scope != MIGRATIONS or not _is_lock_timeout(error.orig):
                    raise

    def now(self, session: Session) -> datetime:
        """The database's clock, on which all of an app's processes agree."""
        if self.is_sqlite:
            return datetime.now(UTC)
        moment: datetime = session.exec(select(func.clock_timestamp())).one()
        return moment.astimezone(UTC)

    def insert(self, model: type[SQLModel]) -> sqlite.Insert | postgresql.Insert:
        """An INSERT that can say what to do on a conflict."""
        return sqlite.insert(model) if self.is_sqlite else postgresql.insert(model)


def trouble(error: DBAPIError) -> str:
    """The driver's reason. Only its first line, since later ones may quote a record."""
    return f"the database failed ({str(error.orig).partition(chr(10))[0][:120]})"


@contextmanager
def reaching() -> Iterator[None]:
    """At start-up and in commands, a database that fails is a matter for whoever set it up."""
    try:
        yield
    except DBAPIError as error:
        raise BadSettings(f"The database failed: {str(error.orig).partition(chr(10))[0]}") from None


@contextmanager
def opened(url: str) -> Iterator[Database]:
    """A database for one errand, such as a command's."""
    database = Database(url)
    try:
        with reaching():
            yield database
    finally:
        database.engine.dispose()
