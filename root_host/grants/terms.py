"""What a grant covers, and what Root can tell of a site's tool."""

import asyncio
import json
import time
from collections.abc import Callable

from root_host.desk.desk import Desk
from root_host.desk.windows import Window
from root_host.grants import store
from root_host.grants.tables import Grant
from root_host.registry import Registered
from shared_domain.codes import Code, Refused
from shared_domain.contracts import Contract, Kind, Shape, digest

# What a person can be asked to read, or an agent to send.
MAX_CONTRACT_CHARACTERS = 32_000
MAX_ARGUMENT_BYTES = 64_000

_LIST_AGAIN_SECONDS = 0.2
_ASK = "Ask the operator to grant it, under Sites and grants in the Root menu."


def text_of(contract: Contract) -> str:
    return json.dumps(contract.model_dump(), sort_keys=True)


def fingerprint(contract: Contract) -> str:
    """It covers the read-only hint too, and holds for numbers that have no canonical form."""
    return digest(text_of(contract))


def is_ticketed(provider: Registered, contract: Contract) -> bool:
    """Whether it speaks Root's protocol. Any other tool is called bare, and told nothing of the operator."""
    return bool(provider.keys) and "x-root" in contract.input_schema


def kind_of(contract: Contract) -> Kind:
    return "read" if contract.read_only else "write"


def as_step(contract: Contract, with_schema: bool = False) -> Contract:
    """The tool in the engine's terms. Whatever the site says that it takes or gives counts for nothing."""
    shape = Shape(kind=kind_of(contract), gives="untrusted").model_dump(exclude_defaults=True)
    schema = contract.input_schema if with_schema else {}
    return Contract(name=contract.name, description="", input_schema=schema | {"x-root": shape})


def not_granted(message: str) -> Refused:
    return Refused(message, Code.TOOL_NOT_GRANTED, _ASK)


def holds(grant: Grant, provider: Registered) -> bool:
    return not grant.expired and grant.origin == provider.origin and grant.tool not in provider.disabled


async def grant_for(desk: Desk, provider: Registered, tool: str) -> Grant:
    """Read afresh each time, so that a revocation on any node counts at once."""
    name = f"{provider.id}.{tool}"
    if tool in provider.disabled:
        raise Refused(f"{name} is disabled in this installation.", Code.TOOL_NOT_ALLOWED)
    grant = await asyncio.to_thread(store.grant_of, desk.hub.database, desk.operator.id, provider.id, tool)
    if grant and grant.expired:
        raise not_granted(f"The grant of {name} has expired.")
    if not grant or not holds(grant, provider):
        raise not_granted(f"{name} is not granted.")
    return grant


async def list_until(desk: Desk, window: Window, enough: Callable[[], bool]) -> None:
    """A plain site never says when its tools are all there, so it gets a window's time to load."""
    deadline = time.monotonic() + desk.engine.answer_seconds
    await desk.discover(window)
    while not (window.provider.keys or enough()) and time.monotonic() < deadline:
        await asyncio.sleep(_LIST_AGAIN_SECONDS)
        await desk.discover(window)
