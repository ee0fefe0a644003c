"""Prunes old runs. One that saved something, or whose write is not settled, is never pruned."""

import asyncio
import time
from contextlib import AbstractAsyncContextManager

from sqlmodel import col, delete, not_, select

from root_host.chores import repeating
from root_host.store.tables import RunRow, StepRow
from shared_domain.hosting.database import Database

RETENTION_DAYS = 90
_EVERY_SECONDS = 6 * 3600
# Runs to a transaction, so that the journal is never kept waiting.
_BATCH = 200


def prune(database: Database) -> None:
    cutoff = time.time() - RETENTION_DAYS * 24 * 3600
    is_old = (col(RunRow.created_at) < cutoff) & (
        col(RunRow.started_at).is_(None) | (col(RunRow.started_at) < cutoff)
    )
    due = is_old & not_(RunRow.live) & not_(RunRow.saved)
    with database.read() as session:
        operators = session.exec(select(RunRow.operator).where(due).distinct()).all()
    for operator in operators:
        batch = select(RunRow.id).where(due, RunRow.operator == operator).limit(_BATCH)
        while True:
            with database.write(operator) as session:
                if not (ids := session.exec(batch).all()):
                    break
                session.exec(delete(StepRow).where(col(StepRow.run_id).in_(ids)))
                session.exec(delete(RunRow).where(col(RunRow.id).in_(ids)))


def pruning(database: Database) -> AbstractAsyncContextManager[None]:
    return repeating(lambda: asyncio.to_thread(prune, database), _EVERY_SECONDS)
