"""`rootdesk new` and `rootdesk dev`. Each imports its code when it runs, so that the others start quickly."""

import shlex
from typing import Annotated

import typer

from root_host.launcher.commands import plain_errors

dev = typer.Typer(help="Run, test and revise the provider in the current folder.", no_args_is_help=True)


def new(
    name: Annotated[str, typer.Argument(help="The folder to write, and the provider's id.")],
    entity: Annotated[str, typer.Option(help="What its records are called, in the singular.")] = "task",
) -> None:
    """Write a small provider's project into ./NAME."""
    from root_host.starter.scaffold import create
    from shared_domain.codes import Refused
    from shared_domain.hosting.settings import BadSettings

    with plain_errors():
        try:
            words = create(name, entity)
        except Refused as refusal:
            raise BadSettings(str(refusal)) from None
    typer.echo(f"Wrote {words['label']}. With Root running, put it on the desktop:\n")
    typer.echo(f"  cd {shlex.quote(name)}\n  {words['register']}\n  rootdesk dev run\n")
    typer.echo("If you start Root with --data-dir, give `provider add` the same.")


@dev.command()
def run(
    port: Annotated[int | None, typer.Option(min=1, max=65535, show_default="that of its origin")] = None,
) -> None:
    """Migrate its database and serve it on loopback, with the settings in .env."""
    from root_host.starter import project

    with plain_errors():
        project.run(port)


@dev.command()
def revise(message: Annotated[str, typer.Argument(help='What changed, such as "Add notes".')]) -> None:
    """Write a migration for what has changed in its tables."""
    from root_host.starter import project

    with plain_errors():
        project.revise(message)


@dev.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def test(context: typer.Context) -> None:
    """Run its tests. Further arguments go to pytest."""
    from root_host.starter.extras import require

    with plain_errors():
        require("pytest")
    import pytest

    raise typer.Exit(pytest.main(context.args))
