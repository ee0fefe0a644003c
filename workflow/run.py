"""The state of one run: what the journal stores, and what follows from it."""

from collections import Counter
from typing import Any, Literal

from pydantic import BaseModel

from shared_domain.codes import Code, Fault, Refused, fault
from shared_domain.outcomes import Outcome, Receipt, Result
from shared_domain.schemas import Json
from shared_domain.snapshots import Snapshot
from workflow.plan import FrozenPlan, FrozenStep, Source
from workflow.validation import checked_result, parameters, records_in

StepStatus = Literal["pending", "running", "waiting", "passed", "failed", "stopped", "cancelled", "skipped"]
RunStatus = Literal["prepared", "running", "waiting", "passed", "failed", "stopped", "cancelled"]

UNKNOWN = fault(
    Code.OUTCOME_UNKNOWN, "The window cannot be reached, so Root cannot tell whether this was saved."
)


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
    # The operator has saved it, and it waits on an approver. It no longer needs its window.
    colleague: bool = False
    result: Result | None = None
    saved: bool = False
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

    @status.setter
    def status(self, status: StepStatus) -> None:
        self.run.tally[self.progress.status] -= 1
        self.run.tally[status] += 1
        self.progress.status = status

    @property
    def active(self) -> bool:
        return self.status in ("running", "waiting")

    @property
    def holds_window(self) -> bool:
        return self.active and not self.progress.colleague

    @property
    def in_doubt(self) -> bool:
        """Whether this is a write that may have been saved without Root hearing of it."""
        return self.kind == "write" and self.progress.unsettled and (self.unreachable or not self.active)

    def settle(self, outcome: Outcome) -> Fault | None:
        """Take in the provider's last word, and return why the step failed, if it did."""
        progress = self.progress
        progress.unsettled = progress.colleague = False
        if progress.withdrawal and (outcome.state == "withdrawn" or self.kind != "write"):
            # Only what became of a write can overrule Root's reason for taking a step back.
            return progress.withdrawal
        if outcome.state == "withdrawn":
            return outcome.error or fault(Code.CANCELLED, "The provider withdrew the step.")
        progress.receipt = outcome.receipt
        progress.saved = bool(outcome.receipt) or (self.kind == "write" and outcome.state == "done")
        if outcome.state != "done":
            return outcome.error or fault(Code.INVALID_OUTPUT, "The provider failed, and gave no reason.")
        try:
            if progress.saved and not outcome.receipt and not self.run.plan.granted:
                raise Refused(f"{self.frozen.tool} gave no receipt.", Code.INVALID_OUTPUT)
            progress.result = checked_result(self.provider, self.contract, outcome.result)
        except Refused as refusal:
            saved = {"recovery": "The change was saved all the same: do not repeat it."}
            return refusal.fault.model_copy(update=saved if progress.saved else {})
        return None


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
        # Kept up by the steps, so that the run's status costs the same however long the plan is.
        self.tally = Counter(step.status for step in self.steps.values())
        self._newest: dict[tuple[str, str], Snapshot] = {}
        for step in self.steps.values():
            for earlier in step.frozen.after:
                self.steps[earlier].followers.append(step)
            self.remember(step.progress.result)

    @property
    def status(self) -> RunStatus:
        # A Save that beat a cancellation still completes the run.
        if self.tally["passed"] == len(self.steps):
            return "passed"
        if self.tally["waiting"]:
            return "waiting"
        if self.ending and not self.tally["running"]:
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
        for record in records_in(result) if result else ():
            known = self._newest.get((record.entity, record.id))
            if not known or record.version > known.version:
                self._newest[record.entity, record.id] = record

    def _latest(self, record: Snapshot) -> Json:
        """A record that this run has since changed travels on in its new state."""
        newest = self._newest[record.entity, record.id]
        chosen = newest if newest.version > record.version else record
        return chosen.model_dump(mode="json") | {"picked_by": record.picked_by}

    def value(self, source: Source) -> Any:
        step = self.steps[source.step]
        result = step.progress.result or Result()
        if result.record:
            record = self._latest(result.record)
            return record["fields"].get(source.output) if source.output else record
        if result.records is not None:
            return [self._latest(record) for record in result.records]
        if source.output:
            return (result.data or {}).get(source.output)
        return result.search if step.kind == "search" else result.data

    def arguments(self, step: RunStep) -> Json:
        bound = {name: self.value(source) for name, source in step.frozen.binds.items()}
        arguments = {name: value for name, value in (step.frozen.args | bound).items() if value is not None}
        for name in parameters(step.contract).required:
            if name not in arguments and not step.frozen.rereads:
                raise self._lacking(name, step.frozen.binds.get(name))
        return arguments

    def _lacking(self, name: str, source: Source | None) -> Refused:
        # A step that was inserted to read a record again stands for the bind behind it.
        while source and (earlier := self.steps[source.step].frozen).rereads and not source.output:
            source = next(iter(earlier.binds.values()), None)
        result = source and self.steps[source.step].progress.result
        if source and result and result.record:
            message = f"“{result.record.label}” has no {source.output}."
        else:
            message = f"{name} is bound to an output that is empty."
        return Refused(message, Code.NO_MATCH, "Find that record another way, or ask the operator.")
