"""The exchange with a provider about one step: what is on its way, and when to ask again."""

from dataclasses import dataclass, field
from typing import Literal

from shared_domain.schemas import Json
from workflow.run import RunStep

RETRY_SECONDS = 0.25
POLL_SECONDS = 5.0
COLLEAGUE_POLL_SECONDS = 30.0


@dataclass(frozen=True, eq=False)
class Request:
    step: RunStep
    action: Literal["call", "settle", "withdraw"]


@dataclass
class Contact:
    """Lost in a crash, and safely begun anew."""

    due: float
    deadline: float
    arguments: Json = field(default_factory=dict)
    flight: Request | None = None
    sent: bool = False
    nudged: bool = False
    trouble: str = "it did not answer in time"

    def ask(self, step: RunStep) -> Request:
        asked = step.progress.asked_at is not None
        self.flight = Request(step, "withdraw" if step.progress.withdrawal else "settle" if asked else "call")
        self.nudged = False
        return self.flight

    def nudge(self, now: float) -> None:
        self.due, self.nudged = now, True

    def land(self, due: float) -> None:
        self.flight = None
        # A nudge that came mid-flight may be newer than this answer.
        if not self.nudged:
            self.due = due
