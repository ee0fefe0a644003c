"""Carries out one erasure on the stored runs and playbooks of its workspace."""

import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import count

from sqlmodel import Session, col, delete, select, update

from root_host.erasure.blanking import forget
from root_host.erasure.tables import DueErasure
from root_host.erasure.traces import Traces
from root_host.inspector.tables import RunEntry, SavedPlaybook
from root_host.store import runs
from root_host.store.tables import RunRow, StepRow
from shared_domain.hosting.database import Database
from shared_domain.hosting.search import purge_index
from workflow.playbooks import Playbook
from workflow.run import Run

_BATCH = 200
# Longer than a waiting SQLite writer sleeps between its tries.
_PAUSE_SECONDS = 0.12
# Its desk still needs what it has read, and would write it back.
_UNDER_WAY = ("running", "waiting")


def _suspects(database: Database, workspace: str, traces: Traces) -> Iterator[str]:
    """Runs that may hold a trace, or may yet get one."""
    page = select(RunRow.id, RunRow.live, RunRow.plan).where(RunRow.workspace == workspace)
    last = ""
    while True:
        with database.read() as session:
            if not (
                rows := session.exec(page.where(RunRow.id > last).order_by(RunRow.id).limit(_BATCH)).all()
            ):
                return
            steps = select(StepRow.run_id, StepRow.progress).where(
                col(StepRow.run_id).in_([row[0] for row in rows])
            )
            stored = defaultdict(list)
            for id_, progress in session.exec(steps):
                stored[id_].append(progress)
        last = rows[-1][0]
        yield from (
            id_ for id_, live, plan in rows if live or any(map(traces.may_be_in, [plan, *stored[id_]]))
        )


def _store(session: Session, row: RunRow, run: Run) -> bool:
    """Says whether anything differed."""
    row.title, row.plan, row.status = run.plan.title.replace("\0", ""), run.plan.model_dump_json(), run.status
    row.ending = run.ending.model_dump_json() if run.ending else None
    steps = [
        session.merge(
            StepRow(run_id=run.id, position=step.position, progress=step.progress.model_dump_json())
        )
        for step in run.steps.values()
    ]
    return any(map(session.is_modified, [row, *steps]))


def _visit(database: Database, run_id: str, traces: Traces, again: bool) -> bool:
    """Says whether the run needs another visit: it may yet change, or an older copy may be about."""
    with database.read() as session:
        if not (row := session.get(RunRow, run_id)):
            return False
        (run,) = runs.rebuild(session, [row])
        found = forget(run, traces, time.time())
        if row.status in _UNDER_WAY or not (found or (again and not row.live)):
            return row.live and (run.plan.erased or not again)
        database.lock(session, row.operator)
        session.expunge_all()
        if not (row := session.get(RunRow, run_id)) or row.status in _UNDER_WAY:
            return bool(row)
        (run,) = runs.rebuild(session, [row])
        changed = forget(run, traces, time.time()) and _store(session, row, run)
        # The history indexes a run afresh once its entry differs from it.
        entry = update(RunEntry).where(col(RunEntry.run_id) == run_id)
        session.exec(entry.values(status="", final=False, search_text=""))
        session.commit()
        return changed or row.live


def _clear_defaults(database: Database, workspace: str, traces: Traces) -> None:
    """A playbook that was saved from a run keeps what the run typed."""
    with database.write(workspace) as session:
        for row in session.exec(select(SavedPlaybook).where(SavedPlaybook.workspace == workspace)).all():
            playbook = Playbook.model_validate_json(row.playbook)
            for each in playbook.inputs.values():
                if traces.named_in(each.default):
                    each.default = None
                    row.playbook = playbook.model_dump_json()


def _wipe_freed_text(database: Database) -> None:
    """On SQLite. A large index is rewritten in steps, between which the journal can write."""
    for step in count():
        with database.write("history") as session:
            if not purge_index(session.connection(), RunEntry, resume=step > 0):
                break
        time.sleep(_PAUSE_SECONDS)
    with database.engine.connect() as connection:
        connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")


def advance(database: Database, due: DueErasure) -> list[str]:
    """Do what can be done now, and give the runs of which desks must drop their copies."""
    traces, again = Traces(due.records, due.names), due.runs is not None
    if not again:
        _clear_defaults(database, due.workspace, traces)
    visited = due.runs or list(_suspects(database, due.workspace, traces))
    left = [id_ for id_ in visited if _visit(database, id_, traces, again)]
    if left == due.runs:
        return []
    with database.write(due.workspace) as session:
        its = col(DueErasure.id) == due.id
        session.exec(
            update(DueErasure).where(its).values(runs=left) if left else delete(DueErasure).where(its)
        )
    if database.is_sqlite and (again or not left):
        _wipe_freed_text(database)
    return visited
