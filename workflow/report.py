"""A run as the agent reads it: short, and never silent about a saved write."""

from typing import Any

from shared_domain.codes import Code, Fault, fault
from shared_domain.outcomes import Result
from shared_domain.schemas import Json
from shared_domain.snapshots import Snapshot
from workflow.plan import size_of
from workflow.run import UNKNOWN, Run, RunStep

__all__ = ["MAX_REPLY_BYTES", "report", "size_of"]

MAX_REPLY_BYTES = 16_000

_ENVELOPE_BYTES = 300
_CUT = "Cut to fit. Read one step in full with inspect_workflow and step."
_NOT_RECORDED = fault(Code.APPROVAL_NOT_RECORDED, "This is not saved yet.")


def _dump(error: Fault) -> Json:
    return error.model_dump(mode="json", exclude_none=True)


def _plain(value: Any) -> Any:
    """Drop what is empty, and show a record inside another by its label."""
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if not isinstance(value, dict):
        return value
    if "entity" in value and "label" in value:
        return value["label"]
    return {name: _plain(item) for name, item in value.items() if item not in (None, "")}


def _record(record: Snapshot) -> Json:
    return {"label": record.label, "fields": _plain(record.fields)}


def _shown(result: Result) -> Json:
    shown = result.model_dump(include={"total", "more"}, exclude_none=True)
    if result.rows is not None:
        shown["rows"] = [{"label": row.label, "summary": row.summary} for row in result.rows]
    if result.record:
        shown |= _record(result.record)
    if result.records is not None:
        shown |= {"count": len(result.records), "records": [record.label for record in result.records]}
    if result.data:
        shown["data"] = _plain(result.data)
    return shown


def _brief(result: Result) -> Json:
    if result.record:
        return {"label": result.record.label}
    if result.records is not None:
        return {"count": len(result.records)}
    return {} if result.total is None else {"count": result.total} | ({"more": True} if result.more else {})


def _step(step: RunStep, bound: bool) -> Json:
    progress = step.progress
    view: Json = {"id": step.id, "status": step.status}
    if progress.result:
        if step.frozen.rereads or (bound and step.kind in ("search", "select")):
            view |= _brief(progress.result)
        else:
            view["result"] = _shown(progress.result)
    if progress.receipt:
        view["receipt"] = progress.receipt.model_dump(mode="json")
        if not progress.receipt.requester:
            del view["receipt"]["requester"]
    if step.in_doubt:
        view["error"] = _dump(UNKNOWN)
    elif progress.error:
        view["error"] = _dump(progress.error)
    return view


def _in_full(step: RunStep) -> Json:
    view = _step(step, bound=False) | step.frozen.model_dump(mode="json", exclude_none=True)
    view["fingerprint"] = step.contract.fingerprint
    if result := step.progress.result:
        view["result"] = result.model_dump(mode="json", exclude_none=True)
    if step.kind == "write" and step.progress.asked_at is not None and step.status == "waiting":
        view.setdefault("error", _dump(_NOT_RECORDED))
    return view


def report(run: Run, detail: RunStep | None = None) -> Json:
    steps = list(run.steps.values())
    bound = {source.step for step in steps for source in step.frozen.binds.values()}
    views = [_in_full(detail)] if detail else [_step(step, step.id in bound) for step in steps]
    result: Json = {"workflow_id": run.id, "status": run.status, "steps": views}
    if waiting := [step for step in steps if step.status == "waiting"]:
        result["waiting"] = [
            {"step": step.id, "window": step.provider, "question": step.progress.question}
            | ({"colleague": True} if step.progress.colleague else {})
            for step in waiting
        ]
    if saved := [step.id for step in steps if step.progress.saved]:
        result["saved"] = saved
    if unknown := [step.id for step in steps if step.in_doubt]:
        result["unknown"] = unknown
    if run.ending and result["status"] != "passed":
        # Whatever else went wrong, the advice must not be to repeat a write that may be saved.
        result["error"] = _dump(UNKNOWN.model_copy(update={"step": unknown[0]}) if unknown else run.ending)
    if run.plan.erased:
        result["erased"] = True
    result["untrusted"] = True
    return _fit(result)


def _shorten(value: Any, most: int) -> Any:
    if isinstance(value, str):
        return value if len(value) <= most * 20 else value[: most * 20] + "…"
    if isinstance(value, list):
        return [_shorten(item, most) for item in value[:most]]
    return {name: _shorten(item, most) for name, item in value.items()} if isinstance(value, dict) else value


def _within(value: Any, room: int) -> Any:
    for most in (50, 10, 3):
        if size_of(value) > room:
            value = _shorten(value, most)
    return value


def _fit(result: Json) -> Json:
    """Shorten the largest steps first. The lists of saved and unknown writes are never cut."""
    room = MAX_REPLY_BYTES - _ENVELOPE_BYTES
    if size_of(result) <= room:
        return result
    # The ids of 256 saved writes take up to 11 KB, which leaves these two 2 KB each.
    result |= {key: _within(result[key], 2000) for key in ("error", "waiting") if key in result}
    result["cut"] = _CUT
    views = result["steps"]
    over = size_of(result) - room
    for most in (50, 10, 0):
        for view in sorted(views, key=size_of, reverse=True):
            if over <= 0:
                return result
            shorter = _shorten(view, most) if most else {"id": view["id"], "status": view["status"]}
            shorter["cut"] = True
            if (gain := size_of(view) - size_of(shorter)) > 0:
                view.clear()
                view.update(shorter)
                over -= gain
    # Last of all whole steps go: those that say least, from the end.
    quiet = ("passed", "pending", "skipped")
    for view in sorted(views, key=lambda view: view["status"] in quiet)[::-1]:
        if over <= 0:
            break
        views.remove(view)
        over -= size_of(view)
    return result
