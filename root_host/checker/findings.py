"""What a check says."""

from collections.abc import Generator
from typing import Literal

from pydantic import BaseModel


class Problem(BaseModel):
    seen: str
    fix: str


class Broken(Exception):
    """A problem after which its check cannot go on."""

    def __init__(self, seen: str, fix: str) -> None:
        super().__init__(seen)
        self.problem = Problem(seen=seen, fix=fix)


class Untried(Broken):
    """The check could not be made, so it neither passes nor fails."""


# A check yields what it saw with the fix for it, and may return a note on what it covered.
Findings = Generator[tuple[str, str], None, str | None]


class Verdict(BaseModel):
    id: str
    title: str
    status: Literal["pass", "fail", "skip"]
    problems: list[Problem] = []
    note: str | None = None


class Report(BaseModel):
    url: str
    root: str
    ok: bool
    checks: list[Verdict]
    # Other origins that the page asked for. The check let none of those requests out.
    blocked: list[str]


def some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
