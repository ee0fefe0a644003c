"""The operation: one row that is a wait, its preview's values, its receipt and its activity entry.

A row ends once, under the workspace's lock, and never changes state again.
"""

from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from sqlalchemy import JSON, Index, bindparam, literal_column
from sqlmodel import Field, SQLModel, col, select

from providers.kit.approvals.referrals import Request
from providers.kit.declaring.context import Context
from providers.kit.declaring.rows import json_field
from providers.kit.erasure import mentions
from shared_domain.codes import Code, Fault, Refused, fault
from shared_domain.hosting.logs import log
from shared_domain.outcomes import Outcome, Receipt, Result
from shared_domain.schemas import Json

if TYPE_CHECKING:
    from providers.kit.declaring.provider import Provider

RETENTION_DAYS = 90
OPEN = ("waiting", "draft")
UNENDED = (*OPEN, "pending")
_DECIDED = {"saved": "Approved", "rejected": "Declined", "expired": "Expired"}


class Operation(SQLModel, table=True):
    __table_args__ = (
        Index(None, "workspace", "operator", "state"),
        Index(None, "workspace", "state", "ended_at", "key"),
        Index(None, "workspace", "expires_at"),
    )

    key: str = Field(primary_key=True)
    workspace: str
    operator: str
    operator_name: str
    # None for the person's own form.
    agent: str | None = None
    tool: str
    fingerprint: str = ""
    is_write: bool = False
    # draft or waiting; perhaps pending, on a colleague; then saved, picked, approved, rejected,
    # expired, withdrawn or failed.
    state: str
    question: str = ""
    receipt: Receipt | None = json_field(Receipt, default=None)
    undoable: bool = False
    undone_by: str = ""
    mentions: str = ""
    # The form's values, in rising order: the edited record's, the proposed ones, the person's.
    held: Json = Field(default_factory=dict, sa_type=JSON)
    proposed: Json = Field(default_factory=dict, sa_type=JSON)
    entered: Json = Field(default_factory=dict, sa_type=JSON)
    # The form holds a person's work, which must outlive the wait.
    touched: bool = False
    # Nothing more can be typed into it.
    closed: bool = False
    outcome: Json = Field(default_factory=dict, sa_type=JSON)
    changes: list[Json] = Field(default_factory=list, sa_type=JSON)
    # The page to show once it has ended.
    place: str = "/"
    created_at: datetime
    # When the wait runs out or, once it has ended, when it is pruned.
    expires_at: datetime | None = None
    ended_at: datetime | None = None

    @property
    def is_open(self) -> bool:
        return self.state in OPEN

    @property
    def is_awaited(self) -> bool:
        return self.state in ("waiting", "pending")

    def mentioned(self, app: "Provider") -> set[str]:
        return set(mentions.within(app, [self.held, self.proposed, self.entered, self.outcome, self.changes]))

    def forget_form(self) -> None:
        self.held, self.proposed, self.entered, self.closed = {}, {}, {}, True


_BY_KEY = select(Operation).where(Operation.key == bindparam("key"))
_OPEN_ONES = select(Operation).where(
    Operation.workspace == bindparam("workspace"),
    Operation.operator == bindparam("operator"),
    col(Operation.state).in_([literal_column(f"'{state}'") for state in OPEN]),
)


def _get(context: Context, key: str) -> Operation | None:
    return context.session.exec(_BY_KEY, params={"key": key}).first()


def load(context: Context, key: str) -> Operation | None:
    """Anyone's in the workspace."""
    operation = _get(context, key)
    return operation if operation and operation.workspace == context.person.workspace else None


def find(context: Context, key: str) -> Operation | None:
    operation, person = _get(context, key), context.person
    if operation and (operation.workspace, operation.operator) != (person.workspace, person.operator):
        raise Refused("This belongs to someone else.", Code.FORBIDDEN)
    return operation


def is_overdue(context: Context, operation: Operation) -> bool:
    return operation.is_awaited and operation.expires_at is not None and operation.expires_at <= context.now


def take(context: Context, key: str) -> Operation | None:
    """Lock, then find the operation as it stands on the database's clock."""
    context.lock()
    operation = find(context, key)
    if operation and is_overdue(context, operation):
        expire(context, operation)
    return operation


def expire(context: Context, operation: Operation) -> None:
    message = (
        "No approver decided in time."
        if operation.state == "pending"
        else "The operator did not answer in time."
    )
    end(context, operation, "expired", error=fault(Code.NO_RESPONSE, message))


def add(context: Context, key: str, tool: str, state: str, **values: Any) -> Operation:
    person, declared = context.person, context.app.tools.get(tool)
    operation = Operation(
        key=key,
        workspace=person.workspace,
        operator=person.operator,
        operator_name=person.name,
        tool=tool,
        state=state,
        is_write=not declared or declared.kind == "write",
        created_at=context.now,
        **values,
    )
    context.session.add(operation)
    return operation


def pending(context: Context) -> list[Operation]:
    """The person's open operations, newest first."""
    person = context.person
    found = context.session.exec(
        _OPEN_ONES, params={"workspace": person.workspace, "operator": person.operator}
    )
    return sorted(found, key=lambda each: each.created_at, reverse=True)


def run_of(key: str) -> str:
    """For logs. A step's key is its run's id and its position."""
    return key.rpartition("-")[0]


def heir_key(key: str) -> str:
    return f"{key}-own"


def heir(context: Context, operation: Operation) -> Operation:
    """The person's own draft of an agent's form that has ended. Saving it is no part of the run."""
    key = heir_key(operation.key)
    # It may have been added since the last flush.
    context.session.flush()
    if not (draft := load(context, key)):
        kept = ("workspace", "operator", "operator_name", "tool", "question", "held", "proposed", "entered")
        values = {name: getattr(operation, name) for name in kept}
        context.session.add(
            draft := Operation(key=key, state="draft", touched=True, created_at=context.now, **values)
        )
    return draft


def _close_request(context: Context, operation: Operation, state: str) -> None:
    if request := context.first(Request, Request.key == operation.key):
        request.creates = []
        if request.status == "Pending":
            request.status, request.version = _DECIDED.get(state, "Withdrawn"), request.version + 1
            request.decider = context.person.name if state == "saved" else ""
            context.announce()


def end(
    context: Context,
    operation: Operation,
    state: str,
    *,
    error: Fault | None = None,
    result: Result | None = None,
    receipt: Receipt | None = None,
) -> None:
    assert operation.state in UNENDED
    referred = operation.state == "pending"
    if referred:
        _close_request(context, operation, state)
    operation.outcome = {"state": "done" if result else "failed" if error else "withdrawn"}
    if answer := result or error:
        operation.outcome["result" if result else "error"] = answer.model_dump(
            mode="json", exclude_defaults=True
        )
    operation.state, operation.ended_at, operation.receipt = state, context.now, receipt
    operation.expires_at = context.now + timedelta(days=RETENTION_DAYS)
    operation.mentions = " ".join(operation.mentioned(context.app))
    log.info(
        "operation ended", run=operation.agent and run_of(operation.key), tool=operation.tool, state=state
    )
    # Otherwise the person may still be typing in it.
    if referred or state not in ("expired", "withdrawn", "failed"):
        operation.forget_form()
    elif operation.touched:
        heir(context, operation)


def outcome_of(context: Context, operation: Operation) -> Outcome:
    key = operation.key
    if operation.state not in UNENDED:
        return Outcome(key=key, receipt=operation.receipt, **operation.outcome)
    left = ((operation.expires_at or context.now) - context.now).total_seconds()
    colleague = operation.state == "pending"
    return Outcome(
        key=key, state="waiting", question=operation.question, colleague=colleague, expires_in=left
    )
