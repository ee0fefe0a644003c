"""How a provider answers a ticket."""

from typing import Any, Literal

from pydantic import AwareDatetime, BaseModel, Field

from shared_domain.codes import Fault
from shared_domain.schemas import Json
from shared_domain.snapshots import MAX_RECORDS, Snapshot

MAX_RESULT_BYTES = 1_000_000
COLLEAGUE_SECONDS = 7 * 24 * 3600

Assurance = Literal["click", "password", "passkey"]


class Edit(BaseModel):
    proposed: Any = None
    saved: Any = None


class Receipt(BaseModel):
    id: str
    summary: str
    proposer: str
    # Who saved the form, where a colleague then had to approve it.
    requester: str | None = None
    approver: str
    assurance: Assurance
    edits: dict[str, Edit] = {}
    saved_at: AwareDatetime


class Row(BaseModel):
    # Only so that Root can forget the row when its record is erased.
    id: str | None = None
    label: str
    summary: str


class Result(BaseModel):
    """What a step gives. Which parts are set depends on the tool's kind."""

    search: dict[str, str] | None = None
    total: int | None = None
    more: bool | None = None
    rows: list[Row] | None = None
    record: Snapshot | None = None
    records: list[Snapshot] | None = Field(default=None, max_length=MAX_RECORDS)
    data: Json | None = None


class Outcome(BaseModel):
    key: str
    state: Literal["done", "waiting", "failed", "withdrawn"]
    # Left unparsed here, so that a malformed record cannot hide the receipt beside it.
    result: Json | None = None
    receipt: Receipt | None = None
    question: str | None = None
    # The operator has done their part, and the window is free: it waits on an approver.
    colleague: bool = False
    expires_in: float | None = None
    error: Fault | None = None
