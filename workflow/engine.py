"""The state machine for one operator's runs.

Events go in as method calls; `tick` says what to send. Any request may be lost, late or repeated,
since the provider answers by the step's key. One rule keeps reports true: a step for which the
provider may hold an operation ends only on that provider's sealed outcome.

The driver closes each request that it sends with `answered`, `blocked`, `lost` or `refused`, calls
`tick` after every event, and journals the steps in `changed`, with their runs, in one transaction.
"""

from collections.abc import Iterable, Iterator
from math import inf

from shared_domain.codes import Code, Fault, Refused, fault
from shared_domain.outcomes import COLLEAGUE_SECONDS, Outcome, Result
from shared_domain.schemas import Json
from workflow import leases
from workflow.contact import COLLEAGUE_POLL_SECONDS, POLL_SECONDS, RETRY_SECONDS, Contact, Request
from workflow.run import UNKNOWN, Run, RunStep, StepStatus, status_for

__all__ = ["UNKNOWN", "Engine", "Request"]

_SAVED_LATE = fault(
    Code.PROVIDER_UNAVAILABLE,
    "This step was saved, but the run had ended by the time Root learned of it.",
    "Run the skipped steps only.",
)


def _is_with_colleague(step: RunStep) -> bool:
    return step.progress.colleague and not step.progress.withdrawal


class Engine:
    def __init__(self, answer_seconds: float = 15, person_seconds: float = 300) -> None:
        self.answer_seconds, self.person_seconds = answer_seconds, person_seconds
        self.pace = 0.0
        self.controlled: set[str] = set()
        self.changed: set[RunStep] = set()
        self.offline_since: float | None = None
        self._ready: list[RunStep] = []
        self._contacts: dict[RunStep, Contact] = {}

    @property
    def active(self) -> list[RunStep]:
        """The steps that hold a window."""
        return [step for step in self._contacts if step.holds_window]

    @property
    def _under_way(self) -> list[RunStep]:
        return [step for step in self._contacts if step.active]

    @property
    def withdrawing(self) -> list[RunStep]:
        return [step for step in self._contacts if step.progress.withdrawal and not step.progress.colleague]

    @property
    def runs(self) -> list[Run]:
        """The runs that are under way."""
        return list(dict.fromkeys(step.run for step in [*self._under_way, *self._ready]))

    def start(self, run: Run, now: float) -> None:
        """Begin a prepared run, or take up one that was read from the journal."""
        if run in self.runs:
            return
        if run.started_at is None:
            run.started_at = now
        resumed = [step for step in run.steps.values() if step.active or step.progress.unsettled]
        for step in resumed:
            self._contacts.setdefault(step, Contact(now, self._fresh_deadline(step, now)))
            step.unreachable = self.offline_since is not None
        self._queue(run.steps.values(), now)
        for step in resumed:
            if step.active and step.progress.asked_at is None:
                try:
                    self._contacts[step].arguments = run.arguments(step)
                except Refused as refusal:
                    self._fail(step, refusal.fault, now)

    def end(self, run: Run, reason: Fault, now: float) -> None:
        """Skip what has not started, and take back what has."""
        if run.ending or run.ended:
            return
        run.ending = reason
        self._ready = [step for step in self._ready if step.run is not run]
        if status_for(reason) == "failed" and reason.step:
            reason = fault(Code.CANCELLED, f"Withdrawn because step {reason.step} failed.")
        for step in run.steps.values():
            if step.status == "pending":
                self._set(step, "skipped")
            elif step.active:
                self._withdraw(step, reason, now)

    def stop(self, provider: str, message: str, now: float) -> None:
        for step in self.active:
            if step.provider == provider:
                self.end(step.run, fault(Code.STOPPED_BY_USER, message, step=step.id), now)

    def connect(self, now: float) -> None:
        self.offline_since = None
        for step, contact in self._contacts.items():
            contact.flight, contact.due, contact.deadline = None, now, self._fresh_deadline(step, now)
            contact.sent = False

    def disconnect(self, now: float) -> None:
        if self.offline_since is None:
            self.offline_since = now
        for step, contact in self._contacts.items():
            contact.flight, step.unreachable = None, True

    def nudge(self, provider: str, now: float) -> None:
        """Something happened in a window, so ask about its steps at once."""
        for step, contact in self._contacts.items():
            if step.provider == provider:
                contact.nudge(now)

    def tick(self, now: float) -> list[Request]:
        for provider in self.controlled:
            # Control is stored apart from the journal, and a crash can fall between the two.
            self.stop(provider, f"The operator took control of {provider}.", now)
        if self.offline_since is not None:
            self._lapse(now, self.offline_since)
            return []
        for step in self._under_way:
            if step.active and now >= self._contacts[step].deadline:
                self._time_out(step, now)
        self._grant(now)
        return [contact.ask(step) for step, contact in self._idle() if contact.due <= now]

    def wake_at(self) -> float:
        """When `tick` next has work to do, if no event comes first."""
        if self.offline_since is not None:
            return self.offline_since + self.person_seconds if self._lapsing() else inf
        due = [contact.due for _, contact in self._idle()]
        return min([inf, *due, *(self._contacts[step].deadline for step in self._under_way)])

    def sending(self, request: Request, now: float) -> Json | None:
        """The arguments to send, or None if the request was overtaken. Journal a write first."""
        step, contact = request.step, self._current(request)
        if not contact:
            return None
        if request.action != "call":
            withdraw = request.action == "withdraw"
            return {
                "key": step.key,
                "withdraw": withdraw,
                "keep": withdraw and step.provider in self.controlled,
            }
        if not contact.sent and step.status == "running":
            # Loading the window and answering the call each get the full time.
            contact.sent, contact.deadline = True, now + self.answer_seconds
        if step.kind in ("select", "write") and not step.progress.unsettled:
            step.progress.unsettled = True
            self.changed.add(step)
        return contact.arguments

    def answered(self, request: Request, outcome: Outcome, now: float) -> None:
        step = request.step
        if outcome.key != step.key:
            self.lost(request, "it answered about another step", now)
        elif outcome.state == "waiting":
            self._still_waiting(request, outcome, now)
        elif step in self._contacts:
            # A last word holds whichever request it answers, however late it comes.
            self._finish(step, step.settle(outcome), now)

    def told(self, provider: str, outcome: Outcome, now: float) -> None:
        """A last word that no request asked for."""
        for step in list(self._contacts):
            if (step.provider, step.key) == (provider, outcome.key) and outcome.state != "waiting":
                self.answered(Request(step, "settle"), outcome, now)

    def blocked(self, request: Request, now: float) -> None:
        """The window shows a person's draft, which the step must not replace."""
        step = request.step
        if request.action != "call":
            self.lost(request, "it would not say how the step stands", now)
        elif contact := self._landed(request, now + POLL_SECONDS):
            if step.status == "running":
                contact.deadline = now + self.person_seconds
                step.progress.question = "Finish or discard your draft to let the run go on."
                self._set(step, "waiting")
            step.unreachable = False

    def allowed(self, request: Request, now: float) -> None:
        """The person has let a call go ahead, so it is the machine's time that runs again."""
        if contact := self._current(request):
            contact.deadline, request.step.progress.question = now + self.answer_seconds, None
            self._set(request.step, "running")

    def lost(self, request: Request, trouble: str, now: float) -> None:
        """No sealed answer came. The same request is safe to send again."""
        step = request.step
        pause = (
            COLLEAGUE_POLL_SECONDS
            if _is_with_colleague(step)
            else RETRY_SECONDS
            if step.active
            else POLL_SECONDS
        )
        if contact := self._landed(request, now + pause):
            contact.trouble, step.unreachable = trouble, True

    def refused(self, request: Request, reason: Fault, now: float) -> None:
        """Root will not send this call, or cannot accept its answer."""
        if self._current(request) and request.action == "call":
            self._fail(request.step, reason, now)
        else:
            self.lost(request, reason.message, now)

    def _idle(self) -> Iterator[tuple[RunStep, Contact]]:
        """Steps that may be asked about. No new call enters a window that may still show an old form."""
        uncleared = {step.provider for step in self.withdrawing}
        for step, contact in self._contacts.items():
            if contact.flight is None and (step.progress.withdrawal or step.provider not in uncleared):
                yield step, contact

    def _current(self, request: Request) -> Contact | None:
        contact = self._contacts.get(request.step)
        return contact if contact and contact.flight is request else None

    def _landed(self, request: Request, due: float) -> Contact | None:
        if contact := self._current(request):
            contact.land(due)
        return contact

    def _fresh_deadline(self, step: RunStep, now: float) -> float:
        if _is_with_colleague(step):
            return inf
        return now + self.answer_seconds + (self.person_seconds if step.status == "waiting" else 0)

    def _still_waiting(self, request: Request, outcome: Outcome, now: float) -> None:
        step, progress = request.step, request.step.progress
        colleague = progress.colleague or (outcome.colleague and step.kind == "write")
        patience = self.person_seconds + (COLLEAGUE_SECONDS if colleague else 0)
        left = patience if outcome.expires_in is None else outcome.expires_in
        left = min(left, patience) if left > 0 else 0
        poll = COLLEAGUE_POLL_SECONDS if colleague and not progress.withdrawal else POLL_SECONDS
        pause = min(poll, left + 0.01 if left else RETRY_SECONDS) if step.active else POLL_SECONDS
        contact = self._landed(request, now + pause)
        if not contact or progress.withdrawal:
            return
        contact.deadline, step.unreachable = inf if colleague else now + left + self.answer_seconds, False
        if progress.asked_at is None or (progress.question, progress.colleague) != (
            outcome.question,
            colleague,
        ):
            progress.asked_at = now if progress.asked_at is None else progress.asked_at
            progress.question, progress.colleague, progress.unsettled = outcome.question, colleague, True
            self._set(step, "waiting")
        if now > progress.asked_at + patience + self.answer_seconds:
            # The provider should have ended this wait, and must not keep the window for ever.
            self._fail(step, fault(Code.NO_RESPONSE, "Nobody answered in time."), now)

    def _set(self, step: RunStep, status: StepStatus) -> None:
        step.status = status
        self.changed.add(step)

    def _queue(self, steps: Iterable[RunStep], now: float) -> None:
        for step in steps:
            earlier = (step.run.steps[id_].status for id_ in step.frozen.after)
            if step.status == "pending" and all(status == "passed" for status in earlier):
                if step.progress.ready_at is None:
                    step.progress.ready_at = now
                self._ready.append(step)
                self.changed.add(step)

    def _grant(self, now: float) -> None:
        while True:
            # A step for a window that the person holds fails at once rather than queueing.
            held = [step for step in self._ready if step.provider in self.controlled]
            granted = held or leases.grant(self.active, self._ready)
            if not granted:
                return
            for step in granted:
                if step.status == "pending":
                    self._begin(step, now)

    def _begin(self, step: RunStep, now: float) -> None:
        self._ready.remove(step)
        step.progress.started_at = now
        self._set(step, "running")
        try:
            if step.provider in self.controlled:
                raise Refused(f"The operator has control of {step.provider}.", Code.WINDOW_BUSY)
            arguments = step.run.arguments(step)
        except Refused as refusal:
            return self._finish(step, refusal.fault, now)
        if step.frozen.rereads and not arguments:
            # An optional record that is absent has nothing to read again.
            step.progress.result = Result()
            return self._finish(step, None, now)
        for earlier in self.withdrawing:
            if earlier.provider == step.provider:
                self._contacts[earlier].nudge(now)
        self._contacts[step] = Contact(now + self.pace, now + self.pace + self.answer_seconds, arguments)
        return None

    def _time_out(self, step: RunStep, now: float) -> None:
        if step.status == "waiting" and step.progress.asked_at is None:
            self._fail(step, fault(Code.NO_RESPONSE, "The window still shows the operator's draft."), now)
        else:
            message = f"{step.provider} is unavailable: {self._contacts[step].trouble}."
            self._give_up(step, fault(Code.PROVIDER_UNAVAILABLE, message), now)

    def _lapse(self, now: float, offline_since: float) -> None:
        """With no desktop, runs keep for as long as a person may take, but nothing can be taken back."""
        reason = fault(Code.DESKTOP_OFFLINE, "The desktop was closed and did not come back.")
        lapsed = now >= offline_since + self.person_seconds
        for run in self._lapsing() if lapsed else ():
            for step in self.active:
                if step.run is run and step.active:
                    self._give_up(step, reason, now)
            self.end(run, reason, now)
        while taken_back := [step for step in self._under_way if step.progress.withdrawal]:
            self._give_up(taken_back[0], reason, now)

    def _lapsing(self) -> list[Run]:
        """A run that waits on a colleague needs no desktop meanwhile."""
        referred = {step.run for step in self._contacts if _is_with_colleague(step)}
        return [run for run in self.runs if run not in referred]

    def _give_up(self, step: RunStep, reason: Fault, now: float) -> None:
        """Free the window. An unsettled step is still withdrawn as soon as that is possible."""
        progress = step.progress
        reason = progress.withdrawal or reason
        if progress.unsettled:
            progress.withdrawal = reason
            self._contacts[step] = Contact(now, inf)
        self._finish(step, UNKNOWN if progress.unsettled and step.kind == "write" else reason, now)

    def _fail(self, step: RunStep, reason: Fault, now: float) -> None:
        reason = reason.model_copy(update={"step": step.id})
        self._withdraw(step, reason, now)
        self.end(step.run, reason, now)

    def _withdraw(self, step: RunStep, reason: Fault, now: float) -> None:
        progress = step.progress
        if not progress.unsettled:
            self._finish(step, reason, now)
        elif not progress.withdrawal:
            progress.withdrawal, progress.question = reason, None
            self._contacts[step] = Contact(now, now + self.answer_seconds)
            self._set(step, "running")

    def _finish(self, step: RunStep, error: Fault | None, now: float) -> None:
        run, progress = step.run, step.progress
        error = error and error.model_copy(update={"step": step.id})
        if run.ending and run.ending.step == step.id and status_for(run.ending) == "failed":
            # This step ended the run before its own outcome was known, and the truth is now in.
            run.ending = error or _SAVED_LATE.model_copy(update={"step": step.id})
        if not progress.unsettled:
            progress.withdrawal = None
            self._contacts.pop(step, None)
        progress.error, progress.question, progress.ended_at = error, None, now
        step.unreachable = False
        self._set(step, status_for(error) if error else "passed")
        if error:
            self.end(run, error, now)
        else:
            run.remember(progress.result)
            self._queue(step.followers, now)
