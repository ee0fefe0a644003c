"""Adds this feature to Root. A window tells of an erasure, and a chore carries it out."""

import asyncio
import secrets
import time
from collections.abc import Sequence
from functools import partial

from sqlmodel import select

from root_host.chores import repeating
from root_host.desk.desk import Desk
from root_host.desk.handlers import InWindow, handler
from root_host.erasure.sweep import advance
from root_host.erasure.tables import DueErasure
from root_host.hub import Hub
from shared_domain.codes import Code, Refused
from shared_domain.erasures import Erasure
from workflow.plan import owner_of

# Also how long an erasure waits first, so that every desk has journalled what it had read by then.
POLL_SECONDS = 1
# A notice to other nodes holds 8 KB.
_IDS_A_NOTICE = 200


class Told(InWindow):
    seal: str


@handler
async def erased(desk: Desk, body: Told) -> str:
    """Answers once the erasure is stored, with the seal that lets the provider stop telling."""
    provider, database = desk.window(body.provider).provider, desk.hub.database
    if not provider.trusted:
        raise Refused(f"{provider.label} has no records in Root's history.", Code.FORBIDDEN)
    told = provider.sealer.unseal_for(desk.operator.address, "erasure", body.seal, Erasure)
    if any(owner_of(record) != provider.id for record in told.records):
        raise Refused(f"{provider.label} may erase only its own records.", Code.FORBIDDEN)

    def store() -> None:
        with database.write(told.workspace) as session:
            what = told.model_dump(include={"workspace", "records", "names"})
            session.add(DueErasure(id=secrets.token_hex(8), told_at=time.time(), **what))

    await asyncio.to_thread(store)
    return provider.sealer.seal("forgotten", told.model_copy(update={"records": [], "names": []}))


async def _carry_out(hub: Hub) -> None:
    def waiting() -> Sequence[DueErasure]:
        with hub.database.read() as session:
            return session.exec(
                select(DueErasure).where(DueErasure.told_at < time.time() - POLL_SECONDS)
            ).all()

    for due in await asyncio.to_thread(waiting):
        ids = await asyncio.to_thread(advance, hub.database, due)
        for start in range(0, len(ids), _IDS_A_NOTICE):
            await hub.cluster.publish("rewritten", " ".join(ids[start : start + _IDS_A_NOTICE]))


def install(hub: Hub) -> None:
    async def rewritten(ids: str) -> None:
        run_ids = ids.split()
        for desk in hub.desks.held.values():
            desk.drop_copies(run_ids)

    hub.cluster.subscribe("rewritten", rewritten)
    hub.lifespans.append(partial(repeating, partial(_carry_out, hub), POLL_SECONDS))
