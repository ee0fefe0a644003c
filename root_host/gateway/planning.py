"""Turns an agent's request into a frozen run."""

import asyncio
import secrets
from collections.abc import Sequence
from contextlib import suppress
from weakref import WeakValueDictionary

from pydantic import Field

from root_host.gateway.discovery import discover, offered
from root_host.gateway.tools import Call, Input
from root_host.playbooks import playbooks_of
from root_host.store import runs
from shared_domain.codes import Code, Refused
from shared_domain.contracts import digest
from shared_domain.schemas import Json
from workflow.plan import InvalidPlan, Step, bind_in, owner_of
from workflow.playbooks import MAX_TITLE, expand
from workflow.prepare import Offer, World, owners_needed, prepare
from workflow.run import Run

_requests: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()


class Plan(Input):
    title: str | None = Field(None, max_length=MAX_TITLE)
    steps: list[Step] | None = None
    playbook: str | None = None
    inputs: Json | None = None


async def run_for(call: Call, run_id: str) -> Run:
    """One of this operator's runs, if it stays within the caller's providers."""
    run = await call.desk.find(run_id) if run_id.isalnum() and run_id.isascii() else None
    if not run:
        raise Refused(f"There is no workflow {run_id[:40]}.", Code.NOT_FOUND)
    chosen = call.caller.providers
    if chosen is not None and any(step.provider not in chosen for step in run.steps.values()):
        raise Refused("That run uses a provider that this agent's token does not cover.", Code.FORBIDDEN)
    return run


async def _steps(call: Call, plan: Plan) -> tuple[str, list[Step]]:
    if plan.steps is not None and plan.playbook is None and plan.inputs is None:
        return plan.title or "", plan.steps
    if plan.steps is not None or plan.playbook is None:
        raise Refused("Give either steps, or a playbook and its inputs.", Code.INVALID_INPUT)
    playbooks = await playbooks_of(call.desk)
    if not (playbook := playbooks.get(plan.playbook)):
        raise Refused(f"There is no playbook {plan.playbook[:40]}.", Code.NOT_FOUND, "See list_providers.")
    return plan.title or playbook.title, expand(playbook, plan.inputs or {})


async def _offers(call: Call, steps: Sequence[Step], providers: set[str]) -> dict[str, Offer]:
    windows = [call.window(id_) for id_ in providers if id_ in call.desk.windows]
    failures = await discover(call, [window for window in windows if window.provider.trusted])
    if failures:
        first = {owner_of(step.tool): step.id for step in reversed(steps)}
        raise InvalidPlan(
            [each.fault.model_copy(update={"step": first.get(id_)}) for id_, each in failures.items()]
        )
    return {window.provider.id: Offer(window.provider.origin, offered(call, window)) for window in windows}


async def _world(call: Call, steps: Sequence[Step]) -> World:
    scopes = set()
    for value in (value for step in steps for value in step.args.values()):
        with suppress(Refused):
            scopes.add(bind.scope if (bind := bind_in(value)) else None)
    offers = await _offers(call, steps, {owner_of(step.tool) for step in steps})
    # Only a record that is bound second-hand needs its owner, so an owner may be out of reach.
    if owners := (owners_needed(steps, offers) - offers.keys()) & call.windows.keys():
        offers |= await _offers(call, steps, owners)
    earlier: dict[str, Run] = {}
    for scope in scopes - {"selection", "input"}:
        with suppress(Refused):
            earlier |= {scope: await run_for(call, scope)} if scope else {}
    selections = {
        id_: window.selection.model_dump(include={"entity", "id", "label"})
        for id_, window in call.windows.items()
        if window.selection
    }
    return World(offers, selections, earlier)


async def prepared(call: Call, plan: Plan, request_id: str | None = None) -> Run:
    """A request that is sent again gives the run that it made the first time."""
    desk, caller = call.desk, call.caller
    name = request_id or caller.call_id
    run_id = digest([desk.operator.id, caller.agent, name])[:16] if name else secrets.token_hex(8)
    request = digest(plan.model_dump_json(include=set(Plan.model_fields))) if name else ""
    async with _requests.setdefault(run_id, asyncio.Lock()):
        if (request_id or caller.again) and await desk.find(run_id):
            await desk.journal.flush()
            if await asyncio.to_thread(runs.request_of, desk.hub.database, run_id) != request:
                raise Refused("That request_id was used for a different plan.", Code.INVALID_INPUT)
            return await run_for(call, run_id)
        title, steps = await _steps(call, plan)
        frozen = prepare(title, steps, await _world(call, steps))
        desk.add(run := Run(run_id, caller.agent, frozen), request)
        return run
