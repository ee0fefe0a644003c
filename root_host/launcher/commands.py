"""What the commands share, wherever they are defined."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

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
