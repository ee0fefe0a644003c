"""`rootdesk token`. Each command imports its code when it runs, so that the others start quickly."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from root_host.launcher.commands import DataDir, roots_database

if TYPE_CHECKING:
    from shared_domain.hosting.database import Database

app = typer.Typer(help="Make, list and revoke the tokens with which agents reach /mcp.", no_args_is_help=True)

Email = Annotated[
    str | None,
    typer.Option(metavar="EMAIL", help="Whose tokens.", show_default="the only account, or the demo's"),
]


@contextmanager
def _account(data_dir: Path | None, email: str | None) -> Iterator[tuple["Database", str]]:
    from sqlmodel import select

    from root_host.accounts.demo import OPERATOR
    from root_host.accounts.forms import canonical_email
    from root_host.accounts.tables import Account
    from shared_domain.hosting.settings import BadSettings, Common
    from shared_domain.manifest import DEMO_WORKSPACE

    with roots_database(data_dir) as (_settings, database):
        demo = Common.read().demo
        query = select(Account.id) if demo else select(Account.id).where(Account.workspace != DEMO_WORKSPACE)
        if email:
            query = query.where(Account.email == canonical_email(email))
        elif demo:
            query = query.where(Account.id == OPERATOR)
        with database.read() as session:
            found = session.exec(query.limit(2)).all()
        if not found:
            raise BadSettings(f"No account has the email {email}." if email else "Create the owner first.")
        if len(found) > 1:
            raise BadSettings("There are several accounts. Name one with --operator EMAIL.")
        yield database, found[0]


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="The agent's name, as runs and receipts will show it.")],
    provider: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Limit it to this provider; repeat for more.")
    ] = None,
    read_only: Annotated[bool, typer.Option("--read-only", help="It may propose no writes.")] = False,
    review_access: Annotated[
        bool, typer.Option("--review-access", help="It may propose an access review.")
    ] = False,
    days: Annotated[
        int | None, typer.Option(help="How long it lasts, at most 365.", show_default="90")
    ] = None,
    operator: Email = None,
    data_dir: DataDir = None,
) -> None:
    """Print a new token, and nothing else."""
    from root_host.agents import tokens
    from root_host.registry import installed_providers

    with _account(data_dir, operator) as (database, account):
        terms = tokens.Terms(
            name=name,
            providers=provider or None,
            read_only=read_only,
            extras=["review_access"] * review_access,
            days=tokens.DEFAULT_DAYS if days is None else days,
        )
        terms.check(installed_providers(database))
        typer.echo(tokens.create(database, account, terms))


@app.command("list")
def list_(operator: Email = None, data_dir: DataDir = None) -> None:
    """Print each token's id, name, reach, expiry and last use."""
    from root_host.agents import tokens

    with _account(data_dir, operator) as (database, account), database.read() as session:
        for token in tokens.of(session, account):
            reach = ", ".join(token.providers or ["all providers"]) + " (read-only)" * token.read_only
            used = f"last used {token.used_at:%Y-%m-%d}" if token.used_at else "never used"
            typer.echo(f"{token.id}\t{token.name}\t{reach}\texpires {token.expires_at:%Y-%m-%d}\t{used}")


@app.command()
def revoke(
    token: Annotated[str, typer.Argument(help="Its id from `list`, or its name if no other has that name.")],
    operator: Email = None,
    data_dir: DataDir = None,
) -> None:
    """End a token at once."""
    from root_host.agents import tokens
    from shared_domain.codes import Refused

    with _account(data_dir, operator) as (database, account):
        with database.read() as session:
            named = [each.id for each in tokens.of(session, account) if each.name == token]
        if len(named) > 1:
            raise Refused(f"Several tokens have that name. Give an id: {', '.join(named)}.")
        tokens.revoke(database, account, named[0] if named else token)
