"""A run as the agent reads it: short, and never silent about a saved write."""

import json
from typing import Any

from shared_domain.codes import Code, Fault, fault
from shared_domain.outcomes import Result
from shared_domain.schemas import Json
from shared_domain.snapshots import Snapshot
from workflow.engine import UNKNOWN
from workflow.run import Run, RunStep

MAX_REPLY_BYTES = 16_000

_CUT = "Cut to fit. Read one step in full with inspect_workflow and step."
_NOT_RECORDED = fault(Code.APPROVAL_NOT_RECORDED, "The operator has not saved this yet.")


def size_of(value: Any) -> int:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode())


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
    shown = result.model_dump(include={"total", "more", "rows"}, exclude_none=True)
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
    if step.kind == "write" and step.unreachable and progress.unsettled:
        view["error"] = _dump(UNKNOWN)
    elif progress.error:
        view["error"] = _dump(progress.error)
    return view


def _in_full(step: RunStep) -> Json:
    view = _step(step, bound=False) | step.frozen.model_dump(mode="json", exclude_none=True)
    view["fingerprint"] = step.contract.fingerprint
    if result := step.progress.result:
        view["result"] = result.model_dump(mode="json", exclude_none=True)
    if step.kind == "write" and step.progress.asked_at and step.status == "waiting":
        view.setdefault("error", _dump(_NOT_RECORDED))
    return view


def report(run: Run, detail: RunStep | None = None) -> Json:
    steps = list(run.steps.values())
    bound = {source.step for step in steps for source in step.frozen.binds.values()}
    views = [_in_full(detail)] if detail else [_step(step, step.id in bound) for step in steps]
    result: Json = {"workflow_id": run.id, "status": run.status, "steps": views}
    if waiting := [step for step in steps if step.status == "waiting"]:
        result["waiting"] = [
            {"step": step.id, "window": step.provider, "question": step.progress.question} for step in waiting
        ]
    if saved := [step.id for step in steps if step.progress.receipt]:
        result["saved"] = saved
    if unknown := [
        step.id for step in steps if step.kind == "write" and step.progress.unsettled and not step.active
    ]:
        result["unknown"] = unknown
    if run.ending and result["status"] != "passed":
        result["error"] = _dump(run.ending)
    result["untrusted"] = True
    return _fit(result)


def _shorten(value: Any, most: int) -> Any:
    if isinstance(value, str):
        return value if len(value) <= most * 20 else value[: most * 20] + "…"
    if isinstance(value, list):
        return [_shorten(item, most) for item in value[:most]]
    return {name: _shorten(item, most) for name, item in value.items()} if isinstance(value, dict) else value


def _fit(result: Json) -> Json:
    """Shorten the largest steps first. The lists of saved and unknown writes are never cut."""
    room = MAX_REPLY_BYTES - 300
    if size_of(result) <= room:
        return result
    views = result["steps"]
    result |= {key: _shorten(result[key], 25) for key in ("error", "waiting") if key in result} | {
        "cut": _CUT
    }
    over = size_of(result) - room
    for most in (50, 10, 0):
        for view in sorted(views, key=size_of, reverse=True):
            if over <= 0:
                return result
            before, kept = size_of(view), {"id": view["id"], "status": view["status"]}
            shorter = _shorten(view, most) if most else kept
            if shorter != view:
                view.clear()
                view.update(shorter | {"cut": True})
                over -= before - size_of(view)
    while over > 0 and views:
        passed = next((view for view in views if view["status"] == "passed"), views[-1])
        views.remove(passed)
        over -= size_of(passed) + 1
    return result
