"""The Account panel: a person's own password, passkeys and single sign-on."""

import asyncio

from pydantic import BaseModel, Field
from sqlmodel import Session, delete, select

from root_host.accounts import challenges, passkeys
from root_host.accounts.forms import Name, NewPassword
from root_host.accounts.proofs import Change
from root_host.accounts.tables import Identity, Passkey, SignIn, Workspace
from root_host.approvals import Proven, guarded, prove
from root_host.desk.desk import Desk
from root_host.desk.handlers import handler
from root_host.panels import Query, panel
from root_host.teams import credentials
from root_host.teams.sessions import read, write
from shared_domain.codes import Code, Refused
from shared_domain.schemas import Json

MAX_PASSKEYS = 20


@panel("Account", "circle-user", "teams/account.html", summary="Your password and passkeys")
async def account(desk: Desk, _query: Query) -> Json:
    operator = desk.operator

    def about(session: Session) -> Json:
        return {
            "workspace": session.get_one(Workspace, operator.workspace),
            "device": session.exec(select(SignIn.browser).where(SignIn.id == operator.sign_in)).first(),
            "identity": session.exec(select(Identity).where(Identity.account == operator.id)).first(),
        }

    own = await asyncio.to_thread(passkeys.of, desk.hub, operator.id)
    return {"passkeys": own, "typed": {}, "errors": {}, **await read(desk, about)}


class PasswordChange(NewPassword, Proven):
    pass


@guarded
async def change_password(desk: Desk, body: PasswordChange) -> Json:
    lines = [("After", "Your other browsers are signed out. Passkeys and agent tokens keep working.")]
    await prove(desk, body, Change("Confirm with your current password", lines, body.password, "Change"))
    await asyncio.to_thread(credentials.change_password, desk.hub, desk.operator, body.password)
    return {"notice": "Password changed."}


class NewPasskey(Proven):
    name: Name


class MadePasskey(BaseModel):
    name: Name
    challenge: str
    answer: str = Field(max_length=50_000)


def _enrolling(desk: Desk, name: str) -> tuple[str, ...]:
    return "enrol", desk.operator.id, desk.operator.sign_in, name


@guarded
async def begin_passkey(desk: Desk, body: NewPasskey) -> Json:
    """Only the password will do: software that drives the browser can bring an authenticator of its own."""
    hub, operator = desk.hub, desk.operator
    if len(await asyncio.to_thread(passkeys.of, hub, operator.id)) >= MAX_PASSKEYS:
        raise Refused(f"The limit is {MAX_PASSKEYS} passkeys. Remove one first.", Code.LIMIT_EXCEEDED)
    lines = [("Name", body.name), ("After", "It signs you in and approves changes, as your password does.")]
    await prove(desk, body, Change("Add a passkey", lines, verb="Continue", password_only=True))
    challenge = challenges.issue(hub, *_enrolling(desk, body.name))
    options = await asyncio.to_thread(passkeys.creation_options, hub, operator, challenge)
    return {"name": body.name, "challenge": challenge, "options": options}


@handler
async def add_passkey(desk: Desk, body: MadePasskey) -> None:
    nonce = challenges.read(desk.hub, body.challenge, *_enrolling(desk, body.name))
    await asyncio.to_thread(challenges.spend, desk.hub, nonce)
    await asyncio.to_thread(
        passkeys.enrol, desk.hub, desk.operator.id, body.name, body.challenge, body.answer
    )


class OwnPasskey(Proven):
    id: str


@guarded
async def remove_passkey(desk: Desk, body: OwnPasskey) -> Json:
    own = {each.id: each for each in await asyncio.to_thread(passkeys.of, desk.hub, desk.operator.id)}
    if body.id not in own:
        raise Refused("You have no such passkey.", Code.NOT_FOUND)
    lines = [("Name", own[body.id].name), ("After", "It no longer signs you in or approves anything.")]
    await prove(desk, body, Change("Remove a passkey", lines, body.id, "Remove"))
    await write(desk, lambda session: session.exec(delete(Passkey).filter_by(id=body.id)))
    return {"notice": "Passkey removed."}


@guarded
async def unlink_identity(desk: Desk, body: Proven) -> Json:
    lines = [("After", "It no longer signs you in, until you link it again with your password.")]
    await prove(desk, body, Change("Unlink single sign-on", lines, verb="Unlink"))
    await write(desk, lambda session: session.exec(delete(Identity).filter_by(account=desk.operator.id)))
    return {"notice": "Unlinked."}
