"""Challenges that can be answered once. They are sealed, so showing one stores nothing."""

import secrets
from datetime import timedelta

from pydantic import BaseModel
from sqlmodel import col, delete

from root_host.accounts.tables import Spent, now
from root_host.hub import Hub
from shared_domain.codes import Code, Refused
from shared_domain.contracts import digest
from shared_domain.seals import BadSeal

SECONDS = 15 * 60


class _Challenge(BaseModel):
    nonce: str
    about: str


def issue(hub: Hub, *about: object) -> str:
    claims = _Challenge(nonce=secrets.token_urlsafe(24), about=digest(about))
    return hub.sealer.seal("challenge", claims, SECONDS)


def read(hub: Hub, challenge: str, *about: object) -> str:
    """Its nonce, if it was issued about exactly this."""
    try:
        claims = hub.sealer.unseal("challenge", challenge, _Challenge)
    except BadSeal:
        raise Refused("This form was open for too long. Start again.", Code.STALE_PAGE_STATE) from None
    if claims.about != digest(about):
        message = "Something has changed since this was shown, so nothing was done. Start again."
        raise Refused(message, Code.STALE_PAGE_STATE)
    return claims.nonce


def spend(hub: Hub, nonce: str) -> None:
    with hub.database.write("challenges") as session:
        session.exec(delete(Spent).where(col(Spent.at) < now() - timedelta(seconds=2 * SECONDS)))
        if session.get(Spent, nonce):
            raise Refused("That answer has been used. Start again.", Code.FORBIDDEN)
        session.add(Spent(id=nonce))
