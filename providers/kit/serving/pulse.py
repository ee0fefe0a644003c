"""A count of each workspace's changes, from which open windows learn that they are out of date."""

from collections.abc import Collection

from sqlalchemy import BigInteger, text
from sqlmodel import Field, Session, SQLModel, col, select

_RAISE = text(
    "INSERT INTO pulse (workspace, beat) VALUES (:workspace, 1) "
    "ON CONFLICT (workspace) DO UPDATE SET beat = pulse.beat + 1"
)
_READ = text("SELECT beat FROM pulse WHERE workspace = :workspace")


class Pulse(SQLModel, table=True):
    workspace: str = Field(primary_key=True)
    beat: int = Field(sa_type=BigInteger)


def raise_beat(session: Session, workspace: str) -> None:
    session.connection().execute(_RAISE, {"workspace": workspace})


def beat(session: Session, workspace: str) -> int:
    return session.connection().scalar(_READ, {"workspace": workspace}) or 0


def beats(session: Session, workspaces: Collection[str]) -> dict[str, int]:
    watched = select(Pulse.workspace, Pulse.beat).where(col(Pulse.workspace).in_(workspaces))
    return dict(session.exec(watched).all())
