"""Removes the copies of an erased record from the app's history."""

import time

from sqlmodel import col, select

from providers.kit.approvals.referrals import Request
from providers.kit.declaring.changes import Change, derive
from providers.kit.declaring.context import Context
from providers.kit.declaring.rows import Row
from providers.kit.erasure import mentions, untold
from providers.kit.operating import operations
from providers.kit.operating.operations import Operation
from shared_domain.codes import Code, fault
from shared_domain.erasures import mention
from shared_domain.hosting.search import purge_index

# A waiting SQLite writer tries for the lock every 0.1 s.
_PAUSE_SECONDS = 0.12
_GONE = fault(Code.SNAPSHOT_STALE, "The record that this was about has been erased.")


def _erased(context: Context, change: Change) -> set[str]:
    deleted = [effect.row for effect in change.effects if effect.action == "delete"]
    return {
        mentions.of_row(context.app, type(each), each.id)
        if isinstance(each, Row)
        else mention(each.entity, each.id)
        for each in [*change.erases, *deleted]
    }


def _mentioning(context: Context, erased: set[str]) -> list[Operation]:
    if not erased:
        return []
    session, ours = context.session, Operation.workspace == context.person.workspace
    ended = select(Operation.key, Operation.mentions).where(ours, Operation.mentions != "")
    rows = session.exec(ended.execution_options(yield_per=1000))
    keys = [key for key, names in rows if not erased.isdisjoint(names.split())]
    unended = session.exec(select(Operation).where(ours, col(Operation.state).in_(operations.UNENDED)))
    found = [each for each in unended if not erased.isdisjoint(each.mentioned(context.app))]
    return found + [session.get_one(Operation, key) for key in keys]


def _blank(context: Context, operation: Operation) -> None:
    """Who saved, when and with what assurance all stay."""
    if operation.is_awaited:
        operation.touched = False
        operations.end(context, operation, "failed", error=_GONE)
    if request := context.first(Request, Request.key == operation.key):
        request.about, request.reason, request.lines, request.creates = "Erased", "", [], []
        derive(context, Request, request)
    operation.forget_form()
    operation.changes, operation.undoable, operation.place, operation.mentions = [], False, "/", ""
    if operation.receipt:
        summary = f"{context.app.title_of(operation.tool)}: an erased record"
        operation.receipt = operation.receipt.model_copy(update={"summary": summary, "edits": {}})
        operation.outcome = {"state": "done", "result": {"data": {}}}
    else:
        error = _GONE.model_copy(update={"code": Code(operation.outcome.get("error", dict(_GONE))["code"])})
        operation.outcome = {"state": "failed", "error": error.model_dump(mode="json")}


def _commit_and_purge(context: Context) -> None:
    """A search index is rewritten whole, so a large one goes in steps between which others can write."""
    session = context.session
    unfinished = [
        model for model in context.app.entities_by_model if purge_index(session.connection(), model)
    ]
    session.commit()
    while unfinished:
        time.sleep(_PAUSE_SECONDS)
        context.lock()
        if not purge_index(session.connection(), unfinished[-1], resume=True):
            unfinished.pop()
        session.commit()
    session.connection().exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")


def erase(context: Context, change: Change, erasing: Operation) -> None:
    """Scrub and commit. `erasing` is the operation that carried the change, and has just ended."""
    session, place = context.session, erasing.place
    session.flush()
    erased = _erased(context, change)
    found = _mentioning(context, erased)
    # A form to amend or decide a request holds a copy of that request.
    requests = [context.first(Request, Request.key == each.key) for each in found]
    found += _mentioning(
        context, {mentions.of_row(context.app, Request, each.id) for each in requests if each}
    )
    untold.note(context, erasing.key, change, erased, found)
    for operation in {each.key: each for each in [*found, erasing]}.values():
        if operation.state == "draft":
            session.delete(operation)
        else:
            _blank(context, operation)
    erasing.place = place
    session.flush()
    if context.database.is_sqlite:
        _commit_and_purge(context)
    else:
        session.commit()
