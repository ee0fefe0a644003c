"""Proof that the person is there, and agrees to exactly one change: their password, or a passkey."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup
from pydantic import BaseModel, Field

from root_host.accounts import challenges, passkeys, passwords, sign_ins
from root_host.accounts.operators import Operator
from root_host.hub import Hub
from shared_domain.codes import Code, Refused
from shared_domain.outcomes import Assurance


@dataclass(frozen=True)
class Change:
    title: str
    lines: Sequence[tuple[str, str]] = ()
    # JSON that the proof covers too, though it is not shown.
    bound: Any = None
    verb: str = "Approve"
    asker: str = "Root"
    password_only: bool = False


class Proof(BaseModel):
    challenge: str = ""
    password: str = Field("", repr=False)
    passkey: str = ""


def _about(operator: Operator, change: Change) -> list[Any]:
    return [operator.id, operator.sign_in, change.title, change.lines, change.bound, change.password_only]


def challenge_for(hub: Hub, operator: Operator, change: Change) -> str:
    return challenges.issue(hub, *_about(operator, change))


def fields(hub: Hub, operator: Operator, change: Change, challenge: str = "") -> Markup:
    """The part of a form that gives a `Proof`."""
    challenge = challenge or challenge_for(hub, operator, change)
    own = () if change.password_only else passkeys.of(hub, operator.id)
    options = passkeys.request_options(hub, challenge, own) if own else None
    return Markup(hub.render("accounts/proof.html", operator=operator, challenge=challenge, options=options))


def check(hub: Hub, operator: Operator, proof: Proof, change: Change) -> Assurance:
    """A wrong password leaves the challenge open; a right answer uses it up."""
    nonce = challenges.read(hub, proof.challenge, *_about(operator, change))
    # A socket's idea of the person can be a few seconds old.
    present = sign_ins.current(hub, [operator.sign_in]).get(operator.sign_in)
    if not present or present.role != operator.role:
        raise Refused("Your access has changed. Reload the page.", Code.AUTH_REQUIRED)
    by_passkey = proof.passkey and not change.password_only
    if by_passkey:
        if passkeys.holder(hub, proof.challenge, proof.passkey) != operator.id:
            raise Refused("That passkey is someone else's.", Code.FORBIDDEN)
    elif not passwords.verified(hub.database, operator.email, proof.password, "approve"):
        raise Refused("That password is wrong.", Code.FORBIDDEN)
    challenges.spend(hub, nonce)
    return "passkey" if by_passkey else "password"
