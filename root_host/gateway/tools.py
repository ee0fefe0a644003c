"""How a gateway tool is declared and called. A call returns, and never throws."""

import inspect
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar, get_type_hints

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from root_host.desk.desk import Desk
from root_host.desk.windows import Window
from root_host.metrics import CALLS
from shared_domain.codes import Code, Fault, Refused, explain, fault
from shared_domain.hosting.logs import log_failure
from shared_domain.roles import allows
from shared_domain.schemas import Json, schema_of
from workflow.plan import MAX_PLAN_BYTES, InvalidPlan, check_limits, size_of
from workflow.report import MAX_REPLY_BYTES


class Input(BaseModel, extra="forbid", strict=True):
    """A gateway tool's arguments."""


@dataclass(frozen=True)
class Caller:
    agent: str
    # None for all of them.
    providers: frozenset[str] | None = None
    read_only: bool = False
    # What else its token lets it do.
    extras: frozenset[str] = frozenset()
    # The page names each call, and says when it sends one again after losing its socket.
    call_id: str = ""
    again: bool = False


@dataclass
class Call:
    desk: Desk
    caller: Caller
    began: float = field(default_factory=time.monotonic)
    changed: bool = False

    @property
    def windows(self) -> dict[str, Window]:
        """Those that this caller may use."""
        chosen = self.caller.providers
        return {id_: each for id_, each in self.desk.windows.items() if chosen is None or id_ in chosen}

    def window(self, provider: str) -> Window:
        window = self.desk.window(provider)
        if provider not in self.windows:
            raise Refused(f"This agent's token does not cover {provider}.", Code.FORBIDDEN)
        return window

    @property
    def may_write(self) -> bool:
        return not self.caller.read_only and allows(self.desk.operator.role, "write")


Function = TypeVar("Function", bound=Callable[[Call, Any], Awaitable[Json]])


@dataclass(frozen=True)
class Tool:
    name: str
    title: str
    description: str
    input: type[Input]
    read_only: bool
    function: Callable[[Call, Any], Awaitable[Json]]
    # Offered only to a caller whose token has this extra.
    extra: str = ""
    # It changes something, but destroys nothing.
    harmless: bool = False

    @cached_property
    def input_schema(self) -> Json:
        return schema_of(self.input)


TOOLS: dict[str, Tool] = {}


def tools_for(caller: Caller) -> dict[str, Tool]:
    return {name: each for name, each in TOOLS.items() if not each.extra or each.extra in caller.extras}


def tool(
    title: str, *, read_only: bool = False, extra: str = "", harmless: bool = False
) -> Callable[[Function], Function]:
    """Declare `async (call, form: Input)`. Its docstring is what agents read."""

    def declare(function: Function) -> Function:
        name, description = function.__name__, " ".join((function.__doc__ or "").split())
        form = get_type_hints(function)[list(inspect.signature(function).parameters)[1]]
        TOOLS[name] = Tool(name, title, description, form, read_only, function, extra, harmless)
        return function

    return declare


def _parsed(declared: Tool, arguments: Any) -> Input:
    """`arguments` is an object, or its JSON text."""
    if isinstance(arguments, str):
        if len(arguments) > MAX_PLAN_BYTES:
            raise Refused(f"The plan is larger than {MAX_PLAN_BYTES // 1024} KB.", Code.LIMIT_EXCEEDED)
        try:
            arguments = from_json(arguments)
        except ValueError as error:
            code = Code.LIMIT_EXCEEDED if "recursion" in str(error) else Code.INVALID_INPUT
            raise Refused(f"The input cannot be read: {error}.", code) from None
    if not isinstance(arguments, dict):
        raise Refused("The input must be an object.", Code.INVALID_INPUT)
    check_limits(arguments)
    try:
        return declared.input.model_validate(
            {name: each for name, each in arguments.items() if each is not None}
        )
    except ValidationError as error:
        raise Refused(explain(error), Code.INVALID_INPUT) from None


def _count(desk: Desk) -> None:
    """A leaky bucket that holds one minute's calls."""
    limit, now = desk.hub.settings.calls_per_minute, time.monotonic()
    rested_at = max(desk.rested_at, now) + 60 / limit
    if rested_at > now + 60.001:
        recovery = "Wait a few seconds, and use wait_seconds rather than polling."
        raise Refused(f"The limit is {limit} calls a minute.", Code.LIMIT_EXCEEDED, recovery)
    desk.rested_at = rested_at


def _errors(faults: list[Fault]) -> Json:
    """The first, and beside it all of them if there are several, as far as they fit."""
    dumped = [each.model_dump(mode="json", exclude_none=True) for each in faults]
    if len(dumped) == 1:
        return {"error": dumped[0]}
    room, fitting = MAX_REPLY_BYTES - 300 - size_of(dumped[0]), []
    for each in dumped:
        if (room := room - size_of(each) - 1) > 0:
            fitting.append(each)
    cut = {"cut": f"{len(dumped) - len(fitting)} more errors"} if len(fitting) < len(dumped) else {}
    return {"error": dumped[0], "errors": fitting, **cut}


async def answer(find_desk: Callable[[], Awaitable[Desk]], caller: Caller, name: str, arguments: Any) -> Json:
    call, began = None, time.monotonic()
    try:
        call = Call(await find_desk(), caller)
        call.desk.calls += 1
        _count(call.desk)
        if name not in tools_for(caller):
            raise Refused("The gateway has no such tool.", Code.NOT_FOUND)
        body = {"result": await TOOLS[name].function(call, _parsed(TOOLS[name], arguments))}
    except Refused as refusal:
        body = _errors(refusal.faults if isinstance(refusal, InvalidPlan) else [refusal.fault])
    except Exception as error:
        body = _errors([fault(Code.ROOT_UNAVAILABLE, f"Root could not answer: {log_failure(error)}.")])
    finally:
        if call:
            call.desk.calls -= 1
    code = body["error"]["code"] if "error" in body else "ok"
    CALLS.labels(name if name in TOOLS else "unknown", code).observe(time.monotonic() - began)
    return {"ok": "result" in body, "action": name[:60], "changed": bool(call and call.changed), **body}
