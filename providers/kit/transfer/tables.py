"""An unfinished import. It lies wholly in the database, so any process can take its next step."""

from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import JSON, Index
from sqlmodel import Field, Session, SQLModel, col, select

import shared_domain.hosting.database  # noqa: F401  Its naming convention must precede every table.
from shared_domain.schemas import Json


class ImportJob(SQLModel, table=True):
    __tablename__ = "import_job"

    key: str = Field(primary_key=True)
    workspace: str
    operator: str
    sheet: str
    phase: str
    # Raised by every step, so that of two tabs taking the same step only one is stored.
    turn: int = 0
    state: Json = Field(default_factory=dict, sa_type=JSON)
    touched_at: datetime


def is_finishing(session: Session) -> bool:
    """Whether a large import may be holding, or have just held, the write lock to show its records."""
    recent = col(ImportJob.touched_at) > datetime.now(UTC) - timedelta(minutes=1)
    return bool(
        session.exec(
            select(ImportJob.key).where(recent, col(ImportJob.phase).in_(("finishing", "clearing")))
        ).first()
    )


class ImportRow(SQLModel, table=True):
    __tablename__ = "import_row"
    __table_args__ = (Index(None, "job", "line"), Index(None, "job", "key", "line"))

    id: int = Field(default=None, primary_key=True)
    job: str
    line: int
    cells: list[Any] = Field(sa_type=JSON)
    # Rows with the same key are about the same record.
    key: str | None = None
    verdict: str = ""
    note: str = ""
    draft: Json | None = Field(default=None, sa_type=JSON)


class ImportLink(SQLModel, table=True):
    """A value that names another app's record, and the snapshots that its owner gave for it."""

    __tablename__ = "import_link"

    job: str = Field(primary_key=True)
    value: str = Field(primary_key=True)
    records: list[Json] = Field(default_factory=list, sa_type=JSON)
