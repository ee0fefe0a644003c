"""The person's say over windows and runs."""

import time
from contextlib import suppress

from pydantic import BaseModel, Field

from root_host.desk.desk import Desk
from root_host.desk.handlers import InWindow, handler
from shared_domain.claims import Selection
from shared_domain.codes import Code, Refused, fault
from shared_domain.outcomes import Outcome
from shared_domain.schemas import Json
from shared_domain.seals import BadSeal
from workflow.plan import size_of

# How long closing a window or signing out waits for forms to be taken back.
WITHDRAW_SECONDS = 3
MAX_LAYOUT_BYTES = 32_000


class Layout(BaseModel):
    layout: Json


class State(InWindow):
    place: str = Field(max_length=2000)
    selection: str | None = None
    problem: str | None = None


class Nudge(InWindow):
    outcome: str | None = None


class Key(BaseModel):
    key: str


async def _set_control(desk: Desk, controlled: set[str]) -> None:
    desk.engine.controlled = controlled
    desk.keep("controlled", sorted(controlled))
    desk.pump()
    await desk.journal.flush()


@handler
async def take_control(desk: Desk, body: InWindow) -> None:
    await _set_control(desk, desk.engine.controlled | {desk.window(body.provider).provider.id})


@handler
async def hand_back(desk: Desk, body: InWindow) -> None:
    await _set_control(desk, desk.engine.controlled - {body.provider})


@handler
async def stop_everything(desk: Desk) -> None:
    desk.end(fault(Code.STOPPED_BY_USER, "The operator stopped everything."), *desk.engine.runs)
    await desk.journal.flush()


@handler
async def closing(desk: Desk, body: InWindow) -> None:
    """Answers once the frame may be dropped."""
    engine = desk.engine
    engine.stop(body.provider, f"The operator closed {body.provider}.", time.time())
    desk.pump()
    await desk.until(
        lambda: all(step.provider != body.provider for step in engine.withdrawing), WITHDRAW_SECONDS
    )
    desk.window(body.provider).selection = None


@handler
async def may_save(desk: Desk, body: Key) -> bool:
    """No, for a form that Root is taking back: the run may already have been reported as ended."""
    # The wait is about to end, so this is no time to mark it.
    desk.marks.soon()
    return all(step.key != body.key for step in desk.engine.withdrawing)


@handler
async def nudge(desk: Desk, body: Nudge) -> None:
    if body.outcome and (provider := desk.window(body.provider).provider).trusted:
        # Whatever is wrong with it, `settle` will say.
        with suppress(BadSeal):
            outcome = provider.sealer.unseal("outcome", body.outcome, Outcome)
            desk.engine.told(provider.id, outcome, time.time())
    desk.engine.nudge(body.provider, time.time())
    desk.pump()


@handler
async def layout(desk: Desk, body: Layout) -> None:
    if size_of(body.layout) > MAX_LAYOUT_BYTES:
        raise Refused("The layout is too large to keep.", Code.LIMIT_EXCEEDED)
    desk.keep("layout", body.layout)


@handler
async def state(desk: Desk, body: State) -> None:
    window = desk.window(body.provider)
    desk.keep("places", desk.kept.get("places", {}) | {body.provider: body.place})
    desk.marks.redraw()
    window.selection = None
    # A site that is not trusted gets no word in to an agent this way.
    window.problem = body.problem[:200] if body.problem and window.provider.trusted else ""
    if body.selection and window.provider.trusted:
        sealer = window.provider.sealer
        window.selection = sealer.unseal_for(desk.operator.address, "selection", body.selection, Selection)
