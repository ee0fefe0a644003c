"""Writes a desk's state behind it. Whoever needs that state to be durable awaits `flush`."""

import asyncio
import time
from copy import deepcopy
from typing import TYPE_CHECKING

from root_host.chores import spawn
from root_host.metrics import RUNS
from root_host.store import runs
from shared_domain.codes import Code, Refused
from shared_domain.hosting.logs import log, log_failure
from shared_domain.schemas import Json
from workflow.run import Run, RunStep

if TYPE_CHECKING:
    from root_host.desk.desk import Desk

# Quick steps share one commit.
DELAY_SECONDS = 0.1
RETRY_SECONDS = 1.0


def _standing(run: Run) -> Json:
    return {
        "agent": run.agent,
        "status": run.status,
        "live": run.live,
        "saved": any(step.progress.saved for step in run.steps.values()),
        "ending": run.ending and run.ending.model_dump_json(),
        "started_at": run.started_at,
    }


class Journal:
    def __init__(self, desk: "Desk", epoch: int) -> None:
        self.desk, self.epoch = desk, epoch
        self.kept_changed = False
        self._new: dict[Run, Json] = {}
        self._lock = asyncio.Lock()
        self._failure: Refused | None = None
        self._timer: asyncio.TimerHandle | None = None

    @property
    def behind(self) -> bool:
        return bool(self.kept_changed or self._new or self.desk.engine.changed)

    def add(self, run: Run, request: str) -> None:
        # PostgreSQL refuses a NUL, and a batch that can never be written would hold up all later ones.
        title = run.plan.title.replace("\0", "")
        self._new.setdefault(
            run, {"id": run.id, "title": title, "request": request, "created_at": time.time()}
        )
        self.soon()

    def soon(self, delay: float = DELAY_SECONDS) -> None:
        if self.behind and not self._timer:
            self._timer = asyncio.get_running_loop().call_later(delay, self._due)

    def _due(self) -> None:
        self._timer = None
        spawn(self._write())

    async def flush(self) -> None:
        # A caller that is cancelled must not let a later batch overtake this one.
        if refusal := await asyncio.shield(self._write()):
            raise refusal

    def _batch(self, new: dict[Run, Json], steps: set[RunStep]) -> runs.Batch:
        owner = self.desk.operator.address.model_dump()
        return runs.Batch(
            [owner | row | _standing(run) | {"plan": run.plan.model_dump_json()} for run, row in new.items()],
            [{"run": run.id, **_standing(run)} for run in {step.run for step in steps}],
            [
                {
                    "run_id": step.run.id,
                    "position": step.position,
                    "progress": step.progress.model_dump_json(),
                }
                for step in steps
            ],
            deepcopy(self.desk.kept),
        )

    async def _write(self) -> Refused | None:
        desk, engine = self.desk, self.desk.engine
        earlier_failure = self._failure
        async with self._lock:
            if desk.retired:
                return runs.Fenced()
            if not self.behind:
                return None
            if self._failure is not earlier_failure:
                # Those who queued behind a locked database do not each wait for it in turn.
                self.soon(RETRY_SECONDS)
                return self._failure
            new, steps = self._new, engine.changed
            self._new, engine.changed, self.kept_changed = {}, set(), False
            try:
                batch = self._batch(new, steps)
                await asyncio.to_thread(runs.write, desk.hub.database, desk.operator.id, self.epoch, batch)
            except runs.Fenced as fenced:
                desk.retire()
                return fenced
            except Exception as error:
                self._new, self.kept_changed = new | self._new, True
                engine.changed |= steps
                self.soon(RETRY_SECONDS)
                message = f"Root could not write its journal: {log_failure(error)}."
                self._failure = Refused(message, Code.ROOT_UNAVAILABLE)
                return self._failure
        for row in batch.runs:
            if not row["live"]:
                log.info("run ended", run=row["run"], status=row["status"])
                RUNS.labels(row["status"]).inc()
        if new or steps:
            desk.marks.redraw()
        return None
