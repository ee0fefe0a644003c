"""Everything that Root and a provider say to each other under seal, apart from outcomes."""

from pydantic import BaseModel

from shared_domain.outcomes import Assurance
from shared_domain.schemas import Json
from shared_domain.snapshots import Snapshot

TICKET_SECONDS = 30
# With the clock skew that seals allow, a sign-in to a provider lapses within two minutes.
VISIT_SECONDS = 90


class Addressed(BaseModel):
    workspace: str
    operator: str


class Launch(Addressed):
    """Signs the operator in to a provider, once."""

    nonce: str
    sign_in: str
    name: str
    role: str
    locale: str
    time_zone: str
    currency: str


class Ticket(Addressed):
    # As it is now, which may be less than when the window signed in.
    role: str
    agent: str
    key: str
    tool: str
    fingerprint: str
    arguments: Json
    patience: float


class Selection(Addressed):
    """Which record the person has open."""

    entity: str
    id: str
    label: str


class Parcel(Addressed):
    """Records that the person moves by hand: sealed by their owner, then by Root for the receiver."""

    records: list[Snapshot]


class Challenge(Addressed):
    """A Save that needs more than a click, as Root's dialog shows it."""

    key: str
    digest: str
    title: str
    lines: list[tuple[str, str]]


class Approval(Addressed):
    role: str
    key: str
    digest: str
    assurance: Assurance
