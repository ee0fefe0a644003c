"""The `rootdesk` command. Each command imports its code when it runs, so that the others start quickly."""

import atexit
import gc
from pkgutil import resolve_name
from typing import Annotated

import typer

from root_host.agents import commands as tokens
from root_host.checker import commands as checker
from root_host.grants import commands as providers
from root_host.launcher.commands import DataDir, installation, plain_errors
from root_host.starter import commands as starter
from root_host.teams import commands as teams
from root_host.upkeep import commands as upkeep

# At exit the collector would walk every imported class, which is much of a short command's time.
atexit.register(gc.freeze)

app = typer.Typer(
    help="A desktop in the browser where a person and their AI agent share live business apps.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.command()
def up(
    demo: Annotated[bool, typer.Option("--demo", help="Load a sample shop and its operator.")] = False,
    rows: Annotated[int, typer.Option(min=0, help="With --demo, add this many more of each record.")] = 0,
    port: Annotated[int, typer.Option(min=1, max=65535, help="Root's port; providers take the next.")] = 8000,
    data_dir: DataDir = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the sign-in link.")] = False,
) -> None:
    """Run Root and every installed provider on this machine."""
    from root_host.launcher.up import up

    if rows and not demo:
        raise typer.BadParameter("it adds sample records, so it needs --demo.", param_hint="--rows")
    with plain_errors():
        up(demo=demo, rows=rows, port=port, data_dir=data_dir, browser=not no_browser)


@app.command()
def serve(
    name: Annotated[str, typer.Argument(help="root, or a provider's id.")],
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, show_default="the port of the app's origin, or 8000")
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Run one app alone, with settings from the environment or from a data folder."""
    from root_host.launcher.serving import serve

    with installation(data_dir):
        serve(name, host, port)


@app.command()
def link(data_dir: DataDir = None) -> None:
    """Print where to sign in. Until there is an owner, it is a one-time link that creates one."""
    with installation(data_dir):
        typer.echo(resolve_name("root_host.links:sign_in_link")())


app.add_typer(tokens.app, name="token")
app.add_typer(providers.app, name="provider")
app.command()(teams.create_workspace)
app.command()(teams.reset_password)
app.command()(upkeep.backup)
app.command()(upkeep.restore)
app.command()(upkeep.provision)
app.command()(starter.new)
app.add_typer(starter.dev, name="dev")
app.command()(checker.check)
