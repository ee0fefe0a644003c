"""One app's database: durable commits, and one writer at a time in each workspace."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import event, func, make_url
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import DBAPIError
from sqlmodel import Session, SQLModel, create_engine, select

LOCK_SECONDS = 5

# Alembic can only alter a constraint that has a name.
SQLModel.metadata.naming_convention = {
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "pk": "pk_%(table_name)s",
}


def _set_up_sqlite(connection: Any, _record: Any) -> None:
    # The driver would begin transactions late, after the reads that a write depends on.
    connection.isolation_level = None
    for pragma in (
        f"busy_timeout={LOCK_SECONDS * 1000}",
        "journal_mode=WAL",
        "synchronous=FULL",
        "secure_delete=ON",
    ):
        connection.execute(f"PRAGMA {pragma}")


class Database:
    def __init__(self, url: str) -> None:
        address = make_url(url)
        self.is_sqlite = address.get_backend_name() == "sqlite"
        self.engine = create_engine(address, hide_parameters=True)
        if self.is_sqlite:
            event.listen(self.engine, "connect", _set_up_sqlite)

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
        session.rollback()
        connection = session.connection()
        if self.is_sqlite:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{LOCK_SECONDS}s'")
            connection.execute(select(func.pg_advisory_xact_lock(func.hashtextextended(scope, 0))))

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
