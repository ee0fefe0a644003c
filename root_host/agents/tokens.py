"""Making, checking and revoking agent tokens. Each function uses the database, so call it in a thread."""

import secrets
from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta
from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints, ValidationError
from sqlalchemy import bindparam
from sqlalchemy.exc import DBAPIError
from sqlmodel import Session, col, delete, select, update

from root_host.accounts.operators import Operator, operator_of
from root_host.accounts.sign_ins import fingerprint
from root_host.accounts.tables import Account, Workspace, now
from root_host.agents.tables import AgentToken
from shared_domain.codes import Code, Refused, explain
from shared_domain.hosting.database import Database
from shared_domain.manifest import DEMO_WORKSPACE

DEFAULT_DAYS, MAX_DAYS = 90, 365
MAX_TOKENS = 100
# What a token may do beyond running plans, each as its checkbox words it.
EXTRAS = {"review_access": "May propose removing my stale access"}

_NOTED_EVERY = timedelta(minutes=10)
_HOLDER = select(AgentToken, Account, Workspace).where(
    AgentToken.secret_hash == bindparam("hash"),
    AgentToken.account == Account.id,
    Account.workspace == Workspace.id,
)


class Terms(BaseModel):
    """What the operator chooses for a token."""

    # It is shown in receipts and lists, so it holds no control characters.
    name: Annotated[
        str, StringConstraints(strip_whitespace=True, min_length=1, max_length=60, pattern=r"^\P{C}*$")
    ]
    providers: list[str] | None = Field(None, min_length=1)
    read_only: bool = False
    extras: list[str] = []
    days: int = Field(DEFAULT_DAYS, ge=1, le=MAX_DAYS)

    def check(self, known: Collection[str]) -> None:
        for chosen, offered in ((self.providers or (), known), (self.extras, EXTRAS)):
            if unknown := [each for each in chosen if each not in offered]:
                raise Refused(f"{unknown[0][:60]} is not one of {', '.join(offered)}.", Code.INVALID_INPUT)


class Choices(BaseModel):
    """The fields of `agents/terms.html`."""

    name: str = ""
    providers: list[str] = []
    access: Literal["read", "write"] = "write"
    extras: list[str] = []
    days: int = DEFAULT_DAYS

    def terms(self, known: Collection[str]) -> Terms:
        if not self.providers:
            raise Refused("Choose at least one app.", Code.INVALID_INPUT)
        try:
            terms = Terms(read_only=self.access == "read", **self.model_dump(exclude={"access"}))
        except ValidationError as error:
            raise Refused(explain(error), Code.INVALID_INPUT) from None
        terms.check(known)
        return terms


def new_secret() -> str:
    # The prefix lets a secret scanner recognise one.
    return f"rootdesk_{secrets.token_urlsafe(32)}"


def of(session: Session, account: str) -> list[AgentToken]:
    """Those that have not expired, newest first."""
    query = select(AgentToken).where(AgentToken.account == account, AgentToken.expires_at > now())
    return list(session.exec(query.order_by(col(AgentToken.created_at).desc())))


def add(session: Session, account: str, terms: Terms) -> tuple[AgentToken, str]:
    """The new token, and its secret, which is stored nowhere."""
    session.exec(delete(AgentToken).where(col(AgentToken.expires_at) <= now()))
    if len(of(session, account)) >= MAX_TOKENS:
        raise Refused(f"The limit is {MAX_TOKENS} tokens a person. Revoke one first.", Code.LIMIT_EXCEEDED)
    secret = new_secret()
    token = AgentToken(
        account=account,
        secret_hash=fingerprint(secret),
        expires_at=now() + timedelta(days=terms.days),
        **terms.model_dump(exclude={"days"}),
    )
    session.add(token)
    return token, secret


def create(database: Database, account: str, terms: Terms) -> str:
    with database.write("tokens") as session:
        return add(session, account, terms)[1]


def revoke(database: Database, account: str, token_id: str) -> None:
    with database.write("tokens") as session:
        token = session.get(AgentToken, token_id)
        if not token or token.account != account:
            raise Refused("There is no such token.", Code.NOT_FOUND)
        session.delete(token)


def holder(database: Database, secret: str, demo: bool) -> tuple[AgentToken, Operator] | None:
    """The token with this secret, if it holds, and its operator with their role as it is now."""
    with database.read() as session:
        found = session.exec(_HOLDER, params={"hash": fingerprint(secret)}).first()
    if not found:
        return None
    token, account, workspace = found
    ends = min(token.expires_at, token.secret_expires_at or token.expires_at)
    if ends <= now() or (workspace.id == DEMO_WORKSPACE and not demo):
        return None
    if not token.used_at or token.used_at < now() - _NOTED_EVERY:
        # An agent must still be able to read its runs when the disk is full.
        with suppress(DBAPIError), database.write("tokens") as session:
            session.exec(update(AgentToken).where(col(AgentToken.id) == token.id).values(used_at=now()))
    return token, operator_of(account, workspace)
