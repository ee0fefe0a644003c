"""`rootdesk check`. It imports its code when it runs, so that the other commands start quickly."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from root_host.launcher.commands import DataDir

if TYPE_CHECKING:
    from root_host.checker.findings import Report

FAILED, NOT_RUN, INCOMPLETE = 1, 2, 3
_COLOURS = {"pass": "green", "fail": "red", "skip": "yellow"}


def _printable(text: str) -> str:
    """A finding may quote the page, which must not get to steer the terminal."""
    return "".join(each if each.isprintable() else " " for each in text)


def print_report(report: "Report") -> None:
    typer.echo(f"{report.url} in a frame of {report.root}\n")
    told = set()
    for check in report.checks:
        status = typer.style(check.status.upper(), fg=_COLOURS[check.status])
        typer.echo(f"{status}  {check.title}{f' ({_printable(check.note)})' if check.note else ''}")
        for problem in check.problems:
            if check.status == "fail" or problem.seen not in told:
                typer.echo(f"      {_printable(problem.seen)}\n      Fix: {problem.fix}")
            told.add(problem.seen)
    if report.blocked:
        typer.echo(f"\nThe check kept the page from reaching {', '.join(report.blocked)}.")
    counts = Counter(check.status for check in report.checks)
    typer.echo(f"\n{counts['pass']} passed, {counts['fail']} failed, {counts['skip']} skipped.")


def exit_status(report: "Report") -> int:
    return 0 if report.ok else FAILED if any(each.status == "fail" for each in report.checks) else INCOMPLETE


def _samples(file: Path | None) -> dict[str, dict[str, Any]]:
    from pydantic import TypeAdapter, ValidationError

    from shared_domain.codes import explain

    try:
        return TypeAdapter(dict[str, dict[str, Any]]).validate_json(file.read_bytes()) if file else {}
    except ValidationError as error:
        raise typer.BadParameter(explain(error), param_hint="--samples") from None


def check(
    url: Annotated[str, typer.Argument(help="A running provider of yours.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
    root: Annotated[
        str | None, typer.Option(metavar="ORIGIN", help="Root's origin.", show_default="as in the settings")
    ] = None,
    samples: Annotated[
        Path | None, typer.Option(metavar="FILE", help='Arguments to try, as JSON: {"TOOL": {…}}.')
    ] = None,
    test_data: Annotated[
        str | None,
        typer.Option(metavar="WORKSPACE", help="Try writes on the records of this workspace, such as demo."),
    ] = None,
    browser: Annotated[Path | None, typer.Option(metavar="PATH", help="A Chrome or Chromium.")] = None,
    timeout: Annotated[float, typer.Option(min=0.1, help="Seconds for a load or a call.")] = 15,
    data_dir: DataDir = None,
) -> None:
    """Try a provider in a real browser, never pressing Save.

    The status is 0 if every check passed, 1 if one failed, 2 if none could run, and 3 if one was skipped.
    """
    from root_host.starter.extras import require
    from shared_domain.hosting.settings import BadSettings

    try:
        require("playwright")
        from root_host.checker import checks
        from root_host.checker.browser import browser_for
        from root_host.checker.target import Target, locate

        target = Target(*locate(url, root, data_dir), timeout, _samples(samples), test_data)
        with browser_for(target.provider.origin, browser) as chromium:
            report = checks.run(chromium, target)
    except (BadSettings, OSError) as problem:
        typer.echo(f"Error: {problem}", err=True)
        raise typer.Exit(NOT_RUN) from None
    if as_json:
        typer.echo(report.model_dump_json(indent=2))
    else:
        print_report(report)
    raise typer.Exit(exit_status(report))
