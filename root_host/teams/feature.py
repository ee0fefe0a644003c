"""Adds this feature to Root."""

import asyncio
from contextlib import suppress

from root_host.accounts import openid, sign_ins
from root_host.chores import spawn
from root_host.desk.desk import Desk
from root_host.hub import Hub
from root_host.panels import redraw
from root_host.teams import (  # noqa: F401  Importing a module declares its panels and handlers.
    account_panel,
    admin_panels,
    credentials,
    invitations,
    members,
    review_panel,
    review_tool,
)
from shared_domain.codes import Refused


async def _renew_windows(desk: Desk) -> None:
    """A window's cookie holds the role, time zone and currency. Having left, it signs in again."""
    if not (link := desk.link):
        return
    present = (await asyncio.to_thread(sign_ins.current, desk.hub, [link.sign_in])).get(link.sign_in)
    if present and desk.link is link:
        desk.operator = present
        with suppress(Refused):
            await desk.ask("leave")
        desk.tell("role", role=present.role)
        redraw(desk)


def install(hub: Hub) -> None:
    async def access_changed(account: str) -> None:
        if desk := hub.desks.held.get(account):
            spawn(_renew_windows(desk))

    hub.cluster.subscribe("access", access_changed)
    hub.templates.globals["role_summary"] = members.role_summary
    hub.routes += [invitations.route, credentials.route]
    openid.install(hub)
