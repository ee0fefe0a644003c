"""`rootdesk provider`. Each command imports its code when it runs, so that the others start quickly."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from root_host.launcher.commands import DataDir, installation

if TYPE_CHECKING:
    from shared_domain.hosting.database import Database

app = typer.Typer(
    help="Add, list and remove trusted providers. A running Root follows within a second.",
    no_args_is_help=True,
)

Id = Annotated[str, typer.Argument(metavar="ID", help="The provider's id, as plans name it.")]
ToolName = Annotated[str, typer.Argument(metavar="PROVIDER.TOOL")]


@contextmanager
def _database(data_dir: Path | None) -> Iterator["Database"]:
    from root_host.grants import tables  # noqa: F401
    from shared_domain.codes import Refused
    from shared_domain.hosting.database import Database, reaching
    from shared_domain.hosting.migrations import migrate
    from shared_domain.hosting.settings import ROOT, BadSettings, Hosted

    with installation(data_dir), reaching():
        database = Database(Hosted.read(ROOT).database_url)
        try:
            migrate(database, "root_host.grants")
            yield database
        except Refused as refusal:
            raise BadSettings(str(refusal)) from None
        finally:
            database.engine.dispose()


def _print_settings(advice: str, provider: str, keys: Sequence[str], **more: str) -> None:
    """Only the settings go to standard output, so that it can be kept as an environment file."""
    typer.echo(advice, err=True)
    for name, value in (more | {f"{provider}_KEYS": ",".join(keys)}).items():
        typer.echo(f"ROOTDESK_{name.upper()}={value}")


@app.command()
def add(
    provider: Id,
    origin: Annotated[str, typer.Argument(help="Where it is served, such as https://rooms.example.com.")],
    label: Annotated[str, typer.Option(help="Its window's name.", show_default="the id, capitalised")] = "",
    icon: Annotated[str, typer.Option(help="The name of a Lucide icon.")] = "app-window",
    tint: Annotated[str, typer.Option(help="blue, green, violet, orange, rose, teal or slate.")] = "slate",
    data_dir: DataDir = None,
) -> None:
    """Trust a provider in every workspace, and print its key and other settings."""
    from root_host.grants.installation import add
    from shared_domain.hosting.settings import Common

    with _database(data_dir) as database:
        added = add(database, provider, origin, label, icon, tint)
        origins = {"root_origin": Common.read().root_origin, f"{provider}_origin": added.origin}
    advice = f"Added {added.label}. Start it with these settings, and keep the key secret."
    _print_settings(advice, provider, added.keys, **origins)


@app.command("list")
def list_(data_dir: DataDir = None) -> None:
    """Print each provider's id, label, origin, trust and disabled tools."""
    from root_host.grants.installation import advice_on_lost_key
    from root_host.registry import LOST_KEYS, configured, installed_providers

    with _database(data_dir) as database:
        given = configured()
        for each in installed_providers(database, given).values():
            notes = ["trusted" if each.trusted else "by grant", "configured" if each.id in given else "added"]
            notes += ["key rotation under way"] * (len(each.keys) > 1)
            notes += [f"disabled: {', '.join(sorted(each.disabled))}"] * bool(each.disabled)
            typer.echo("\t".join([each.id, each.label, each.origin, *notes]))
            if each.keys == LOST_KEYS:
                typer.echo(advice_on_lost_key(each.id), err=True)


@app.command()
def remove(provider: Id, data_dir: DataDir = None) -> None:
    """Take an added provider off every desktop, and forget its key. Its own data is untouched."""
    from root_host.grants.installation import remove

    with _database(data_dir) as database:
        remove(database, provider)
    typer.echo(f"Removed {provider}.")


@app.command()
def rotate(
    provider: Id,
    finish: Annotated[
        bool, typer.Option("--finish", help="Retire the old key, once the provider has the new one.")
    ] = False,
    data_dir: DataDir = None,
) -> None:
    """Give an added provider a new key, in two steps between which nothing stops working."""
    from root_host.grants.installation import rotate

    with _database(data_dir) as database:
        keys = rotate(database, provider, finish)
    begun = f"Restart {provider} with this, then run `rootdesk provider rotate {provider} --finish`."
    ended = f"Root no longer accepts the old key. Restart {provider} with this, so that it does not either."
    _print_settings(begun if len(keys) > 1 else ended, provider, keys)


@app.command()
def disable(tool: ToolName, data_dir: DataDir = None) -> None:
    """Keep one tool from all agents. People can still do the same by hand."""
    from root_host.grants.installation import set_disabled

    with _database(data_dir) as database:
        set_disabled(database, tool, True)
    typer.echo(f"Disabled {tool}. Root cannot check that name here: compare it with discover_capabilities.")


@app.command()
def enable(tool: ToolName, data_dir: DataDir = None) -> None:
    """Let agents use a disabled tool again."""
    from root_host.grants.installation import set_disabled

    with _database(data_dir) as database:
        set_disabled(database, tool, False)
    typer.echo(f"Enabled {tool}.")
