"""Everything that waits for this person: their own picks and Saves, and colleagues' requests."""

import asyncio
from dataclasses import asdict
from weakref import WeakKeyDictionary

from pydantic import BaseModel, Field
from sqlmodel import select

from root_host.desk.desk import Desk
from root_host.desk.handlers import InWindow, handler
from root_host.hub import Hub
from root_host.inspector.tables import ApprovingApp
from root_host.panels import WAIT_SOURCES, Query, Wait, panel, redraw, waits
from shared_domain.roles import allows
from shared_domain.schemas import Json

MAX_REQUESTS = 200


class Request(BaseModel):
    question: str
    place: str = Field(max_length=2000)


class Awaiting(InWindow):
    items: list[Request] = Field(max_length=MAX_REQUESTS)


# As each window last told them.
_requests: WeakKeyDictionary[Desk, dict[str, list[Request]]] = WeakKeyDictionary()


def _approves_in(desk: Desk, provider: str) -> bool:
    window = desk.windows.get(provider)
    return bool(window and window.provider.trusted and allows(desk.operator.role, "approve"))


@waits
async def own_steps(desk: Desk) -> list[Wait]:
    return [
        Wait(
            step.key, step.progress.question or "", f"{step.run.plan.title} · {step.run.agent}", step.provider
        )
        for step in desk.engine.active
        if step.status == "waiting" and not step.progress.colleague and step.provider in desk.windows
    ]


@waits
async def requests_of_colleagues(desk: Desk) -> list[Wait]:
    return [
        Wait(f"{provider}{item.place}", item.question[:300], "Needs your approval", provider, item.place)
        for provider, items in _requests.get(desk, {}).items()
        if _approves_in(desk, provider)
        for item in items
    ]


async def _all(desk: Desk) -> list[Wait]:
    return [wait for source in WAIT_SOURCES for wait in await source(desk)]


@panel("Waiting for you", "hand", "inspector/waiting.html", parent=None)
async def waiting(desk: Desk, _query: Query) -> Json:
    steps = [step for run in desk.engine.runs for step in run.steps.values()]
    referred = [step for step in steps if step.active and step.progress.colleague]
    return {"waits": await _all(desk), "referred": referred, "windows": desk.windows}


@handler
async def open_waits(desk: Desk) -> list[Json]:
    return [asdict(wait) for wait in await _all(desk)]


@handler
async def awaiting(desk: Desk, body: Awaiting) -> None:
    told = _requests.setdefault(desk, {})
    if _approves_in(desk, body.provider) and told.get(body.provider, []) != body.items:
        told[body.provider] = body.items
        redraw(desk)


def _approving(hub: Hub, workspace: str) -> list[str]:
    with hub.database.read() as session:
        return list(session.exec(select(ApprovingApp.provider).where(ApprovingApp.workspace == workspace)))


@handler
async def watched_windows(desk: Desk) -> list[str]:
    """Those to keep loaded: Root learns of a request only through the approver's own window."""
    known = await asyncio.to_thread(_approving, desk.hub, desk.operator.workspace)
    return [provider for provider in known if _approves_in(desk, provider)]


async def note_approving(desk: Desk, provider: str) -> None:
    """A request can be filed only in a window that is open, so approvers start to watch in time."""
    hub, operator = desk.hub, desk.operator
    if allows(operator.role, "approve") or not allows(operator.role, "write"):
        return

    def note() -> bool:
        if provider in _approving(hub, operator.workspace):
            return False
        with hub.database.write(operator.workspace) as session:
            session.merge(ApprovingApp(workspace=operator.workspace, provider=provider))
        return True

    if await asyncio.to_thread(note):
        await hub.cluster.publish("approving", operator.workspace)


async def tell_approvers(hub: Hub, workspace: str) -> None:
    for desk in hub.desks.held.values():
        if workspace in ("", desk.operator.workspace):
            desk.tell("watch")
