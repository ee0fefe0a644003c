"""The Activity page of every app, and Undo, which only that page offers."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field
from sqlalchemy import DateTime, literal, tuple_
from sqlalchemy.orm import defer
from sqlmodel import col, select

from providers.kit.approvals.referrals import Request
from providers.kit.declaring.changes import Change, quietly, update
from providers.kit.declaring.context import Context
from providers.kit.declaring.entities import PAGE_SIZE
from providers.kit.declaring.inputs import Input
from providers.kit.declaring.provider import Provider
from providers.kit.declaring.reversal import Done
from providers.kit.operating import operations
from providers.kit.operating.operations import RETENTION_DAYS, Operation
from shared_domain.codes import Code, Refused
from shared_domain.roles import require

_UNREAD: list[Any] = [Operation.outcome, Operation.changes, Operation.mentions]


def activity(context: Context, query: Mapping[str, str]) -> Mapping[str, Any]:
    """Paged from the entry `before`, so that the last page costs as little as the first."""
    when, key = col(Operation.ended_at), col(Operation.key)
    saved = select(Operation).where(
        Operation.workspace == context.person.workspace, Operation.state == "saved"
    )
    last = operations.load(context, query.get("before", ""))
    if last:
        saved = saved.where(
            tuple_(when, key) < tuple_(literal(last.ended_at, DateTime(timezone=True)), literal(last.key))
        )
    page = saved.options(*map(defer, _UNREAD)).order_by(when.desc(), key.desc()).limit(PAGE_SIZE + 1)
    entries = context.session.exec(page).all()
    return {"entries": entries[:PAGE_SIZE], "has_older": len(entries) > PAGE_SIZE, "has_newer": bool(last)}


class Undo(Input):
    entry: Annotated[str, Field(max_length=200, json_schema_extra={"format": "hidden"})]


def undo(form: Undo, context: Context) -> Change:
    """Take back a saved change."""
    saved = operations.load(context, form.entry)
    if not saved or not saved.receipt:
        raise Refused("There is no such entry.", Code.NOT_FOUND)
    if saved.undone_by:
        raise Refused(f"{saved.undone_by} has already undone this.")
    tool = context.app.tools.get(saved.tool)
    if not tool or not tool.undoable:
        raise Refused("This kind of change cannot be undone.")
    if not saved.undoable:
        raise Refused(
            f"This cannot be undone: its record was erased, or it is over {RETENTION_DAYS} days old."
        )
    require(context.person.role, tool.needs)
    change = (tool.reverse or _plainly)(Done(context, saved.changes), context)
    if not change.effects:
        raise Refused("Nothing is left to undo.")
    if tool.needs == "approve" and (request := context.first(Request, Request.key == saved.key)):
        change.effects += (quietly(update(request, status="Reversed")),)
    change.summary = change.summary or f"Undid: {saved.receipt.summary}"
    change.consequences.insert(0, f"Undoes: {saved.receipt.summary}")
    change.approval |= saved.receipt.assurance != "click"
    change.place = "/activity"

    def mark(undoing: Operation) -> None:
        saved.undone_by, saved.undoable = context.person.name, False
        # Its summary quotes the other's.
        undoing.mentions = f"{undoing.mentions} {saved.mentions}"

    change.then = mark
    return change


def _plainly(done: Done, _context: Context) -> Change:
    return done.reversal()


def declare(app: Provider) -> None:
    app.page("Activity", "history", template="kit/activity.html")(activity)
    app.write(tool=False, undo=False)(undo)
