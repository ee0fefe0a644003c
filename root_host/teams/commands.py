"""The commands for workspaces and passwords. Each imports its code only when it runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from root_host.launcher.commands import DataDir, installation

if TYPE_CHECKING:
    from sqlmodel import Session

    from shared_domain.hosting.settings import Hosted


@contextmanager
def _accounts(data_dir: Path | None) -> Iterator[tuple["Hosted", "Session"]]:
    from pydantic import ValidationError

    from shared_domain.codes import explain
    from shared_domain.hosting.database import Database, reaching
    from shared_domain.hosting.settings import ROOT, BadSettings, Hosted

    with installation(data_dir), reaching():
        settings = Hosted.read(ROOT)
        database = Database(settings.database_url)
        try:
            with database.write("accounts") as session:
                yield settings, session
        except ValidationError as error:
            raise BadSettings(explain(error)) from None
        finally:
            database.engine.dispose()


def create_workspace(
    name: Annotated[str, typer.Argument(help="The workspace's name.")],
    admin: Annotated[str, typer.Option(metavar="EMAIL", help="Who will be its first admin.")],
    time_zone: str = "UTC",
    currency: str = "USD",
    data_dir: DataDir = None,
) -> None:
    """Add an empty workspace, and print the one-time link with which its first admin joins."""
    from pydantic import TypeAdapter

    from root_host.accounts.forms import Email, WorkspaceForm
    from root_host.accounts.operators import by_email
    from root_host.accounts.tables import Workspace
    from root_host.teams import invitations
    from shared_domain.hosting.settings import BadSettings

    with _accounts(data_dir) as (settings, session):
        workspace = Workspace(**WorkspaceForm(workspace=name, time_zone=time_zone, currency=currency).columns)
        email = TypeAdapter(Email).validate_python(admin)
        if by_email(session, email):
            raise BadSettings(f"{email} already has an account, and an address belongs to one workspace.")
        session.add(workspace)
        link = invitations.add(session, settings.origin, workspace.id, email, "admin")
    typer.echo(link)


def reset_password(
    email: Annotated[str, typer.Argument(help="The account's email.")], data_dir: DataDir = None
) -> None:
    """Print a one-time link with which a person chooses a new password."""
    from root_host.accounts.operators import by_email
    from root_host.teams import credentials
    from shared_domain.hosting.settings import ROOT, BadSettings
    from shared_domain.seals import Sealer

    with _accounts(data_dir) as (settings, session):
        if not (account := by_email(session, email)):
            raise BadSettings(f"No account has the email {email}.")
        typer.echo(credentials.reset_link(settings.origin, Sealer(ROOT, settings.keys), account))
