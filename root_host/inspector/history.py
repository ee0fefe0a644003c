"""Lists and searches an operator's runs. The index trails the journal, so that no run waits for it."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import AbstractAsyncContextManager
from math import inf
from typing import Any

from sqlalchemy import func, or_
from sqlmodel import Session, col, select

from root_host.chores import repeating
from root_host.hub import Hub
from root_host.inspector.steps import RUN_STATES
from root_host.inspector.tables import RunEntry
from root_host.store import runs
from root_host.store.tables import RunRow
from shared_domain.hosting.database import Database
from shared_domain.hosting.logs import log_failure
from shared_domain.hosting.search import matching_ids, search_text
from workflow.run import Run
from workflow.validation import records_in

PAGE = 20
BATCH = 100
MAX_WORDS = 400
CATCH_UP_SECONDS = 30
# Another node's clock may be this far behind.
SKEW_SECONDS = 60


def _texts(run: Run) -> Iterator[str]:
    yield from (run.plan.title, run.agent, RUN_STATES[run.status].word)
    for step in run.steps.values():
        progress = step.progress
        yield from (step.provider, step.contract.title)
        yield from (value for value in step.frozen.args.values() if isinstance(value, str))
        yield from (record.label for record in (records_in(progress.result) if progress.result else ()))
        yield progress.receipt.summary if progress.receipt else ""


def _entry(row: RunRow, run: Run) -> dict[str, Any]:
    words = list(dict.fromkeys(word[:60] for text in _texts(run) for word in text.split()))
    return {
        "run_id": row.id,
        "operator": row.operator,
        "created_at": row.created_at,
        "status": row.status,
        "final": run.ended and not run.live,
        "search_text": search_text(words[:MAX_WORDS]),
    }


def _behind(session: Session, operator: str) -> list[RunRow]:
    """Runs that have moved since their entry was made, then those with none, oldest first."""
    of_run = col(RunEntry.run_id) == RunRow.id
    has_moved = or_(
        col(RunRow.status) != RunEntry.status, ~col(RunRow.live) & (col(RunRow.status) != "prepared")
    )
    moved = select(RunRow).join(RunEntry, of_run).where(RunEntry.operator == operator, ~col(RunEntry.final))
    newest = session.exec(select(func.max(RunEntry.created_at)).where(RunEntry.operator == operator)).one()
    new = select(RunRow).outerjoin(RunEntry, of_run).order_by(col(RunRow.created_at))
    new = new.where(
        RunRow.operator == operator,
        RunRow.created_at > (newest or 0) - SKEW_SECONDS,
        col(RunEntry.id).is_(None),
    )
    return [*session.exec(moved.where(has_moved).limit(BATCH)), *session.exec(new.limit(BATCH))]


def catch_up(database: Database, operator: str) -> None:
    insert = database.insert(RunEntry)
    changing = {name: insert.excluded[name] for name in ("status", "final", "search_text")}
    while True:
        with database.read() as session:
            rows = _behind(session, operator)
            entries = list(map(_entry, rows, runs.rebuild(session, rows)))
        if entries:
            with database.write("history") as session:
                session.connection().execute(
                    insert.on_conflict_do_update(index_elements=["run_id"], set_=changing), entries
                )
        if len(entries) < BATCH:
            return


def listed(database: Database, operator: str, words: str = "", before: float = inf) -> Sequence[Any]:
    """A page of runs, newest first, and one more if there are older ones."""
    names = ("id", "title", "agent", "status", "saved", "created_at")
    query = select(*(getattr(RunRow, name) for name in names)).order_by(col(RunRow.created_at).desc())
    if words.strip():
        catch_up(database, operator)
    with database.read() as session:
        if words.strip():
            where = [RunEntry.operator == operator, RunEntry.created_at < before]
            ids = matching_ids(session, RunEntry, words[:200], where, 0, PAGE + 1)
            found = [*session.exec(select(RunEntry.run_id).where(col(RunEntry.id).in_(ids)))]
            # An id matches only whole: short words such as "ada" turn up in hexadecimal by chance.
            named = session.get(RunRow, words) if words.isalnum() else None
            found += [named.id] if named and named.operator == operator else []
            query = query.where(col(RunRow.id).in_(found))
        else:
            query = query.where(RunRow.operator == operator, RunRow.created_at < before)
        rows: Sequence[Any] = session.exec(query.limit(PAGE + 1)).all()
        return rows


def kept_up(hub: Hub) -> AbstractAsyncContextManager[None]:
    """So that a search has few runs left to index first."""

    async def tend() -> None:
        for operator in list(hub.desks.held):
            try:
                await asyncio.to_thread(catch_up, hub.database, operator)
            except Exception as error:
                # One operator's trouble must not hold up the others.
                log_failure(error)

    return repeating(tend, CATCH_UP_SECONDS)
