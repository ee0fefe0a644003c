"""The Access review panel, and the preview of one review."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pydantic import BaseModel, Field

from root_host.approvals import Proven, guarded, prove
from root_host.desk.desk import Desk
from root_host.desk.handlers import handler
from root_host.panels import Query, Wait, panel, redraw, waits
from root_host.teams import access, reviews
from root_host.teams.sessions import read, write
from root_host.teams.tables import Review
from shared_domain.schemas import Json

_KEPT = "access review"


class Locking(BaseModel):
    key: str
    locked: bool


class Choice(BaseModel):
    keys: list[str] = Field([], max_length=reviews.MAX_ENTRIES)


class Which(Proven):
    id: str


def awaited(desk: Desk) -> Json:
    """An agent's open proposal. It is kept with the desktop, since every move of a run asks for it."""
    kept: Json = desk.kept.get(_KEPT, {})
    return kept if kept.get("until", 0) > time.time() else {}


def announce(desk: Desk, review: Review) -> None:
    until = (review.created_at + reviews.OPEN_FOR).timestamp() if review.status == "proposed" else 0
    desk.keep(_KEPT, {"id": review.id, "agent": review.agent, "until": until})
    desk.pump()
    redraw(desk)


@waits
async def _proposed(desk: Desk) -> list[Wait]:
    kept = awaited(desk)
    return [Wait(kept["id"], "Review access to remove", kept["agent"], panel="review")] if kept else []


@panel(
    "Access review",
    "shield-check",
    "teams/access.html",
    summary="Sign-ins, tokens, grants and invitations, by last use",
    wide=True,
)
async def access_review(desk: Desk, _query: Query) -> Json:
    return {
        "entries": await read(desk, access.entries, desk.operator),
        "reviews": [(each, reviews.status(each)) for each in await read(desk, reviews.recent, desk.operator)],
        "kinds": access.KINDS,
        "stale_days": access.STALE_AFTER.days,
    }


@panel("Remove access", "shield-check", "teams/review.html", parent="access-review", wide=True)
async def review(desk: Desk, query: Query) -> Json:
    id_ = query.get("id") or desk.kept.get(_KEPT, {}).get("id", "")
    found = await read(desk, reviews.find, desk.operator, id_)
    shown = {"entries": reviews.entries(found), "status": reviews.status(found)}
    return {"review": found, "kinds": access.KINDS, **shown}


@handler
async def lock_access(desk: Desk, body: Locking) -> None:
    await write(desk, access.set_lock, desk.operator, body.key, body.locked)


def _opened(id_: str) -> Json:
    return {"open": "review", "query": {"id": id_}}


@handler
async def propose_review(desk: Desk, body: Choice) -> Json:
    return _opened((await write(desk, reviews.propose, desk.operator, body.keys)).id)


@asynccontextmanager
async def _deciding(desk: Desk, id_: str) -> AsyncIterator[None]:
    """A refusal can end a review too."""
    try:
        yield
    finally:
        redraw(desk)
        if awaited(desk).get("id") == id_:
            announce(desk, await read(desk, reviews.find, desk.operator, id_))


@handler
async def reject_review(desk: Desk, body: Which) -> Json:
    async with _deciding(desk, body.id):
        await write(desk, reviews.reject, desk.operator, body.id)
    return {"open": "access-review"}


@guarded
async def apply_review(desk: Desk, body: Which) -> Json:
    async with _deciding(desk, body.id):
        assurance = await prove(desk, body, await write(desk, reviews.applying, desk.operator, body.id))
        await write(desk, reviews.apply, desk.operator, body.id, assurance)
    await desk.hub.cluster.publish("grants", desk.operator.id)
    return _opened(body.id)


@guarded
async def undo_review(desk: Desk, body: Which) -> Json:
    change = await read(desk, reviews.undoing, desk.operator, desk.origins, body.id)
    await prove(desk, body, change)
    await write(desk, reviews.undo, desk.operator, desk.origins, body.id, change)
    await desk.hub.cluster.publish("grants", desk.operator.id)
    return _opened(body.id)
