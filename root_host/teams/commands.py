"""The commands for workspaces and passwords. Each imports its code only when it runs."""

from typing import Annotated

import typer

from root_host.launcher.commands import DataDir, roots_database


def create_workspace(
    name: Annotated[str, typer.Argument(help="The workspace's name.")],
    admin: Annotated[str, typer.Option(metavar="EMAIL", help="Who will be its first admin.")],
    time_zone: str = "UTC",
    currency: str = "USD",
    data_dir: DataDir = None,
) -> None:
    """Add an empty workspace, and print the one-time link with which its first admin joins."""
    from root_host.accounts.forms import WorkspaceForm, canonical_email
    from root_host.accounts.operators import by_email
    from root_host.accounts.tables import Workspace
    from root_host.teams import invitations
    from shared_domain.hosting.settings import BadSettings

    with roots_database(data_dir) as (settings, database), database.write("accounts") as session:
        workspace = Workspace(**WorkspaceForm(workspace=name, time_zone=time_zone, currency=currency).columns)
        if not (email := canonical_email(admin)):
            raise BadSettings("--admin takes an address such as name@example.com.")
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

    with roots_database(data_dir) as (settings, database), database.read() as session:
        if not (account := by_email(session, email)):
            raise BadSettings(f"No account has the email {email}.")
        typer.echo(credentials.reset_link(settings.origin, Sealer(ROOT, settings.keys), account))
