"""The tables of invitations and access reviews."""

from datetime import datetime, timedelta

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel

from root_host.accounts.tables import new_id, now
from shared_domain.schemas import Json

INVITATION_LIFETIME = timedelta(days=14)


class Invitation(SQLModel, table=True):
    """Using it, or withdrawing it, deletes the row."""

    # The hash of the link's token.
    id: str = Field(primary_key=True)
    workspace: str = Field(index=True)
    # Who sent it; empty for the command line.
    account: str
    email: str
    role: str
    created_at: datetime = Field(default_factory=now)

    @property
    def expires_at(self) -> datetime:
        return self.created_at + INVITATION_LIFETIME


class Lock(SQLModel, table=True):
    """Keeps an entry out of every review."""

    __tablename__ = "access_lock"

    key: str = Field(primary_key=True)
    workspace: str = Field(index=True)


class Review(SQLModel, table=True):
    __tablename__ = "access_review"

    id: str = Field(default_factory=new_id, primary_key=True)
    workspace: str
    account: str = Field(index=True)
    # Empty when the person proposed it.
    agent: str
    # proposed, then applied, rejected, replaced or stale; after applied, perhaps undone.
    status: str = "proposed"
    # Each entry as it was previewed.
    entries: list[Json] = Field(sa_type=JSON)
    # The deleted rows by their entries' keys, for as long as undo is possible.
    removed: Json = Field(default_factory=dict, sa_type=JSON)
    assurance: str | None = None
    created_at: datetime = Field(default_factory=now)
    decided_at: datetime | None = None
