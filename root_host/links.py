"""The link that `rootdesk up` prints."""

from pydantic import BaseModel
from sqlalchemy import inspect
from sqlmodel import Session, select

from root_host.accounts.tables import Account
from shared_domain.hosting.database import opened
from shared_domain.hosting.settings import ROOT, Common, Hosted
from shared_domain.manifest import DEMO_WORKSPACE
from shared_domain.seals import Sealer

LINK_SECONDS = 7 * 24 * 3600


class Blank(BaseModel):
    """A link's seal says nothing beyond its purpose."""


def has_owner(session: Session) -> bool:
    return (
        session.exec(select(Account).where(Account.workspace != DEMO_WORKSPACE).limit(1)).first() is not None
    )


def sign_in_link() -> str:
    common, settings = Common.read(), Hosted.read(ROOT)
    sealer = Sealer(ROOT, settings.keys)
    if common.demo:
        return f"{settings.origin}/demo?token={sealer.seal('demo link', Blank(), LINK_SECONDS)}"
    with opened(settings.database_url) as database, database.read() as session:
        owned = inspect(session.connection()).has_table("account") and has_owner(session)
    if owned:
        return f"{settings.origin}/sign-in"
    return f"{settings.origin}/set-up?token={sealer.seal('set-up link', Blank(), LINK_SECONDS)}"
