"""What frames need of Root when no agent is involved: signing in, and records from other apps."""

import asyncio
import secrets

from pydantic import BaseModel

from root_host.desk.desk import Desk
from root_host.desk.handlers import InWindow, handler
from root_host.registry import Registered
from shared_domain.claims import Launch, Parcel
from shared_domain.codes import Code, Refused
from shared_domain.schemas import Json
from workflow.plan import owner_of
from workflow.validation import parameters

# Long enough for a person to have a window load; a delivery is only a copy of a record.
DELIVERY_SECONDS = 120


class Handover(InWindow):
    owner: str
    parcel: str


class Wanted(BaseModel):
    entity: str


def _trusted(desk: Desk, provider: str) -> Registered:
    registered = desk.window(provider).provider
    if not registered.trusted:
        raise Refused(f"{registered.label} may not exchange records with other apps.", Code.FORBIDDEN)
    return registered


@handler
async def launch(desk: Desk, body: InWindow) -> str:
    provider, operator = desk.window(body.provider).provider, desk.operator
    if not provider.keys:
        raise Refused(f"{provider.label} is not signed in through Root.", Code.FORBIDDEN)
    claims = Launch(
        workspace=operator.workspace,
        operator=operator.id,
        nonce=secrets.token_hex(12),
        sign_in=desk.connected().sign_in[:16],
        name=operator.name,
        role=operator.role,
        locale=operator.locale,
        time_zone=operator.time_zone,
        currency=operator.currency,
    )
    return provider.sealer.seal("launch", claims)


@handler
async def may_exchange(desk: Desk, body: InWindow) -> None:
    _trusted(desk, body.provider)


@handler
async def deliver(desk: Desk, body: Handover) -> str:
    """Check that records came from their owner, and seal them for the receiver."""
    owner, receiver = _trusted(desk, body.owner), _trusted(desk, body.provider)
    parcel = owner.sealer.unseal_for(desk.operator.address, "parcel", body.parcel, Parcel)
    if any(record.provider != owner.id or owner_of(record.entity) != owner.id for record in parcel.records):
        raise Refused(f"{owner.label} sent a record that is not its own.", Code.INVALID_OUTPUT)
    return receiver.sealer.seal("delivery", parcel, DELIVERY_SECONDS)


@handler
async def uses(desk: Desk, body: Wanted) -> Json:
    """The forms and searches of other apps that accept this type of record."""
    windows = [
        each for id_, each in desk.windows.items() if each.provider.trusted and id_ != owner_of(body.entity)
    ]
    failures = await asyncio.gather(*map(desk.discover, windows), return_exceptions=True)
    found = []
    for window in windows:
        for contract in window.allowed.values():
            try:
                parameters(contract)
            except Refused:
                continue
            fields = [name for name, type_ in contract.shape.takes.items() if type_ == body.entity]
            if fields and contract.shape.kind in ("write", "search"):
                use = {"tool": contract.name, "title": contract.title or contract.name, "field": fields[0]}
                found.append({"provider": window.provider.id, **use})
    missing = [window.provider.label for window, failure in zip(windows, failures, strict=True) if failure]
    return {"uses": found, "missing": missing}
