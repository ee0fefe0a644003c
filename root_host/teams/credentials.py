"""Changing and resetting a password, and ending what the old one gave."""

from pydantic import BaseModel
from sqlmodel import Session, col, delete, update

from root_host.accounts import one_time, passwords
from root_host.accounts.forms import NewPassword
from root_host.accounts.operators import Operator
from root_host.accounts.sign_ins import fingerprint
from root_host.accounts.tables import Account, Identity, Passkey, SignIn
from root_host.agents.tables import AgentToken
from root_host.hub import Hub
from root_host.teams.tables import Invitation, Review
from shared_domain.codes import Code, Refused
from shared_domain.seals import Sealer

RESET_HOURS = 24


class Reset(BaseModel):
    account: str
    # Of the password's hash, so that the link dies once the password changes.
    replaces: str


def _end_sign_ins(session: Session, account: str, but: str = "") -> None:
    session.exec(delete(SignIn).where(col(SignIn.account) == account, col(SignIn.id) != but))
    # Or undoing a review would bring some back.
    session.exec(update(Review).where(col(Review.account) == account).values(removed={}))


def end_all(session: Session, account: str) -> None:
    """Every way in but the password."""
    _end_sign_ins(session, account)
    for table in (Passkey, Identity, AgentToken, Invitation):
        session.exec(delete(table).filter_by(account=account))


def change_password(hub: Hub, operator: Operator, password: str) -> None:
    password_hash = passwords.hashed(password)
    with hub.database.write("accounts") as session:
        session.get_one(Account, operator.id).password_hash = password_hash
        _end_sign_ins(session, operator.id, but=operator.sign_in)


def reset_link(origin: str, sealer: Sealer, account: Account) -> str:
    claims = Reset(account=account.id, replaces=fingerprint(account.password_hash))
    return f"{origin}/reset?token={sealer.seal('reset link', claims, RESET_HOURS * 3600)}"


def _find(hub: Hub, session: Session, token: str) -> Account:
    reset = hub.sealer.unseal("reset link", token, Reset)
    account = session.get(Account, reset.account)
    if not account or fingerprint(account.password_hash) != reset.replaces:
        raise Refused("The password has changed since this link was made.", Code.FORBIDDEN)
    return account


def _use(session: Session, account: Account, _form: NewPassword) -> Account:
    end_all(session, account.id)
    return account


route = one_time.route("/reset", "teams/reset.html", NewPassword, _find, _use)
