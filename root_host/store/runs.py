"""Reads and writes of the journal. Each function is one transaction."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlalchemy import Executable, bindparam, update
from sqlmodel import Session, col, select

from root_host.accounts.operators import Operator
from root_host.store.tables import Desktop, RunRow, StepRow
from shared_domain.codes import Code, Fault, Refused
from shared_domain.hosting.database import Database
from shared_domain.schemas import Json
from workflow.plan import FrozenPlan
from workflow.run import Progress, Run


class Fenced(Refused):
    def __init__(self) -> None:
        super().__init__("The desktop has moved to another tab.", Code.DESKTOP_OFFLINE, "Call again.")


@dataclass(frozen=True)
class Claim:
    epoch: int
    kept: Json
    runs: list[Run]


@dataclass(frozen=True)
class Batch:
    new_runs: list[Json]
    runs: list[Json]
    steps: list[Json]
    kept: Json


def rebuild(session: Session, rows: Sequence[RunRow]) -> list[Run]:
    progress: dict[str, dict[int, Progress]] = defaultdict(dict)
    for step in session.exec(select(StepRow).where(col(StepRow.run_id).in_([row.id for row in rows]))):
        progress[step.run_id][step.position] = Progress.model_validate_json(step.progress)
    return [
        Run(
            row.id,
            row.agent,
            FrozenPlan.model_validate_json(row.plan),
            row.started_at,
            Fault.model_validate_json(row.ending) if row.ending else None,
            progress[row.id],
        )
        for row in rows
    ]


def read(database: Database, operator: str, run_id: str) -> Run | None:
    with database.read() as session:
        row = session.get(RunRow, run_id)
        return rebuild(session, [row])[0] if row and row.operator == operator else None


def request_of(database: Database, run_id: str) -> str | None:
    with database.read() as session:
        return session.exec(select(RunRow.request).where(RunRow.id == run_id)).first()


def claim(
    database: Database, operator: Operator, node: str, epoch: int | None, tab: str | None, take: bool
) -> Claim:
    """Become the process that drives this operator's runs. `epoch` is the one it holds already, if any.

    A tab that reconnects gets `Fenced` if another has taken the desktop meanwhile.
    """
    with database.write(operator.id) as session:
        row = session.get(Desktop, operator.id) or Desktop(operator=operator.id, workspace=operator.workspace)
        if tab and not take and row.tab != tab:
            raise Fenced
        session.add(row)
        row.tab, row.node = tab or row.tab, node
        if row.epoch == epoch:
            return Claim(row.epoch, row.kept, [])
        row.epoch += 1
        live = select(RunRow).where(RunRow.operator == operator.id, col(RunRow.live) == True)  # noqa: E712
        return Claim(row.epoch, row.kept, rebuild(session, session.exec(live).all()))


@cache
def _statements(database: Database) -> tuple[Executable, Executable, Executable, Executable]:
    """Built once, since building a statement costs more than running it."""
    held: Any = (col(Desktop.operator) == bindparam("of")) & (col(Desktop.epoch) == bindparam("held"))
    step = database.insert(StepRow)
    return (
        update(Desktop).where(held),
        # A commit whose reply was lost is sent again.
        database.insert(RunRow).on_conflict_do_nothing(),
        update(RunRow).where(col(RunRow.id) == bindparam("run")),
        step.on_conflict_do_update(
            index_elements=["run_id", "position"], set_={"progress": step.excluded.progress}
        ),
    )


def write(database: Database, operator: str, epoch: int, batch: Batch) -> None:
    fence, *statements = _statements(database)
    with database.write(operator) as session:
        connection = session.connection()
        if not connection.execute(fence, {"of": operator, "held": epoch, "kept": batch.kept}).rowcount:
            raise Fenced
        for statement, rows in zip(statements, (batch.new_runs, batch.runs, batch.steps), strict=True):
            if rows:
                connection.execute(statement, rows)
