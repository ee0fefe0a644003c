"""What the commands share, wherever they are defined."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from shared_domain.hosting.database import Database
    from shared_domain.hosting.settings import Hosted

DataDir = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        help="The folder for keys and databases.",
        show_default="rootdesk in your user data folder",
    ),
]


@contextmanager
def plain_errors() -> Iterator[None]:
    """End the command with the message of a `BadSettings`, and no traceback."""
    from shared_domain.hosting.settings import BadSettings

    try:
        yield
    except (BadSettings, OSError) as problem:
        typer.echo(f"Error: {problem}", err=True)
        raise typer.Exit(1) from None


@contextmanager
def installation(data_dir: Path | None) -> Iterator[None]:
    """Run a command's body with the settings of the installation that `--data-dir` names."""
    from root_host.launcher.environment import use_installation

    with plain_errors():
        use_installation(data_dir)
        yield


@contextmanager
def roots_database(data_dir: Path | None) -> Iterator[tuple["Hosted", "Database"]]:
    """Root's settings and database, for a command whose refusals end it with their message."""
    from pydantic import ValidationError

    from shared_domain.codes import Refused, explain
    from shared_domain.hosting.database import opened
    from shared_domain.hosting.settings import ROOT, BadSettings, Hosted

    with installation(data_dir):
        settings = Hosted.read(ROOT)
        try:
            with opened(settings.database_url) as database:
                yield settings, database
        except (Refused, ValidationError) as error:
            raise BadSettings(explain(error) if isinstance(error, ValidationError) else str(error)) from None
