"""A Save that needs more than a click. The proof is given on Root's origin, for exactly one change."""

import asyncio

from pydantic import Field

from root_host.accounts import passwords
from root_host.desk.desk import Desk
from root_host.desk.handlers import InWindow, handler
from shared_domain.claims import Approval, Challenge
from shared_domain.codes import Code, Refused


class Asked(InWindow):
    challenge: str


class Proof(Asked):
    password: str = Field(max_length=200)


def _challenge(desk: Desk, body: Asked) -> Challenge:
    sealer = desk.window(body.provider).provider.sealer
    return sealer.unseal_for(desk.operator.address, "challenge", body.challenge, Challenge)


@handler
async def approval_form(desk: Desk, body: Asked) -> str:
    provider = desk.window(body.provider).provider
    data = {"challenge": _challenge(desk, body), "provider": provider, "operator": desk.operator}
    return desk.hub.render("desktop/approval.html", **data)


@handler
async def approve(desk: Desk, body: Proof) -> str:
    challenge, operator = _challenge(desk, body), desk.operator
    if not await asyncio.to_thread(
        passwords.verified, desk.hub.database, operator.email, body.password, "approve"
    ):
        raise Refused("That password is wrong.", Code.FORBIDDEN)
    approval = Approval(
        workspace=operator.workspace,
        operator=operator.id,
        role=operator.role,
        key=challenge.key,
        digest=challenge.digest,
        assurance="password",
    )
    return desk.window(body.provider).provider.sealer.seal("approval", approval)
