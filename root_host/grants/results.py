"""A site's reply, which joins a report only on its way to the agent."""

import asyncio
from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from root_host.desk.desk import Desk
from root_host.grants import store
from shared_domain.codes import Code
from shared_domain.schemas import Json
from workflow.plan import size_of
from workflow.report import MAX_REPLY_BYTES
from workflow.run import Run

# As much of a reply as is kept: one character more than can ever be shown.
KEPT_CHARACTERS = MAX_REPLY_BYTES + 1

_CUT = "The reply is too long, so data is the start of its text. Ask the tool for less."


def _value(text: str) -> Any:
    """WebMCP gives JSON for an object, a string as it is, and "undefined" for nothing."""
    with suppress(ValueError):
        size_of(value := from_json(text))
        return value
    return None if text == "undefined" else text


def fitted(text: str, room: int) -> Json:
    if len(text) < KEPT_CHARACTERS and size_of(value := _value(text)) <= room:
        return {"data": value}
    while text and (size := size_of(text)) > room:
        text = text[: len(text) * max(room, 0) // size]
    return {"data": text, "cut": _CUT}


async def with_data(desk: Desk, run: Run, report: Json) -> Json:
    """Complete the report of a granted call."""
    (step,) = run.steps.values()
    if (error := step.progress.error) and error.code is Code.OUTCOME_UNKNOWN:
        # However the run was ended, the advice must not be to repeat it.
        return report | {"error": error.model_dump(mode="json", exclude_none=True), "unknown": [step.id]}
    if report["status"] != "passed":
        return report
    call = await asyncio.to_thread(store.call_of, desk.hub.database, run.id)
    if not call:
        return report | {"cut": f"A site's reply is kept for {store.REPLIES_KEPT.days} days."}
    return report | fitted(call.reply, MAX_REPLY_BYTES - 500 - size_of(report))
