"""The gateway's tools for finding out what is on the desktop."""

import asyncio
from collections.abc import Iterable

from root_host.desk.link import Unanswered
from root_host.desk.windows import Window
from root_host.gateway.tools import Call, Input, tool
from root_host.grants import offers, terms
from root_host.playbooks import playbooks_of
from shared_domain.codes import Code, Refused
from shared_domain.contracts import Contract
from shared_domain.schemas import Json
from workflow.plan import owner_of, size_of
from workflow.report import MAX_REPLY_BYTES
from workflow.signatures import signature

_ROOM = MAX_REPLY_BYTES - 500


class Discover(Input):
    provider: str | None = None
    tool: str | None = None


def offered(call: Call, window: Window) -> dict[str, Contract]:
    """The tools that this caller may put in a plan."""

    def writes(contract: Contract) -> bool:
        shape = contract.input_schema.get("x-root")
        return not isinstance(shape, dict) or shape.get("kind") == "write"

    may_write = call.may_write
    return {name: each for name, each in window.allowed.items() if may_write or not writes(each)}


async def discover(call: Call, windows: Iterable[Window]) -> dict[str, Refused]:
    """List these windows' tools side by side, and say why for each that failed."""
    failures = {}

    async def one(window: Window) -> None:
        id_ = window.provider.id
        try:
            await call.desk.discover(window)
        except Unanswered as trouble:
            message = f"{id_} is unavailable: {trouble}. {window.problem}".strip()
            failures[id_] = Refused(message, Code.PROVIDER_UNAVAILABLE)
        except Refused as refusal:
            failures[id_] = refusal

    call.desk.connected()
    await asyncio.gather(*map(one, windows))
    return failures


def _fitted(result: Json, name: str, advice: str) -> Json:
    over = size_of(result) - _ROOM
    if over > 0:
        result["cut"] = advice
    while over > 0 and result[name]:
        over -= size_of(result[name].pop())
    return result


@tool("List providers", read_only=True)
async def list_providers(call: Call, _form: Input) -> Json:
    """The operator's apps, the record open in each, and playbooks for execute_workflow."""
    desk, windows = call.desk, call.windows
    states = await desk.ask("window-states") if desk.link else {}
    providers = []
    for id_, window in windows.items():
        provider, selection = window.provider, window.selection
        entry: Json = {
            "id": id_,
            "label": provider.label,
            "trust": "trusted" if provider.trusted else "granted",
        }
        entry["window"] = states.get(id_, "closed")
        if id_ in desk.engine.controlled:
            entry["controlled_by_operator"] = True
        if selection and desk.link:
            entry["selection"] = {"entity": selection.entity, "label": selection.label[:200]}
        providers.append(entry)
    playbooks = [
        {"name": each.name, "signature": each.signature}
        for each in (await playbooks_of(desk)).values()
        if all(owner_of(step.tool) in windows for step in each.steps)
    ]
    result: Json = {"providers": providers, "playbooks": playbooks, "untrusted": True}
    if not desk.link:
        result["offline"] = f"Ask the operator to open {desk.hub.settings.origin}/"
    return _fitted(result, "playbooks", "More playbooks exist than fit here.")


async def _planned(call: Call, window: Window, name: str) -> Json:
    for failure in (await discover(call, [window])).values():
        raise failure
    provider, contract = window.provider.id, offered(call, window).get(name)
    if not contract:
        raise Refused(f"{provider}.{name[:64]} is not a tool that plans may use.", Code.TOOL_NOT_ALLOWED)
    return {"signature": signature(provider, contract), **contract.model_dump(exclude={"read_only"})}


async def _granted(call: Call, window: Window, name: str) -> Json:
    for grant in await offers.granted(call.desk, [window], call.may_write):
        if grant.tool == name:
            return {"signature": offers.line_for(grant), **grant.contract, "untrusted": True}
    raise terms.not_granted(f"{window.provider.id}.{name[:64]} is not granted.")


async def _in_full(call: Call, window: Window, name: str) -> Json:
    result = await (_planned if window.provider.trusted else _granted)(call, window, name)
    if size_of(result) > _ROOM:
        cut = "Its schema is too large to show."
        return {"signature": result["signature"][:8000], "cut": cut, "untrusted": True}
    return result


@tool("Discover capabilities", read_only=True)
async def discover_capabilities(call: Call, form: Discover) -> Json:
    """The apps' tools as signatures to plan from; name one for its schema. A type app.entity takes only
    a $bind; [Save] waits for the operator. Granted ones are for invoke_granted_tool."""
    if form.tool:
        # A site's tool may have a dot in its own name.
        provider = form.provider if owner_of(form.tool) not in call.desk.windows else None
        provider = provider or owner_of(form.tool)
        return await _in_full(call, call.window(provider), form.tool.removeprefix(f"{provider}."))
    chosen = [call.window(form.provider)] if form.provider else call.windows.values()
    windows = [window for window in chosen if window.provider.trusted]
    failures = await discover(call, windows)
    if failures and form.provider:
        raise failures[form.provider]
    tools = [
        signature(window.provider.id, contract)
        for window in windows
        if window.provider.id not in failures
        for contract in offered(call, window).values()
    ]
    result: Json = {"tools": tools}
    if failures:
        result["unavailable"] = [failure.fault.message for failure in failures.values()]
    advice = "Cut to fit. Ask for one provider or one tool."
    grants = await offers.granted(call.desk, chosen, call.may_write)
    if form.provider and not (windows or grants):
        raise terms.not_granted(f"No tool of {form.provider} is granted.")
    if grants:
        result |= {"granted": list(map(offers.line_for, grants)), "untrusted": True}
        _fitted(result, "granted", advice)
    return _fitted(result, "tools", advice)
