"""Asks the operator before a call, on Root's own page and with the exact arguments."""

import asyncio
import json
import time
from typing import Any

from pydantic import BaseModel

from root_host.desk.desk import Desk
from root_host.desk.handlers import InWindow, handler
from root_host.grants import store
from root_host.grants.carrier import failed, question_of
from root_host.panels import render
from shared_domain.codes import Code, Refused, fault
from workflow.run import RunStep


class Answer(BaseModel):
    run: str
    allow: bool


def visible(value: Any) -> str:
    """Text as it is and anything else as JSON, with every character that would hide spelt out."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)
    return "".join(each if each.isprintable() or each == "\n" else ascii(each)[1:-1] for each in text)


def _asked(desk: Desk) -> list[RunStep]:
    granted = [step for step in desk.engine.active if step.run.plan.granted]
    return [step for step in granted if step.progress.question == question_of(step)]


@handler
async def call_question(desk: Desk, body: InWindow) -> str:
    """Nothing if the window waits for something else."""
    for step in _asked(desk):
        if step.provider == body.provider:
            provider = desk.window(step.provider).provider
            return render(desk, "grants/question.html", step=step, provider=provider, visible=visible)
    return ""


@handler
async def answer_call(desk: Desk, body: Answer) -> None:
    step = next((each for each in _asked(desk) if each.run.id == body.run), None)
    call = desk.hub.database, desk.operator.id, body.run, "asking"
    if step and body.allow:
        await asyncio.to_thread(store.move, *call, "allowed")
    elif step:
        outcome = failed(step, fault(Code.REJECTED_BY_USER, "The operator rejected the call."))
        await asyncio.to_thread(store.move, *call, "ended", outcome=outcome.model_dump(mode="json"))
    else:
        raise Refused("That call is no longer waiting for you.", Code.NOT_FOUND)
    desk.engine.nudge(step.provider, time.time())
    desk.pump()
