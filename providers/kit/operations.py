"""The operation: one row that is a wait, its preview's values, its receipt and its activity entry.

A row leaves `waiting` or `draft` once, under the workspace's lock, and never changes state again.
"""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, Index
from sqlmodel import Field, SQLModel, col, select

from providers.kit.context import Context
from shared_domain.codes import Code, Fault, Refused, fault
from shared_domain.outcomes import Outcome, Receipt, Result
from shared_domain.schemas import Json

OPEN = ("waiting", "draft")


class Operation(SQLModel, table=True):
    __table_args__ = (
        Index(None, "workspace", "operator", "state"),
        Index(None, "workspace", "state", "ended_at"),
    )

    key: str = Field(primary_key=True)
    workspace: str
    operator: str
    operator_name: str
    # None for the person's own form.
    agent: str | None = None
    tool: str
    fingerprint: str = ""
    # draft or waiting; then saved, picked, rejected, expired, withdrawn or failed.
    state: str
    question: str = ""
    # The form's values, in rising order: the edited record's, the proposed ones, the person's.
    held: Json = Field(default_factory=dict, sa_type=JSON)
    proposed: Json = Field(default_factory=dict, sa_type=JSON)
    entered: Json = Field(default_factory=dict, sa_type=JSON)
    # The form holds a person's work, which must outlive the wait.
    touched: bool = False
    outcome: Json = Field(default_factory=dict, sa_type=JSON)
    changes: list[Json] = Field(default_factory=list, sa_type=JSON)
    # The page to show once it has ended.
    place: str = "/"
    created_at: datetime
    expires_at: datetime | None = None
    ended_at: datetime | None = None

    @property
    def is_open(self) -> bool:
        return self.state in OPEN

    @property
    def receipt(self) -> Receipt | None:
        return Receipt.model_validate(self.outcome["receipt"]) if "receipt" in self.outcome else None


def find(context: Context, key: str) -> Operation | None:
    operation, person = context.session.get(Operation, key), context.person
    if operation and (operation.workspace, operation.operator) != (person.workspace, person.operator):
        raise Refused("This belongs to someone else.", Code.FORBIDDEN)
    return operation


def take(context: Context, key: str) -> Operation | None:
    """Lock, then find the operation as it stands on the database's clock."""
    context.lock()
    operation = find(context, key)
    if (
        operation
        and operation.state == "waiting"
        and operation.expires_at
        and operation.expires_at <= context.now
    ):
        end(
            context,
            operation,
            "expired",
            error=fault(Code.NO_RESPONSE, "The operator did not answer in time."),
        )
    return operation


def add(context: Context, key: str, tool: str, state: str, **values: Any) -> Operation:
    person = context.person
    operation = Operation(
        key=key,
        workspace=person.workspace,
        operator=person.operator,
        operator_name=person.name,
        tool=tool,
        state=state,
        created_at=context.now,
        **values,
    )
    context.session.add(operation)
    return operation


def pending(context: Context) -> list[Operation]:
    """The person's open operations, newest first."""
    person = context.person
    theirs = select(Operation).where(
        Operation.workspace == person.workspace, Operation.operator == person.operator
    )
    found = context.session.exec(theirs.where(col(Operation.state).in_(OPEN)))
    return sorted(found, key=lambda each: each.created_at, reverse=True)


def heir_key(key: str) -> str:
    return f"{key}-own"


def heir(context: Context, operation: Operation) -> Operation:
    """The person's own draft of an agent's form that has ended. Saving it is no part of the run."""
    key = heir_key(operation.key)
    values = {
        name: getattr(operation, name) for name in ("fingerprint", "question", "held", "proposed", "entered")
    }
    return find(context, key) or add(context, key, operation.tool, "draft", touched=True, **values)


def end(
    context: Context,
    operation: Operation,
    state: str,
    *,
    error: Fault | None = None,
    result: Result | None = None,
    receipt: Receipt | None = None,
) -> None:
    assert operation.is_open
    outcome = Outcome(
        key=operation.key,
        state="done" if result else "failed" if error else "withdrawn",
        result=result and result.model_dump(mode="json", exclude_defaults=True),
        receipt=receipt,
        error=error,
    )
    operation.state, operation.ended_at = state, context.now
    operation.outcome = outcome.model_dump(mode="json", exclude_defaults=True)
    if operation.touched and state not in ("saved", "rejected"):
        heir(context, operation)


def outcome_of(context: Context, operation: Operation) -> Outcome:
    if not operation.is_open:
        return Outcome.model_validate(operation.outcome)
    left = ((operation.expires_at or context.now) - context.now).total_seconds()
    return Outcome(key=operation.key, state="waiting", question=operation.question, expires_in=left)
