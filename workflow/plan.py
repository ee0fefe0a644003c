"""Plans as agents write them, and as Root freezes them."""

import re
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from shared_domain.codes import Code, Refused
from shared_domain.contracts import Contract
from shared_domain.schemas import Json

MAX_STEPS = 256
MAX_PLAN_BYTES = 256 * 1024
MAX_DEPTH = 16

NAME = "[A-Za-z0-9_-]{1,40}"
_BIND = re.compile(f"(?:({NAME})/)?({NAME})(?:\\.({NAME}))?")


class Step(BaseModel, extra="forbid", strict=True):
    id: str = Field(pattern=f"^{NAME}$")
    tool: str = Field(max_length=120, description="provider.tool")
    args: Json = Field(default_factory=dict)


class Bind(NamedTuple):
    """`scope/name.output`. With no scope, the name is a step of this plan."""

    scope: str | None
    name: str
    output: str | None

    def __str__(self) -> str:
        return "".join(
            [f"{self.scope}/" if self.scope else "", self.name, f".{self.output}" if self.output else ""]
        )


def bind_in(value: Any) -> Bind | None:
    if not isinstance(value, dict) or "$bind" not in value:
        return None
    match = _BIND.fullmatch(value["$bind"]) if isinstance(value["$bind"], str) else None
    if not match or len(value) > 1:
        raise Refused('A bind is {"$bind": "step"} or {"$bind": "step.output"}, alone.', Code.INVALID_BIND)
    return Bind(*match.groups())


def check_limits(request: Json) -> None:
    """Refuse a request that is too long or too deep, before anything else reads it."""
    steps = request.get("steps")
    if isinstance(steps, list) and len(steps) > MAX_STEPS:
        raise Refused(f"The plan has {len(steps)} steps; the limit is {MAX_STEPS}.", Code.LIMIT_EXCEEDED)
    level: list[Any] = [request]
    for _ in range(MAX_DEPTH):
        inside = (item for node in level for item in (node.values() if isinstance(node, dict) else node))
        level = [item for item in inside if isinstance(item, dict | list)]
    if level:
        raise Refused(f"The plan is nested deeper than {MAX_DEPTH} levels.", Code.LIMIT_EXCEEDED)


class Source(BaseModel):
    step: str
    output: str | None = None


class FrozenStep(BaseModel):
    id: str
    tool: str
    origin: str
    args: Json
    binds: dict[str, Source]
    after: list[str]
    # For a step that prepare inserted: the bind whose record it reads again.
    rereads: str | None = None

    @property
    def provider(self) -> str:
        return self.tool.partition(".")[0]


class FrozenPlan(BaseModel):
    title: str
    steps: list[FrozenStep]
    contracts: dict[str, Contract]
