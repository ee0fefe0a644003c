"""Runs and their steps in a person's words."""

from typing import Any, NamedTuple

from shared_domain.contracts import Contract
from workflow.run import Run, RunStep
from workflow.validation import records_in


class State(NamedTuple):
    word: str
    tone: str
    icon: str


RUN_STATES = {
    "prepared": State("Not started", "", "circle-dashed"),
    "pending": State("Not started", "", "circle-dashed"),
    "running": State("Running", "accent", "loader-circle"),
    "waiting": State("Waiting", "waiting", "hand"),
    "passed": State("Done", "ok", "circle-check"),
    "failed": State("Failed", "danger", "circle-x"),
    "stopped": State("Stopped", "", "circle-stop"),
    "cancelled": State("Cancelled", "", "ban"),
    "skipped": State("Skipped", "", "circle-minus"),
}
_WITH_COLLEAGUE = State("With a colleague", "accent", "users")
_IN_DOUBT = State("May be saved", "danger", "circle-help")


def spoken(name: str) -> str:
    """Other capitals stay, as in a currency's code."""
    return (name[:1].upper() + name[1:]).replace("_", " ")


def action_of(contract: Contract) -> str:
    return contract.title or spoken(contract.name)


def step_state(step: RunStep) -> State:
    if step.in_doubt:
        return _IN_DOUBT
    return _WITH_COLLEAGUE if step.active and step.progress.colleague else RUN_STATES[step.status]


def run_state(run: Run) -> State:
    states = {step_state(step) for step in run.steps.values()}
    if _IN_DOUBT in states:
        return _IN_DOUBT
    only_colleague = _WITH_COLLEAGUE in states and RUN_STATES["waiting"] not in states
    return _WITH_COLLEAGUE if only_colleague else RUN_STATES[run.status]


def gist(step: RunStep) -> str:
    """What a step gave, or else how it stands."""
    result = step.progress.result
    if step.progress.saved:
        return "Saved"
    if result and (records := records_in(result)):
        return records[0].label if len(records) == 1 else f"{len(records)} records"
    if result and result.total is not None:
        return f"{result.total:,}{'+' * bool(result.more)} {'match' if result.total == 1 else 'matches'}"
    return "Waiting for you" if step_state(step).tone == "waiting" else step_state(step).word


def text_of(value: Any) -> str:
    """Any argument or output as plain text, a record by its label."""
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, list):
        texts = [text_of(item) for item in value]
        return ("; " if any("," in text for text in texts) else ", ").join(texts) or "None"
    if isinstance(value, dict):
        if "label" in value:
            return str(value["label"])
        return "; ".join(f"{spoken(name)}: {text_of(item)}" for name, item in value.items())
    return "None" if value in (None, "") else str(value)


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{max(seconds, 0) * 1000:.0f} ms"
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.0f} h"


def timings(step: RunStep) -> dict[str, float]:
    """Seconds spent queueing for the window, working, and waiting for a person."""
    at = step.progress
    spans = {
        "queued": (at.ready_at, at.started_at),
        "worked": (at.started_at, at.asked_at or at.ended_at),
        "waited": (at.asked_at, at.ended_at),
    }
    return {name: end - start for name, (start, end) in spans.items() if start and end}
