"""What is left of a run once a record is erased: its steps, how and when each ended, and who saved."""

from root_host.erasure.traces import Traces, records_within, words_in
from shared_domain.codes import Code, Fault, fault
from shared_domain.outcomes import Row
from shared_domain.schemas import Json
from workflow.engine import Engine
from workflow.run import Run, RunStep

_GONE = "The details went with a record that was erased."


def _action(step: RunStep) -> str:
    return f"{step.contract.title or step.contract.name}: an erased record"


def _plain(error: Fault | None) -> Fault | None:
    return error and fault(error.code, _GONE, step=error.step)


def _listed(step: RunStep) -> list[Json]:
    """A search's rows, each as much of a record as it is."""
    entity = step.contract.shape.gives.removeprefix("search<").removesuffix(">")
    rows = step.progress.result and step.progress.result.rows
    return [{"entity": entity, **row.model_dump()} for row in rows or ()]


def _drop_rows(step: RunStep, traces: Traces) -> list[Row]:
    if not (result := step.progress.result) or not result.rows:
        return []
    gone = [
        row
        for row, listed in zip(result.rows, _listed(step), strict=True)
        if traces.has(listed["entity"], row.id) or traces.named_in([row.label, row.summary])
    ]
    result.rows = [row for row in result.rows if row not in gone]
    return gone


def _is_named(step: RunStep, traces: Traces) -> bool:
    """Snapshots of other records are left out: they are as their owner still has them."""
    told = {"result": {"search", "data"}, "receipt": {"summary", "edits"}, "error": {"message", "recovery"}}
    return traces.named_in([step.frozen.args, step.progress.model_dump(include=told)])


def _blank(step: RunStep) -> None:
    progress = step.progress
    step.frozen.args, progress.error = {}, _plain(progress.error)
    if progress.result:
        progress.result.search = progress.result.data = None
    if progress.receipt:
        progress.receipt.summary, progress.receipt.edits = _action(step), {}


def _echoes(text: str, words: set[str]) -> bool:
    """Whether it holds any part of a name. A short Latin word counts only where it stands alone."""
    return any(
        word in own if len(word) > 2 or not word.isascii() else word == own
        for own in words_in(text)
        for word in words
    )


def _rename_steps(run: Run, words: set[str]) -> None:
    """An agent may have called a step after the person."""
    ids = {id_: f"erased:{step.position + 1}" for id_, step in run.steps.items() if _echoes(id_, words)}

    def renamed(error: Fault | None) -> Fault | None:
        return error and error.model_copy(update={"step": ids.get(error.step or "", error.step)})

    run.ending = renamed(run.ending)
    for step in run.steps.values():
        frozen, progress = step.frozen, step.progress
        frozen.rereads = frozen.rereads and ids.get(frozen.id, frozen.rereads)
        frozen.id, frozen.after = ids.get(frozen.id, frozen.id), [ids.get(id_, id_) for id_ in frozen.after]
        progress.error, progress.withdrawal = renamed(progress.error), renamed(progress.withdrawal)
        for source in frozen.binds.values():
            source.step = ids.get(source.step, source.step)


def forget(run: Run, traces: Traces, now: float) -> bool:
    """Says whether the run changed. It must not be under way, and is then fit only to be stored.

    A run that held one of the records loses all that it read and typed. One that only listed or named
    them loses those rows, and the text of those steps.
    """
    steps = list(run.steps.values())
    held = records_within(
        [[step.frozen.args, step.progress.model_dump(include={"result"})] for step in steps]
    )
    is_about = any(traces.has(each["entity"], each["id"]) for each in held)
    words = set(traces.words)
    listed = [row for step in steps for row in _listed(step) if row["id"]]
    if any(map(traces.is_namesake, [*held, *listed])):
        traces = Traces(traces.records, ())
    dropped = {step: _drop_rows(step, traces) for step in steps}
    touched = [step for step in steps if is_about or dropped[step] or _is_named(step, traces)]
    if not touched and not traces.named_in(run.plan.title):
        return False
    words.update(words_in(*(row.label for rows in dropped.values() for row in rows)))
    for step in touched:
        _blank(step)
        if is_about:
            step.progress.result = None
    if is_about:
        # Labels also hold words such as "note", which the tools use too and which give nobody away.
        words.update({*words_in(*(str(each["label"]) for each in held))} - {*words_in(*run.plan.contracts)})
    if is_about or _echoes(run.plan.title, words):
        run.plan.title = _action(steps[-1])
    if run.ending and any(step.id == run.ending.step for step in touched):
        run.ending = _plain(run.ending)
    # A plan that was only prepared must not run on what is left of it.
    Engine().end(run, fault(Code.CANCELLED, "A record that this plan named was erased."), now)
    _rename_steps(run, words)
    run.plan.erased = True
    return True
