"""Reads and writes of one person's sites, grants and calls. Each function is one transaction."""

import re
from collections.abc import Sequence
from datetime import timedelta
from itertools import count
from typing import Any

from anyascii import anyascii
from sqlmodel import Session, col, delete, select, update

from root_host.accounts.operators import Operator
from root_host.accounts.tables import now
from root_host.grants.tables import Grant, GrantedCall, Site
from shared_domain.codes import Code, Refused
from shared_domain.contracts import digest
from shared_domain.hosting.database import Database

MAX_SITES = 20
REPLIES_KEPT = timedelta(days=7)


def add_site(database: Database, operator: Operator, label: str, origin: str, path: str) -> Site:
    with database.write(operator.id) as session:
        taken = set(session.exec(select(Site.id).where(Site.account == operator.id)))
        if len(taken) >= MAX_SITES:
            raise Refused(f"The limit is {MAX_SITES} sites. Remove one first.", Code.LIMIT_EXCEEDED)
        # No other provider's id can hold a hyphen.
        stem = "site-" + "-".join(re.findall("[a-z0-9]+", anyascii(label).lower()))[:28]
        ids = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        id_ = next(each for each in ids if each not in taken)
        site = Site(
            account=operator.id, id=id_, workspace=operator.workspace, label=label, origin=origin, path=path
        )
        session.add(site)
    return site


def remove_site(database: Database, account: str, id_: str) -> None:
    with database.write(account) as session:
        if not (site := session.get(Site, (account, id_))):
            raise Refused("Only a site that you added can be removed.", Code.NOT_FOUND)
        session.delete(site)
        session.exec(delete(Grant).where(col(Grant.account) == account, col(Grant.provider) == id_))


def forget(session: Session, account: str) -> None:
    """For a member who is being removed."""
    for table in (Site, Grant, GrantedCall):
        session.exec(delete(table).where(col(table.account) == account))


def grant_id(account: str, provider: str, tool: str) -> str:
    return digest([account, provider, tool])


def grant_of(database: Database, account: str, provider: str, tool: str) -> Grant | None:
    with database.read() as session:
        return session.get(Grant, grant_id(account, provider, tool))


def grants_of(database: Database, account: str) -> Sequence[Grant]:
    """The expired ones too."""
    with database.read() as session:
        return session.exec(select(Grant).where(Grant.account == account).order_by(col(Grant.tool))).all()


def put_grants(database: Database, account: str, grants: Sequence[Grant]) -> None:
    with database.write(account) as session:
        for grant in grants:
            session.merge(grant)


def revoke(database: Database, account: str, provider: str, tool: str | None) -> None:
    """With no tool, all of that provider's."""
    theirs = delete(Grant).where(col(Grant.account) == account, col(Grant.provider) == provider)
    with database.write(account) as session:
        session.exec(theirs if tool is None else theirs.where(col(Grant.tool) == tool))


def add_call(database: Database, call: GrantedCall, grant: Grant) -> None:
    with database.write(call.account) as session:
        session.exec(update(Grant).where(col(Grant.id) == grant.id).values(used_at=now()))
        # A call that is sent again after a crash may find its row, and must not reset it.
        if not session.get(GrantedCall, call.id):
            session.add(call)


def prune_calls(database: Database) -> None:
    with database.write("granted calls") as session:
        session.exec(delete(GrantedCall).where(col(GrantedCall.created_at) < now() - REPLIES_KEPT))


def call_of(database: Database, id_: str) -> GrantedCall | None:
    with database.read() as session:
        return session.get(GrantedCall, id_)


def move(database: Database, account: str, id_: str, before: str, after: str, **values: Any) -> bool:
    """Compare and set a call's state. Of all who race to send or to end it, one wins."""
    found = update(GrantedCall).where(
        col(GrantedCall.id) == id_, col(GrantedCall.account) == account, col(GrantedCall.state) == before
    )
    with database.write(account) as session:
        return bool(session.exec(found.values(state=after, **values)).rowcount)
