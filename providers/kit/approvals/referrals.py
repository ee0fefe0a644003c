"""The record of a write that needs an approver: asked for, and perhaps decided."""

from datetime import datetime
from typing import Literal

from sqlalchemy import JSON, Index
from sqlmodel import Field

from providers.kit.declaring.rows import Record
from shared_domain.schemas import Json

Status = Literal["Pending", "Approved", "Declined", "Withdrawn", "Expired", "Reversed"]


class Request(Record, table=True):
    __tablename__ = "kit_request"
    __table_args__ = (
        Index(None, "workspace", "status", "id"),
        Index(None, "workspace", "key", unique=True),
    )

    # That of its operation, which holds the form's values.
    key: str = Field(repr=False)
    operator: str
    requester: str
    agent: str | None = None
    title: str
    about: str = ""
    total: str = ""
    lines: list[list[str]] = Field(default_factory=list, sa_type=JSON, repr=False)
    # The rows that it would add, for the policy of other requests to count.
    creates: list[Json] = Field(default_factory=list, sa_type=JSON, repr=False)
    status: str = "Pending"
    decider: str = Field("", repr=False)
    reason: str = ""
    expires_at: datetime

    @property
    def label(self) -> str:
        return f"{self.title}: {self.total}".removesuffix(": ")

    @property
    def summary(self) -> str:
        return " · ".join(filter(None, [self.about, f"asked by {self.requester}"]))
