"""What the desktop shows of the runs: marks on windows, records on their way, and the inspector.

Drawing costs more than a step does, and a mark that lasts a moment only flickers. So these wait for a lull.
"""

import asyncio
from collections import deque
from typing import TYPE_CHECKING

from shared_domain.schemas import Json
from workflow.run import RunStep

if TYPE_CHECKING:
    from root_host.desk.desk import Desk

LULL_SECONDS = 0.15
# A long run never has a lull.
LATEST_SECONDS = 0.6
MAX_TRIPS = 4


class Marks:
    def __init__(self, desk: "Desk") -> None:
        self.desk = desk
        self._shown: Json | None = None
        self._asking: list[RunStep] = []
        self._trips: deque[Json] = deque(maxlen=MAX_TRIPS)
        self._timer: asyncio.TimerHandle | None = None
        self._latest = 0.0
        self._stale = False

    def soon(self) -> None:
        """Something has moved, or is about to."""
        loop = asyncio.get_running_loop()
        if self._timer:
            self._timer.cancel()
        else:
            self._latest = loop.time() + LATEST_SECONDS
        if any(step.status != "waiting" for step in self._asking):
            # A question that has had its answer must not stay up.
            self._latest = loop.time()
        self._timer = loop.call_at(min(loop.time() + LULL_SECONDS, self._latest), self._due)

    def redraw(self) -> None:
        """What the inspector shows has changed. This does not put off the lull."""
        self._stale = True
        if not self._timer:
            self.soon()

    def note_trips(self, step: RunStep) -> None:
        """The records that this step brings from other windows."""
        for bind in step.frozen.binds.values():
            source = step.run.steps[bind.step]
            result = source.progress.result
            if source.provider != step.provider and result and result.record:
                trip = {"from": source.provider, "to": step.provider, "label": result.record.label}
                if trip not in self._trips:
                    self._trips.append(trip)

    def _due(self) -> None:
        self._timer = None
        self.show()

    def show(self, afresh: bool = False) -> None:
        desk, engine = self.desk, self.desk.engine
        windows: dict[str, Json] = {
            id_: {"holder": None, "waiting": None, "key": None, "controlled": id_ in engine.controlled}
            for id_ in desk.windows
        }
        self._asking = [step for step in engine.active if step.status == "waiting"]
        for step in engine.active:
            marks = windows.get(step.provider, {})
            marks["holder"] = f"{step.run.agent} is working here"
            if step in self._asking:
                marks |= {"waiting": step.progress.question, "key": step.key}
        shown = {"windows": windows, "running": len(engine.runs)}
        if afresh or shown != self._shown:
            self._shown, self._stale = shown, True
            desk.tell("marks", **shown)
        if self._trips:
            desk.tell("trips", trips=list(self._trips))
            self._trips.clear()
        if self._stale:
            self._stale = False
            desk.tell("moved")
