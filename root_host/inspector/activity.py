"""The Activity tab, one run in full, and its evidence."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime
from math import inf

from pydantic import BaseModel, Field
from pydantic_core import to_json
from starlette.requests import Request
from starlette.responses import Response

from root_host.accounts.sign_ins import signed_in
from root_host.desk.desk import Desk
from root_host.desk.handlers import handler
from root_host.hub import hub_of
from root_host.inspector import history
from root_host.inspector.steps import timings
from root_host.panels import Query, panel
from root_host.store import runs
from shared_domain.codes import Code, Refused, fault
from shared_domain.schemas import Json
from workflow.run import Run, RunStep

# Drawn as graphs; the rest of the runs under way are in the list below them.
MOST_CARDS = 4


class OfRun(BaseModel):
    id: str = Field(pattern="^[A-Za-z0-9]{1,64}$")


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


async def found(desk: Desk, run_id: str) -> Run:
    if not (run_id.isalnum() and (run := await desk.find(run_id))):
        raise Refused("That run is no longer in your history.", Code.NOT_FOUND)
    return run


@panel("Activity", "activity", "inspector/activity.html", parent=None)
async def activity(desk: Desk, query: Query) -> Json:
    words, before = query.get("words", "").strip(), inf
    with suppress(ValueError):
        before = float(query.get("before", "inf"))
    rows = await asyncio.to_thread(history.listed, desk.hub.database, desk.operator.id, words, before)
    page, cards = rows[: history.PAGE], []
    if not words and before == inf:
        cards = sorted(desk.engine.runs, key=lambda run: -(run.started_at or 0))[:MOST_CARDS]
        if not cards and rows and (latest := await desk.find(rows[0].id)):
            cards = [latest]
    return {
        "cards": cards,
        "rows": [row for row in page if all(row.id != card.id for card in cards)],
        "older": str(page[-1].created_at) if len(rows) > len(page) else None,
        "words": words,
        "windows": desk.windows,
    }


@panel("Run", "workflow", "inspector/run.html", parent="activity")
async def run_details(desk: Desk, query: Query) -> Json:
    run = await found(desk, query.get("id", ""))
    return {"heading": run.plan.title, "run": run, "windows": desk.windows}


@handler
async def stop_run(desk: Desk, body: OfRun) -> None:
    desk.end(fault(Code.STOPPED_BY_USER, "The operator stopped the run."), await found(desk, body.id))
    await desk.journal.flush()


def _step_evidence(step: RunStep) -> Json:
    progress = step.progress
    times = progress.model_dump(include={"ready_at", "started_at", "asked_at", "ended_at"}, exclude_none=True)
    return {
        **step.frozen.model_dump(exclude_none=True),
        "kind": step.kind,
        "fingerprint": step.contract.fingerprint,
        **progress.model_dump(include={"status", "result", "saved", "receipt", "error"}, exclude_none=True),
        **({"outcome_unknown": True} if step.kind == "write" and progress.unsettled else {}),
        **{name: moment(at) for name, at in times.items()},
        "seconds": {name: round(seconds, 3) for name, seconds in timings(step).items()},
    }


async def evidence(request: Request) -> Response:
    """Read from the journal alone, so that it says nothing that Root has not made durable."""
    if not (operator := await signed_in(request)):
        raise Refused("Sign in to Root first.", Code.AUTH_REQUIRED)
    run_id = request.path_params["id"]
    database = hub_of(request).database
    run = await asyncio.to_thread(runs.read, database, operator.id, run_id) if run_id.isalnum() else None
    if not run or run.plan.granted:
        raise Refused("There is no evidence for that run.", Code.NOT_FOUND)
    document = {
        "format": "rootdesk-evidence/1",
        "workflow_id": run.id,
        "title": run.plan.title,
        "operator": operator.id,
        "agent": run.agent,
        "status": run.status,
        "started_at": run.started_at and moment(run.started_at),
        "error": None if run.status == "passed" else run.ending,
        "steps": [_step_evidence(step) for step in run.steps.values()],
        "contracts": run.plan.contracts,
    }
    headers = {"Content-Disposition": f'attachment; filename="run-{run.id}.json"'}
    return Response(to_json(document, indent=2), headers=headers, media_type="application/json")
