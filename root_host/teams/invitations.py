"""Single-use links with which a person joins a workspace."""

import secrets

from sqlmodel import Session, col, delete, or_, select

from root_host.accounts import one_time
from root_host.accounts.forms import Name, NewPassword
from root_host.accounts.sign_ins import fingerprint
from root_host.accounts.tables import Account, Workspace, now
from root_host.hub import Hub
from root_host.teams.tables import INVITATION_LIFETIME, Invitation
from shared_domain.codes import Code, Refused

MAX_OPEN = 200


def of(session: Session, workspace: str) -> list[Invitation]:
    query = select(Invitation).where(
        Invitation.workspace == workspace, Invitation.created_at > now() - INVITATION_LIFETIME
    )
    return list(session.exec(query.order_by(col(Invitation.email))))


def is_member(session: Session, workspace: str, email: str) -> bool:
    return bool(session.exec(select(Account).filter_by(workspace=workspace, email=email)).first())


def check(session: Session, workspace: str, email: str) -> None:
    if is_member(session, workspace, email):
        raise Refused(f"{email} is a member already.", Code.INVALID_INPUT)
    if len(of(session, workspace)) >= MAX_OPEN:
        raise Refused(f"The limit is {MAX_OPEN} open invitations. Withdraw one first.", Code.LIMIT_EXCEEDED)


def add(session: Session, origin: str, workspace: str, email: str, role: str, sender: str = "") -> str:
    """The link, which is stored nowhere. It replaces any earlier one for this address."""
    check(session, workspace, email)
    gone = or_(Invitation.email == email, Invitation.created_at <= now() - INVITATION_LIFETIME)
    session.exec(delete(Invitation).where(col(Invitation.workspace) == workspace, gone))
    token = secrets.token_urlsafe(32)
    session.add(
        Invitation(id=fingerprint(token), workspace=workspace, account=sender, email=email, role=role)
    )
    return f"{origin}/join?token={token}"


class Joining(NewPassword):
    name: Name


def _find(_hub: Hub, session: Session, token: str) -> tuple[Invitation, Workspace]:
    invitation = session.get(Invitation, fingerprint(token))
    if not invitation or invitation.expires_at <= now():
        message = "This invitation has been used or withdrawn, or it has expired. Ask an admin for a new one."
        raise Refused(message, Code.FORBIDDEN)
    return invitation, session.get_one(Workspace, invitation.workspace)


def _use(session: Session, found: tuple[Invitation, Workspace], form: Joining) -> Account:
    invitation, workspace = found
    session.delete(invitation)
    return one_time.new_account(session, workspace.id, form.name, invitation.email, invitation.role)


route = one_time.route("/join", "teams/join.html", Joining, _find, _use)
