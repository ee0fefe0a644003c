"""Signing the operator in to a provider with Root's launch token."""

from datetime import datetime, timedelta

from sqlalchemy import delete
from sqlmodel import Field, SQLModel, col

from providers.kit.declaring.context import Context
from shared_domain.codes import Code, Refused


class SpentLaunch(SQLModel, table=True):
    __tablename__ = "spent_launch"

    nonce: str = Field(primary_key=True)
    spent_at: datetime


def spend(context: Context) -> None:
    """A launch token works once."""
    context.lock()
    session = context.session
    if session.get(SpentLaunch, context.person.nonce):
        raise Refused("The launch token was already used.", Code.AUTH_REQUIRED)
    # Long after the tokens themselves have expired.
    session.exec(delete(SpentLaunch).where(col(SpentLaunch.spent_at) < context.now - timedelta(minutes=10)))
    session.add(SpentLaunch(nonce=context.person.nonce, spent_at=context.now))
