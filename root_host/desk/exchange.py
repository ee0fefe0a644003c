"""Carries one of the engine's requests to a window, and its answer back."""

import time
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ValidationError
from structlog.contextvars import bind_contextvars

from root_host.desk.link import Unanswered
from root_host.desk.windows import Window
from shared_domain.claims import TICKET_SECONDS, Ticket
from shared_domain.codes import Code, Refused
from shared_domain.contracts import SETTLE, TICKET
from shared_domain.hosting.logs import log_failure
from shared_domain.outcomes import MAX_RESULT_BYTES, Outcome
from shared_domain.schemas import Json
from shared_domain.seals import BadSeal
from workflow.engine import Request
from workflow.run import RunStep

if TYPE_CHECKING:
    from root_host.desk.desk import Desk

# Worth asking again after.
TRANSIENT = (Code.PROVIDER_UNAVAILABLE, Code.ROOT_UNAVAILABLE, Code.DESKTOP_OFFLINE)


class _Trouble(BaseModel):
    message: str = ""


class _Reply(BaseModel):
    """What a tool returns. Only the outcome is sealed, so nothing else may end a step."""

    outcome: str | None = None
    busy: bool = False
    error: _Trouble = _Trouble(message="it gave no sealed outcome")


def _check_drift(window: Window, step: RunStep) -> None:
    name = step.contract.name
    if name in window.provider.disabled or not window.provider.trusted:
        raise Refused(f"{step.frozen.tool} is no longer allowed.", Code.TOOL_NOT_ALLOWED)
    if window.provider.origin != step.frozen.origin or not _listed_as_frozen(window, step):
        raise Refused(f"{step.frozen.tool} has changed since the plan was prepared.", Code.TOOL_DRIFT)


def _listed_as_frozen(window: Window, step: RunStep) -> bool:
    live = window.tools.get(step.contract.name)
    try:
        return live is not None and live.fingerprint == step.contract.fingerprint
    except ValueError:
        return False


def ticket_for(
    desk: "Desk", window: Window, step: RunStep, tool: str, arguments: Json, fingerprint: str = ""
) -> str:
    ticket = Ticket(
        workspace=desk.operator.workspace,
        operator=desk.operator.id,
        role=desk.operator.role,
        agent=step.run.agent,
        key=step.key,
        tool=tool,
        fingerprint=fingerprint or step.contract.fingerprint,
        arguments=arguments,
        patience=desk.engine.person_seconds,
    )
    return window.provider.sealer.seal("ticket", ticket, TICKET_SECONDS)


async def _send(desk: "Desk", window: Window, request: Request) -> Any:
    """The tool's reply as text, or None if the request was overtaken."""
    step, calling = request.step, request.action == "call"
    if calling and not (window.revision and _listed_as_frozen(window, step)):
        await desk.discover(window)
    # The tab lists the tools again before each call, and answers with them instead if they changed.
    for _ in range(3):
        if calling:
            _check_drift(window, step)
        arguments = desk.engine.sending(request, time.time())
        if arguments is not None and calling and step.kind == "write":
            await desk.journal.flush()
            arguments = desk.engine.sending(request, time.time())
        if arguments is None:
            return None
        if calling and step.status == "running":
            desk.marks.note_trips(step)
        tool = step.contract.name if calling else SETTLE
        answer = await desk.ask(
            "call",
            provider=step.provider,
            name=tool,
            input={TICKET: ticket_for(desk, window, step, tool, arguments)},
            revision=window.revision if calling else None,
        )
        if "listing" not in answer:
            return answer["reply"]
        window.take(answer["listing"])
    raise Unanswered("its tools keep changing")


def outcome_in(window: Window, text: str) -> Outcome | None:
    """None if the window shows a person's draft."""
    # A seal is a third larger than what it holds.
    if len(text) > 2 * MAX_RESULT_BYTES:
        message = f"{window.provider.id} gave a result larger than {MAX_RESULT_BYTES:,} bytes."
        raise Refused(message, Code.INVALID_OUTPUT)
    try:
        reply = _Reply.model_validate_json(text)
    except ValidationError:
        reply = _Reply()
    if reply.outcome:
        try:
            return window.provider.sealer.unseal("outcome", reply.outcome, Outcome)
        except BadSeal as bad:
            raise Refused(f"{window.provider.id}: {bad}", Code.INVALID_OUTPUT) from None
    if reply.busy:
        return None
    raise Unanswered(reply.error.message[:300].rstrip("."))


async def exchange(desk: "Desk", request: Request) -> None:
    engine = desk.engine
    bind_contextvars(run=request.step.run.id)
    try:
        window = desk.window(request.step.provider)
        if (text := await _send(desk, window, request)) is None:
            return
        if outcome := outcome_in(window, text):
            engine.answered(request, outcome, time.time())
        else:
            engine.blocked(request, time.time())
    except Refused as refusal:
        if refusal.fault.code in TRANSIENT:
            engine.lost(request, refusal.fault.message.rstrip("."), time.time())
        else:
            engine.refused(request, refusal.fault, time.time())
    except Exception as error:
        engine.lost(request, log_failure(error), time.time())
    finally:
        desk.pump()
