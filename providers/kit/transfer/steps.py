"""Moves an import on, by one step of its own or by what the person chooses."""

from collections.abc import Callable, Mapping
from contextlib import suppress

from providers.kit.transfer import checking, saving
from providers.kit.transfer.dates import ORDERS
from providers.kit.transfer.jobs import BATCH, Job, Overtaken
from shared_domain.codes import Code, Refused

# The other phases wait for the file, the page or the person.
STEPS: dict[str, Callable[[Job], None]] = {
    "sorting": checking.sort,
    "checking": checking.check,
    "summing": checking.summarise,
    "saving": saving.write,
    "finishing": saving.finish,
    "undoing": saving.undo,
    "clearing": Job.clear,
}
BEFORE_SAVE = ("sorting", "asking", "matching", "checking", "summing", "ready")
_AGREEABLE = ("problem", "differs", "shared")


def advance(job: Job) -> None:
    """One batch, so that the write lock is free until the page asks again. A small file is one batch."""
    with suppress(Overtaken):
        while step := STEPS.get(job.phase):
            step(job)
            if job.state.rows >= BATCH:
                return


def _map(job: Job, name: str, text: str) -> None:
    state = job.state
    at = {str(at): at for at in range(len(state.titles))}.get(text)
    # A column feeds one field.
    state.mapping = {other: its for other, its in state.mapping.items() if other != name and its != at}
    if at is not None:
        state.mapping[name] = at


def choose(job: Job, texts: Mapping[str, str]) -> None:
    state, read_anew = job.state, False
    for name, text in texts.items():
        kind, _, which = name.partition(":")
        if kind == "agree" and which in _AGREEABLE and not (which == "differs" and job.sheet.parts):
            state.agreed = [each for each in state.agreed if each != which] + [which] * (text == "true")
        elif kind == "column" and which in job.sheet.named:
            _map(job, which, text)
        elif name == "order" and text in ORDERS:
            state.order.chosen = text
        elif name == "mark" and text in (".", ","):
            state.mark.chosen = text
        elif name != "again":
            raise Refused("That is not a choice that this import offers.", Code.INVALID_INPUT)
        read_anew |= kind != "agree"
    state.notice = ""
    if read_anew:
        checking.restart(job)
