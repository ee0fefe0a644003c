"""The journal's tables. Times are seconds since 1970, as the engine counts them."""

from sqlalchemy import JSON, Index
from sqlmodel import Field, SQLModel

import shared_domain.hosting.database  # noqa: F401  Its naming convention must precede every table.
from shared_domain.schemas import Json


class Desktop(SQLModel, table=True):
    operator: str = Field(primary_key=True)
    workspace: str
    # Raised whenever another process takes over. Every journal write checks it.
    epoch: int = 0
    node: str = ""
    tab: str = ""
    # The layout, each window's place, the windows under the person's control, and settings.
    kept: Json = Field(default_factory=dict, sa_type=JSON)


class RunRow(SQLModel, table=True):
    __tablename__ = "run"
    __table_args__ = (Index(None, "operator", "created_at"), Index(None, "operator", "live"))

    id: str = Field(primary_key=True)
    workspace: str
    operator: str
    agent: str
    title: str
    # A digest of what was asked, to tell a repeat from the reuse of a request id.
    request: str
    plan: str
    status: str
    live: bool
    saved: bool
    ending: str | None = None
    created_at: float
    started_at: float | None = None


class StepRow(SQLModel, table=True):
    __tablename__ = "step"

    run_id: str = Field(primary_key=True)
    position: int = Field(primary_key=True)
    progress: str
