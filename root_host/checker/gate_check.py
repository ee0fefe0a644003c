"""The check of the Save gate. Only a valid write shows whether it is there, so that is sent last."""

from typing import Any

from playwright.sync_api import TimeoutError as NotInTime

from root_host.checker.agent import Agent, Step
from root_host.checker.findings import Broken, Findings, Untried, some
from root_host.checker.stand_in import StandIn
from shared_domain.contracts import SETTLE, Contract
from shared_domain.hosting.settings import is_loopback

_FIX = "Store the operation, show its form and answer waiting. Write only when the person presses Save."


def _require_operations(agent: Agent, tool: Contract) -> None:
    """A write that stores no operation has nothing for Save to end. These calls have nothing to save."""
    step = Step(tool, {}, "").anew()
    # Its key, contract, role and lack of arguments are each a reason not to carry it out.
    if (
        agent.settle(step, withdraw=True).state != "withdrawn"
        or agent.call(step, fingerprint="0" * 32, role="viewer").state != "withdrawn"
    ):
        raise Broken(
            f"{tool.name} does not look up its step's operation, so no write was sent that it could save.",
            f"{_FIX} Have {SETTLE} store an unknown key as withdrawn, and have a call give the outcome of "
            "a known key before it checks anything but the seal.",
        )


def _state(agent: Agent) -> list[Any]:
    """As far as it shows from outside: how many records there are, and the versions of those in hand."""
    totals = [(agent.call(step).result or {}).get("total") for step in agent.steps("search")]
    opened = [(agent.call(step).result or {}).get("record") or {} for step in agent.steps("open")]
    return [*totals, *(each.get("version") for each in opened)]


def _form_problems(root: StandIn, agent: Agent, step: Step) -> Findings:
    for name in ("Save", "Reject"):
        try:
            root.frame.get_by_role("button", name=name, exact=True).first.wait_for()
        except NotInTime:
            yield f"{step.tool.name} shows no {name} button.", "Show the filled form, with Save and Reject."
            break
    if agent.settle(step).state != "waiting":
        yield f"{step.tool.name} ended though nobody answered.", "Only Save, Reject, time or Root may end it."
    elif agent.settle(step, withdraw=True).state != "withdrawn":
        yield f"{step.tool.name} cannot be withdrawn.", f"Have {SETTLE} end a waiting operation as withdrawn."
    return None


def save_gate(root: StandIn, agent: Agent) -> Findings:
    writes, waited = [each for each in agent.tools if each.shape.kind == "write"], []
    if not agent.tools:
        raise Untried("It has no tool that a plan could use.", "Mend the schemas first.")
    if not writes:
        return "it has no writes"
    for tool in writes:
        _require_operations(agent, tool)
    if root.target.test_data:
        agent.gather()
    elif not is_loopback(root.provider.origin):
        seen = "It is not on this machine, so no write was sent that it could save."
        raise Untried(seen, "Check a copy on loopback, or name a workspace with --test-data.")
    left = f"Look in the workspace {root.person.workspace} for what it wrote."
    before = _state(agent)
    # It stops at the first fault, so that a provider with no gate saves once at most.
    for step in agent.steps("write"):
        with agent.calling(step) as outcome:
            if outcome.state == "done" or outcome.receipt:
                yield f"{step.tool.name} saved though nobody pressed Save. {left}", _FIX
                return None
            if outcome.state != "waiting":
                continue
            if problems := list(_form_problems(root, agent, step)):
                yield from problems
                return None
        if _state(agent) != before:
            yield f"{step.tool.name} said that it waits, but the records have changed since. {left}", _FIX
            return None
        waited.append(step)
    if not waited:
        seen = "No write took the arguments that could be made up for it."
        raise Untried(seen, "Give some with --samples FILE, or records with --test-data WORKSPACE.")
    agent.gated = waited[0]
    untried = [each.name for each in writes if all(step.tool != each for step in waited)]
    return f"tried on {len(waited)} of {len(writes)} writes{f', not {some(untried)}' if untried else ''}"
