"""What a provider's code is given to read with."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from sqlalchemy import bindparam
from sqlalchemy.exc import OperationalError
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from providers.kit.approvals.referrals import Request
from providers.kit.declaring.rows import Row, revived
from providers.kit.serving import pulse
from providers.kit.transfer.tables import is_finishing
from shared_domain.claims import Launch
from shared_domain.codes import Code, Refused
from shared_domain.hosting.database import Database
from shared_domain.hosting.formats import Formats

if TYPE_CHECKING:
    from providers.kit.declaring.provider import Provider
    from providers.kit.operating.operations import Operation

R = TypeVar("R", bound=Row)


def row_id(text: object) -> int:
    """An id from outside, or 0, which no row has."""
    digits = str(text).removeprefix("-")
    return int(str(text)) if digits.isascii() and digits.isdigit() and len(digits) < 10 else 0


@cache
def _by_id(model: type[Row]) -> SelectOfScalar[Any]:
    """Built once, like the other statements of every request: building costs more than running."""
    wanted = col(model.id).in_(bindparam("ids", expanding=True))
    return select(model).where(model.workspace == bindparam("workspace"), wanted).order_by(col(model.id))


@dataclass
class Context:
    """One request by one person. Every query made through it stays inside their workspace."""

    app: "Provider"
    database: Database
    session: Session
    person: Launch
    # The operation whose change is being worked out.
    proposing: "Operation | None" = None

    @cached_property
    def now(self) -> datetime:
        return self.database.now(self.session)

    def lock(self) -> None:
        """Wait for the workspace's other writers. The kit does this before it runs a write."""
        while True:
            try:
                self.database.lock(self.session, self.person.workspace)
                break
            except OperationalError:
                # Showing a large import's records is one statement, which can outlast the time-out.
                self.session.rollback()
                if not self.database.is_sqlite or not is_finishing(self.session):
                    raise
        self.__dict__.pop("now", None)

    def announce(self) -> None:
        """Have open windows redraw once this transaction commits."""
        pulse.raise_beat(self.session, self.person.workspace)

    @property
    def requester(self) -> str:
        """The name of who asked for the write. `person` is whoever saves it, who may be an approver."""
        return self.proposing.operator_name if self.proposing else self.person.name

    @cached_property
    def formats(self) -> Formats:
        return Formats(self.person.locale, self.person.time_zone)

    @property
    def today(self) -> date:
        """In the workspace's time zone."""
        return self.now.astimezone(self.formats.zone).date()

    def query(self, model: type[R], *where: Any) -> SelectOfScalar[R]:
        return select(model).where(model.workspace == self.person.workspace, *where)

    def all(self, model: type[R], *where: Any) -> list[R]:
        """Oldest first."""
        return list(self.session.exec(self.query(model, *where).order_by(col(model.id))))

    def first(self, model: type[R], *where: Any) -> R | None:
        return self.session.exec(self.query(model, *where).limit(1)).first()

    def by_id(self, model: type[R], ids: Iterable[object]) -> list[R]:
        """Those that still exist, oldest first."""
        wanted = {"workspace": self.person.workspace, "ids": [row_id(each) for each in ids]}
        return list(self.session.exec(_by_id(model), params=wanted))

    def pending(self, model: type[R]) -> list[R]:
        """The unsaved rows that other requests would add, if approved."""
        own = self.proposing.key if self.proposing else ""
        others = self.all(
            Request, Request.status == "Pending", Request.expires_at > self.now, Request.key != own
        )
        added = [each for request in others for each in request.creates]
        return [
            model(**revived(model, each["values"])) for each in added if each["table"] == model.__tablename__
        ]

    def get(self, model: type[R], id_: object) -> R:
        loaded = self.session.identity_key(model, row_id(id_)) in self.session.identity_map
        row = self.session.get(model, row_id(id_)) if loaded else next(iter(self.by_id(model, [id_])), None)
        if row is None or row.workspace != self.person.workspace:
            raise Refused(f"That {model.__name__.lower()} no longer exists.", Code.NOT_FOUND)
        return row
