"""Plans as agents write them, and as Root freezes them."""

import json
import re
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from shared_domain.codes import Code, Fault, Refused
from shared_domain.contracts import Contract
from shared_domain.schemas import Json

MAX_STEPS = 256
MAX_PLAN_BYTES = 256 * 1024
MAX_DEPTH = 16

NAME = "[A-Za-z0-9_-]{1,40}"
_BIND = re.compile(f"(?:({NAME})/)?({NAME})(?:\\.({NAME}))?")


class InvalidPlan(Refused):
    def __init__(self, faults: list[Fault]) -> None:
        super().__init__(faults[0].message)
        self.fault, self.faults = faults[0], faults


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


def owner_of(name: str) -> str:
    """The provider in the name of a tool or an entity."""
    return name.partition(".")[0]


def size_of(value: Any) -> int:
    return len(json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode())


def check_limits(request: Json) -> None:
    """Refuse a request that is too long or too deep, before anything else reads it."""
    steps = request.get("steps")
    if isinstance(steps, list) and len(steps) > MAX_STEPS:
        raise Refused(f"The plan has {len(steps)} steps; the limit is {MAX_STEPS}.", Code.LIMIT_EXCEEDED)
    too_large = Refused(f"The plan is larger than {MAX_PLAN_BYTES // 1024} KB.", Code.LIMIT_EXCEEDED)
    level: list[Any] = [request]
    room = MAX_PLAN_BYTES
    for _ in range(MAX_DEPTH):
        # Lengths are a floor on the size, so that a huge plan is refused without being read through.
        room -= sum(map(len, level))
        if room < 0:
            raise too_large
        nodes = (
            node.values() if isinstance(node, dict) else node for node in level if not isinstance(node, str)
        )
        level = [item for node in nodes for item in node if isinstance(item, dict | list | str)]
    if any(not isinstance(node, str) for node in level):
        raise Refused(f"The plan is nested deeper than {MAX_DEPTH} levels.", Code.LIMIT_EXCEEDED)
    try:
        if size_of(request) > MAX_PLAN_BYTES:
            raise too_large
    except ValueError:
        raise Refused("The plan holds a number or text that JSON cannot carry.", Code.INVALID_INPUT) from None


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
        return owner_of(self.tool)


class FrozenPlan(BaseModel):
    title: str
    steps: list[FrozenStep]
    contracts: dict[str, Contract]
    # One call of a tool that a person granted. It is no pass, and the journal holds none of its data.
    granted: bool = False
    # Some or all of what it read and typed went with a record that was erased.
    erased: bool = False
