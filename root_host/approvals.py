"""Requests that need more than a click. The proof is given on Root's origin, for exactly one change."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Any, TypeVar

from pydantic import BaseModel

from root_host.accounts import proofs
from root_host.accounts.proofs import Change, Proof
from root_host.desk.desk import Desk
from root_host.desk.handlers import InWindow, handler
from shared_domain.claims import Approval, Challenge
from shared_domain.outcomes import Assurance
from shared_domain.schemas import Json


class Proven(BaseModel):
    proof: Proof | None = None


Body = TypeVar("Body", bound=Proven)


class _Unproven(Exception):
    def __init__(self, change: Change) -> None:
        self.change = change


def _dialog(desk: Desk, change: Change) -> Json:
    challenge = proofs.challenge_for(desk.hub, desk.operator, change)
    fields = proofs.fields(desk.hub, desk.operator, change, challenge)
    html = desk.hub.render("desktop/approval.html", change=change, proof=fields)
    return {"prove": html, "challenge": challenge}


def guarded(function: Callable[[Desk, Body], Awaitable[Any]]) -> Callable[[Desk, Body], Awaitable[Any]]:
    """A handler that calls `prove`. It runs twice: up to that call for the dialog, then with the proof."""

    @wraps(function)
    async def asking(desk: Desk, body: Body) -> Any:
        try:
            return await function(desk, body)
        except _Unproven as unproven:
            return await asyncio.to_thread(_dialog, desk, unproven.change)

    return handler(asking)


async def prove(desk: Desk, body: Proven, change: Change) -> Assurance:
    if body.proof is None:
        raise _Unproven(change)
    return await asyncio.to_thread(proofs.check, desk.hub, desk.operator, body.proof, change)


class Save(InWindow, Proven):
    challenge: str


@guarded
async def approve(desk: Desk, body: Save) -> str:
    """Answer a provider's challenge to a Save."""
    provider, operator = desk.window(body.provider).provider, desk.operator
    asked = provider.sealer.unseal_for(operator.address, "challenge", body.challenge, Challenge)
    change = Change(asked.title, asked.lines, [provider.id, asked.key, asked.digest], asker=provider.label)
    approval = Approval(
        workspace=operator.workspace,
        operator=operator.id,
        role=operator.role,
        key=asked.key,
        digest=asked.digest,
        assurance=await prove(desk, body, change),
    )
    return provider.sealer.seal("approval", approval)
