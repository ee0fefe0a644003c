"""A signed-in person, as the rest of Root knows them."""

from dataclasses import dataclass

from sqlmodel import Session, select

from root_host.accounts.forms import canonical_email
from root_host.accounts.tables import Account, Workspace
from shared_domain.claims import Addressed


@dataclass(frozen=True)
class Operator:
    id: str
    workspace: str
    name: str
    email: str
    role: str
    time_zone: str
    currency: str
    locale: str = "en"
    # Empty when an agent's token speaks for them.
    sign_in: str = ""

    @property
    def address(self) -> Addressed:
        return Addressed(workspace=self.workspace, operator=self.id)


def by_email(session: Session, email: str) -> Account | None:
    return session.exec(select(Account).where(Account.email == canonical_email(email))).first()


def operator_of(account: Account, workspace: Workspace, locale: str = "en", sign_in: str = "") -> Operator:
    person = account.id, workspace.id, account.name, account.email, account.role
    return Operator(*person, workspace.time_zone, workspace.currency, locale, sign_in)
