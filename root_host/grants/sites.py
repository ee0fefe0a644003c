"""Adding, testing and removing a custom site. Only the browser ever fetches one."""

import asyncio
from typing import Any

from pydantic import BaseModel, Field

from root_host.desk.desk import Desk
from root_host.desk.handlers import InWindow, handler
from root_host.desk.link import Unanswered
from root_host.desk.windows import Window
from root_host.grants import addresses, store, terms
from root_host.grants.names import checked_label
from root_host.panels import Query, panel
from root_host.registry import cookie_holders
from shared_domain.codes import Code, Refused
from shared_domain.schemas import Json

_UNTESTED = "untested_site"


class NewSite(BaseModel):
    label: str = Field(max_length=200)
    url: str = Field(max_length=2000)


class Trial(InWindow):
    reload: bool = False


def outsider(desk: Desk, provider: str) -> Window:
    window = desk.window(provider)
    if window.provider.trusted:
        raise Refused(f"{window.provider.label} is trusted, and needs no grants.", Code.INVALID_INPUT)
    return window


def greet(desk: Desk) -> Json:
    """Adding a site reloads the page, and the new page takes up where the old one left off."""
    untested = desk.kept.get(_UNTESTED)
    desk.keep(_UNTESTED, None)
    return {"untested": untested}


@panel("Sites and grants", "globe", "grants/sites.html", summary="Other WebMCP sites, and their tools")
async def sites(desk: Desk, _query: Query) -> dict[str, Any]:
    grants = await asyncio.to_thread(store.grants_of, desk.hub.database, desk.operator.id)
    outsiders = [window.provider for window in desk.windows.values() if not window.provider.trusted]
    return {
        "sites": [
            (each, sum(grant.provider == each.id and terms.holds(grant, each) for grant in grants))
            for each in outsiders
        ]
    }


@handler
async def add_site(desk: Desk, body: NewSite) -> Json:
    hub, (origin, path) = desk.hub, addresses.split(body.url)
    providers = await asyncio.to_thread(hub.registry.of, desk.operator)
    addresses.require_own_host(origin, cookie_holders(hub.settings.origin, providers))
    label = checked_label(body.label, [each.label for each in providers.values()])
    site = await asyncio.to_thread(store.add_site, hub.database, desk.operator, label, origin, path)
    desk.keep(_UNTESTED, site.id)
    await hub.cluster.publish("providers", desk.operator.id)
    return {"id": site.id}


@handler
async def remove_site(desk: Desk, body: InWindow) -> Json:
    hub, account = desk.hub, desk.operator.id
    await asyncio.to_thread(store.remove_site, hub.database, account, body.provider)
    await hub.cluster.publish("grants", account)
    # A site that is added later may get the same id.
    desk.engine.controlled.discard(body.provider)
    desk.keep("controlled", sorted(desk.engine.controlled))
    await hub.cluster.publish("providers", account)
    return {"open": "sites"}


@handler
async def relist_site(desk: Desk, body: InWindow) -> None:
    await desk.discover(outsider(desk, body.provider))


async def _finding(desk: Desk, window: Window, reload: bool) -> str:
    """What was seen, as `grants/findings.html` names it."""
    provider = window.provider
    seen = await desk.ask("open-site", provider=provider.id, url=provider.url, reload=reload)
    if not (seen["webmcp"] or provider.keys):
        return "no-webmcp"
    try:
        # A site may refuse the probe and still work in a frame, so it gets one look in any case.
        await terms.list_until(desk, window, lambda: bool(window.tools) or not seen["answers"])
        trouble = "no-tools"
    except Unanswered:
        window.revision, window.tools, trouble = None, {}, "unfinished"
    if window.tools:
        return "tools"
    if await desk.ask("site-left", provider=provider.id):
        return "redirected"
    return trouble if seen["answers"] else "unreachable"


@handler
async def test_site(desk: Desk, body: Trial) -> Json:
    query = {"provider": body.provider}
    window = outsider(desk, body.provider)
    try:
        query["finding"] = await _finding(desk, window, body.reload)
    except Unanswered:
        query["finding"] = "unfinished"
    except Refused as refusal:
        query |= {"finding": "malformed", "reason": refusal.fault.message}
    notice = (
        f"{window.provider.label} works, and its tools are listed." if query["finding"] == "tools" else None
    )
    return {"open": "site", "query": query, "notice": notice}
