"""Adds this feature to Root."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from root_host.grants import carrier, gateway, granting, sites  # noqa: F401  They declare handlers and a tool.
from root_host.grants.installation import advice_on_lost_key, relock
from root_host.grants.vault import Vault
from root_host.hub import Hub
from root_host.panels import redraw
from root_host.registry import Providers
from shared_domain.hosting.logs import log, log_failure

POLL_SECONDS = 1


async def _follow_commands(hub: Hub, known: Providers) -> None:
    """A command has no way to reach Root's processes but the database."""
    while True:
        await asyncio.sleep(POLL_SECONDS)
        try:
            if (found := await asyncio.to_thread(hub.registry.shared)) != known:
                await hub.cluster.publish("providers", "")
                known = found
        except Exception as error:
            log_failure(error)


@asynccontextmanager
async def _following(hub: Hub) -> AsyncIterator[None]:
    task = asyncio.create_task(_follow_commands(hub, await asyncio.to_thread(hub.registry.shared)))
    yield
    task.cancel()


def install(hub: Hub) -> None:
    async def grants_changed(account: str) -> None:
        if desk := hub.desks.held.get(account):
            await carrier.end_ungranted(desk)
            redraw(desk)

    for id_ in relock(hub.database, Vault(hub.settings.keys)):
        log.warning(advice_on_lost_key(id_))
    hub.carry_granted = carrier.carry
    hub.cluster.subscribe("grants", grants_changed)
    hub.greeters.append(sites.greet)
    hub.lifespans.append(partial(_following, hub))
