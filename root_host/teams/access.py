"""Everything that gives access in a person's name, as one list."""

from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta

from pydantic import BaseModel
from sqlmodel import Session, select

from root_host.accounts import sign_ins
from root_host.accounts.operators import Operator
from root_host.accounts.tables import SignIn, now
from root_host.agents import tokens
from root_host.agents.tables import AgentToken
from root_host.grants.tables import Grant
from root_host.teams import invitations
from root_host.teams.tables import Invitation, Lock
from shared_domain.codes import Code, Refused
from shared_domain.contracts import digest
from shared_domain.roles import allows

STALE_AFTER = timedelta(days=7)

Row = SignIn | AgentToken | Grant | Invitation


class Kind(BaseModel):
    table: type[Row]
    heading: str
    icon: str
    before: str
    after: str
    consequence: str


KINDS = {
    "sign-in": Kind(
        table=SignIn,
        heading="Sign-ins",
        icon="monitor",
        before="Signed in",
        after="Signed out",
        consequence="That browser must sign in again.",
    ),
    "token": Kind(
        table=AgentToken,
        heading="Agent tokens",
        icon="bot",
        before="Active",
        after="Revoked",
        consequence="That agent can no longer reach Root.",
    ),
    "grant": Kind(
        table=Grant,
        heading="Grants",
        icon="plug",
        before="Granted",
        after="Revoked",
        consequence="Agents can no longer call that tool.",
    ),
    "invitation": Kind(
        table=Invitation,
        heading="Invitations",
        icon="mail",
        before="Open",
        after="Withdrawn",
        consequence="Its link stops working.",
    ),
}


class Entry(BaseModel):
    # Agents see it, so it is not the row's id, which may be the hash of a secret.
    key: str
    kind: str
    label: str
    created_at: datetime
    used_at: datetime | None
    # "current" or "locked".
    protected: str | None
    # Of the whole row, so that any change to it shows.
    state: str

    @property
    def stale(self) -> bool:
        return not self.protected and (self.used_at or self.created_at) < now() - STALE_AFTER


def _expired(row: Row) -> bool:
    ends = row.created_at + sign_ins.LIFETIME if isinstance(row, SignIn) else row.expires_at
    return ends is not None and ends <= now()


def _rows(session: Session, operator: Operator) -> Iterator[tuple[str, Row, str, datetime | None]]:
    for sign_in in session.exec(select(SignIn).where(SignIn.account == operator.id)):
        yield "sign-in", sign_in, sign_in.browser, sign_in.used_at
    for token in tokens.of(session, operator.id):
        yield "token", token, token.name, token.used_at
    for grant in session.exec(select(Grant).where(Grant.account == operator.id)):
        yield "grant", grant, grant.label, grant.used_at
    if allows(operator.role, "administer"):
        for invitation in invitations.of(session, operator.workspace):
            yield "invitation", invitation, f"{invitation.email} as {invitation.role}", None


def of(session: Session, operator: Operator) -> dict[str, tuple[Entry, Row]]:
    """By key, the longest unused first."""
    locked = set(session.exec(select(Lock.key).where(Lock.workspace == operator.workspace)))
    found = []
    for kind, row, label, used_at in _rows(session, operator):
        key = f"{kind}-{digest([kind, row.id])[:12]}"
        entry = Entry(
            key=key,
            kind=kind,
            label=label,
            created_at=row.created_at,
            used_at=used_at,
            protected="current" if row.id == operator.sign_in else "locked" if key in locked else None,
            state=digest(row.model_dump_json()),
        )
        if not _expired(row):
            found.append((entry, row))
    found.sort(key=lambda pair: pair[0].used_at or pair[0].created_at)
    return {entry.key: (entry, row) for entry, row in found}


def entries(session: Session, operator: Operator) -> list[Entry]:
    return [entry for entry, _ in of(session, operator).values()]


def set_lock(session: Session, operator: Operator, key: str, locked: bool) -> None:
    if key not in of(session, operator):
        raise Refused("That entry no longer exists.", Code.NOT_FOUND)
    lock = session.get(Lock, key)
    if locked and not lock:
        session.add(Lock(key=key, workspace=operator.workspace))
    elif lock and not locked:
        session.delete(lock)


def obstacle(session: Session, operator: Operator, origins: Mapping[str, str], row: Row) -> str | None:
    """Why a deleted row cannot be put back."""
    if _expired(row):
        return "it has expired since"
    if session.get(type(row), row.id):
        return "it has been given anew"
    if isinstance(row, Grant) and origins.get(row.provider) != row.origin:
        return "its site is no longer on your desktop"
    if isinstance(row, Invitation):
        invited = [each.email for each in invitations.of(session, row.workspace)]
        if not allows(operator.role, "administer"):
            return "only an admin may invite"
        if row.email in invited or invitations.is_member(session, row.workspace, row.email):
            return "that person has joined, or been invited again"
    return None
