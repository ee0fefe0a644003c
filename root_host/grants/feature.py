"""Adds this feature to Root."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from root_host.chores import repeating
from root_host.grants import carrier, gateway, granting, sites, store  # noqa: F401  Some declare handlers.
from root_host.grants.installation import advice_on_lost_key, relock
from root_host.grants.vault import Vault
from root_host.hub import Hub
from root_host.panels import redraw
from shared_domain.hosting.logs import log

POLL_SECONDS = 1
PRUNE_SECONDS = 3600


@asynccontextmanager
async def _chores(hub: Hub) -> AsyncIterator[None]:
    known = await asyncio.to_thread(hub.registry.shared)

    async def follow_commands() -> None:
        """A command has no way to reach Root's processes but the database."""
        nonlocal known
        if (found := await asyncio.to_thread(hub.registry.shared)) != known:
            await hub.cluster.publish("providers", "")
            known = found

    prune = partial(asyncio.to_thread, store.prune_calls, hub.database)
    async with repeating(follow_commands, POLL_SECONDS), repeating(prune, PRUNE_SECONDS):
        yield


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
    hub.lifespans.append(partial(_chores, hub))
