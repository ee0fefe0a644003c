"""The inspector's tables."""

from sqlalchemy import Index
from sqlmodel import Field, SQLModel

import root_host.store.tables  # noqa: F401  A key below refers to the journal.


class RunEntry(SQLModel, table=True):
    """What a run can be found by. All of it follows from the journal."""

    __tablename__ = "run_entry"
    __table_args__ = (Index(None, "operator", "created_at"), Index(None, "operator", "final"))

    id: int | None = Field(None, primary_key=True)
    run_id: str = Field(foreign_key="run.id", ondelete="CASCADE", unique=True)
    operator: str
    created_at: float
    status: str
    final: bool
    search_text: str


class SavedPlaybook(SQLModel, table=True):
    __tablename__ = "saved_playbook"

    operator: str = Field(primary_key=True)
    name: str = Field(primary_key=True)
    workspace: str
    playbook: str


class ApprovingApp(SQLModel, table=True):
    """An app that has been opened by someone whose writes in it may need a colleague's approval."""

    __tablename__ = "approving_app"

    workspace: str = Field(primary_key=True)
    provider: str = Field(primary_key=True)
