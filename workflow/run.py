"""The state of one run: what the journal stores, and what follows from it."""

from typing import Any, Literal

from pydantic import BaseModel

from shared_domain.codes import Code, Fault, Refused
from shared_domain.outcomes import Receipt, Result
from shared_domain.schemas import Json
from shared_domain.snapshots import Snapshot
from workflow.plan import FrozenPlan, FrozenStep, Source

StepStatus = Literal["pending", "running", "waiting", "passed", "failed", "stopped", "cancelled", "skipped"]
RunStatus = Literal["prepared", "running", "waiting", "passed", "failed", "stopped", "cancelled"]


def status_for(error: Fault) -> Literal["failed", "stopped", "cancelled"]:
    if error.code is Code.STOPPED_BY_USER:
        return "stopped"
    return "cancelled" if error.code is Code.CANCELLED else "failed"


class Progress(BaseModel):
    """The journalled part of a step."""

    status: StepStatus = "pending"
    ready_at: float | None = None
    started_at: float | None = None
    asked_at: float | None = None
    ended_at: float | None = None
    # The provider may hold an operation for this step. Only a sealed outcome clears this.
    unsettled: bool = False
    # Why Root is taking the step back. It becomes the error once the provider agrees.
    withdrawal: Fault | None = None
    question: str | None = None
    result: Result | None = None
    receipt: Receipt | None = None
    error: Fault | None = None


class RunStep:
    def __init__(self, run: "Run", position: int, frozen: FrozenStep, progress: Progress) -> None:
        self.run, self.position, self.frozen, self.progress = run, position, frozen, progress
        self.id, self.provider = frozen.id, frozen.provider
        self.contract = run.plan.contracts[frozen.tool]
        self.kind = self.contract.shape.kind
        self.key = f"{run.id}-{position}"
        self.followers: list[RunStep] = []
        # Not journalled: after a restart every open step is simply asked about again.
        self.unreachable = False

    @property
    def status(self) -> StepStatus:
        return self.progress.status

    @property
    def active(self) -> bool:
        return self.status in ("running", "waiting")


class Run:
    def __init__(
        self,
        id: str,
        agent: str,
        plan: FrozenPlan,
        started_at: float | None = None,
        ending: Fault | None = None,
        progress: dict[int, Progress] | None = None,
    ) -> None:
        self.id, self.agent, self.plan, self.started_at = id, agent, plan, started_at
        # The first failure, stop or cancellation.
        self.ending = ending
        self.steps = {
            frozen.id: RunStep(self, position, frozen, (progress or {}).get(position) or Progress())
            for position, frozen in enumerate(plan.steps)
        }
        self._newest: dict[tuple[str, str], Snapshot] = {}
        for step in self.steps.values():
            for earlier in step.frozen.after:
                self.steps[earlier].followers.append(step)
            self.remember(step.progress.result)

    @property
    def status(self) -> RunStatus:
        statuses = {step.progress.status for step in self.steps.values()}
        # A Save that beat a cancellation still completes the run.
        if statuses == {"passed"}:
            return "passed"
        if "waiting" in statuses:
            return "waiting"
        if self.ending and "running" not in statuses:
            return status_for(self.ending)
        return "prepared" if self.started_at is None else "running"

    @property
    def ended(self) -> bool:
        return self.status not in ("prepared", "running", "waiting")

    @property
    def live(self) -> bool:
        """Whether anything is left for the engine to do."""
        if self.ended:
            return any(step.progress.unsettled for step in self.steps.values())
        return self.started_at is not None

    def remember(self, result: Result | None) -> None:
        for record in [] if not result else [result.record] if result.record else result.records or []:
            known = self._newest.get((record.entity, record.id))
            if not known or record.version > known.version:
                self._newest[record.entity, record.id] = record

    def _latest(self, record: Snapshot) -> Json:
        """A record that this run has since changed travels on in its new state."""
        newest = self._newest[record.entity, record.id]
        chosen = newest if newest.version > record.version else record
        return chosen.model_dump(mode="json") | {"picked_by": record.picked_by}

    def value(self, source: Source) -> Any:
        result = self.steps[source.step].progress.result or Result()
        if result.record:
            record = self._latest(result.record)
            return record["fields"].get(source.output) if source.output else record
        if result.records is not None:
            return [self._latest(record) for record in result.records]
        return (result.data or {}).get(source.output) if source.output else result.search

    def arguments(self, step: RunStep) -> Json:
        bound = {name: self.value(source) for name, source in step.frozen.binds.items()}
        arguments = {name: value for name, value in (step.frozen.args | bound).items() if value is not None}
        for name in step.contract.input_schema.get("required", []):
            if name not in arguments and not step.frozen.rereads:
                raise Refused(f"{name} is bound to an output that is empty.", Code.NO_MATCH)
        return arguments
