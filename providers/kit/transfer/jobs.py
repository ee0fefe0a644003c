"""One import, from step to step.

Before Save: reading → sorting → (asking) → (matching) → checking → summing → ready.
After it: saving → finishing → clearing, or undoing → sorting if records have changed since the preview.
A step works out a batch while it holds no lock, and then stores it in one short transaction.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import bindparam, delete, or_, update
from sqlmodel import SQLModel, col, select

from providers.kit.declaring.context import Context
from providers.kit.transfer.sheets import Sheet
from providers.kit.transfer.state import State
from providers.kit.transfer.tables import ImportJob, ImportLink, ImportRow
from shared_domain.schemas import Json

BATCH = 1000
KEPT = timedelta(hours=24)
_DELETED_AT_ONCE = 2000


class Overtaken(Exception):
    """Another request has moved the import on, so this one's work is dropped."""


def _scope(key: str) -> str:
    return f"import:{key}"


@dataclass
class Job:
    context: Context
    sheet: Sheet
    key: str
    phase: str
    turn: int
    state: State

    @classmethod
    def of(cls, context: Context, row: ImportJob) -> "Job":
        return cls(context, context.app.sheets[row.sheet], row.key, row.phase, row.turn, State(**row.state))

    @property
    def hidden(self) -> str:
        """The workspace in which its new records lie, seen by nobody, until all of them are written."""
        return _scope(self.key)

    def execute(self, statement: Any, parameters: Any = None) -> Any:
        return self.context.session.connection().execute(statement, parameters)

    def rows(self, columns: Sequence[Any], *where: Any) -> Any:
        return select(*columns).where(ImportRow.job == self.key, *where)

    def next_rows(self, columns: Sequence[Any], *where: Any, backwards: bool = False) -> Sequence[Any]:
        """The phase's next batch, in the file's order."""
        line, at = col(ImportRow.line), self.state.line
        wanted = self.rows([line, *columns], line < at if backwards and at else line > at, *where)
        rows: Sequence[Any] = self.execute(
            wanted.order_by(line.desc() if backwards else line).limit(BATCH)
        ).all()
        self.state.line = rows[-1].line if rows else self.state.line
        return rows

    def enter(self, phase: str, total: int = 0) -> None:
        state = self.state
        self.phase, state.total = phase, total
        state.done, state.line, state.after, state.above = 0, 0, "", {}

    def claim(self) -> None:
        """Begin the step's transaction. On PostgreSQL it keeps nobody in the workspace waiting."""
        session = self.context.session
        self.context.database.lock(session, self.hidden)
        if self.execute(select(ImportJob.turn).where(ImportJob.key == self.key)).scalar() != self.turn:
            session.rollback()
            raise Overtaken

    def commit(self) -> None:
        self.turn += 1
        values = {"phase": self.phase, "turn": self.turn, "state": self.state.model_dump(mode="json")}
        this = update(ImportJob).where(col(ImportJob.key) == self.key)
        self.execute(this.values(touched_at=self.context.now, **values))
        self.context.session.commit()

    def update_rows(self, rows: list[Json]) -> None:
        """Each names its row under `row`."""
        if rows:
            self.execute(update(ImportRow).where(col(ImportRow.id) == bindparam("row")), rows)

    def analyse(self, *models: type[SQLModel]) -> None:
        """PostgreSQL would plan as if the new rows were not there, and scan them once for each."""
        if not self.context.database.is_sqlite and self.state.rows > BATCH:
            for model in models:
                self.context.session.connection().exec_driver_sql(
                    f'ANALYZE (SKIP_LOCKED) "{model.__tablename__}"'
                )

    @property
    def models(self) -> list[Any]:
        """Parts come before their record."""
        return [*(self.sheet.parts or ())[:1], self.sheet.entity.model]

    def _delete_some(self, id_: Any, where: Any) -> bool:
        some = select(id_).where(where).limit(_DELETED_AT_ONCE)
        # A link's value is unique only within its import.
        scope = [where] if id_.class_ is ImportLink else []
        return bool(
            self.execute(delete(id_.class_).where(id_.in_(some), *scope)).rowcount == _DELETED_AT_ONCE
        )

    def delete_hidden(self) -> bool:
        """Whether there may be more."""
        return any(self._delete_some(model.id, model.workspace == self.hidden) for model in self.models)

    def clear(self) -> None:
        self.claim()
        self.phase = "clearing"
        if not (
            self.delete_hidden()
            or self._delete_some(ImportRow.id, ImportRow.job == self.key)
            or self._delete_some(ImportLink.value, ImportLink.job == self.key)
        ):
            self.execute(delete(ImportJob).where(col(ImportJob.key) == self.key))
            self.phase = "gone"
        self.commit()


def _first(context: Context, *where: Any) -> Job | None:
    wanted = select(ImportJob).where(col(ImportJob.sheet).in_(context.app.sheets), *where)
    row = context.session.exec(wanted.limit(1)).first()
    return Job.of(context, row) if row else None


def find(context: Context, key: str) -> Job | None:
    person = context.person
    theirs = ImportJob.workspace == person.workspace, ImportJob.operator == person.operator
    return _first(context, ImportJob.key == key, *theirs)


def take(context: Context, key: str) -> Job | None:
    """Under its lock, for what the person decides: that overtakes any step under way."""
    context.database.lock(context.session, _scope(key))
    return find(context, key)


def discard(context: Context, key: str) -> None:
    if job := take(context, key):
        job.enter("clearing")
        job.commit()


def sweep(context: Context) -> None:
    """Delete a batch of what anyone's ended or abandoned import has left behind."""
    idle = col(ImportJob.touched_at) < context.now - KEPT
    if job := _first(context, or_(col(ImportJob.phase) == "clearing", idle)):
        with suppress(Overtaken):
            job.clear()
