"""Checks that call the provider's tools. None presses Save, and each withdraws what it opened."""

import re
from typing import Any

from root_host.checker.agent import Agent
from root_host.checker.findings import Findings
from root_host.checker.stand_in import StandIn
from shared_domain.codes import Code
from shared_domain.contracts import SETTLE, TICKET
from workflow.validation import parameters

_SEAL = re.compile(r"\d+\.[\w-]+\.[\w-]{43}")
_REPLAY = """(_html, {url, ...init}) => fetch(url, {...init, signal: AbortSignal.timeout(init.patience)})
  .then((response) => response.text(), () => "")"""


def tickets(root: StandIn, agent: Agent) -> Findings:
    # Writes last, and only while all is well: one that needs no ticket might save.
    safe = [each for each in agent.tools if agent.gated or each.shape.kind != "write"]
    for tool in sorted(safe, key=lambda each: each.shape.kind == "write"):
        if agent.send(tool.name, {}).error.get("code") != Code.TICKET_REQUIRED:
            seen = f"{tool.name} does not refuse a call that has no ticket."
            yield seen, 'Have the server answer {"ok": false, "error": {"code": "TICKET_REQUIRED", …}}.'
            break
    step = agent.harmless()
    body = agent.ticket(step.anew()).rpartition(".")[0]
    bad = {
        "is forged": (f"{body}.{'A' * 43}", "its signature"),
        "has expired": (agent.ticket(step.anew(), seconds=-120), "its expiry"),
        "is someone else's": (
            agent.ticket(step.anew(), operator="another"),
            "its operator against the cookie's",
        ),
        "is for another tool": (agent.ticket(step.anew(), tool=SETTLE), "its tool against the one called"),
        "is for an older contract": (agent.ticket(step.anew(), fingerprint="0" * 32), "its fingerprint"),
    }
    for how, (ticket, what) in bad.items():
        if agent.is_carried_out(agent.send(step.tool.name, {TICKET: ticket}).outcome):
            yield f"{step.tool.name} takes a ticket that {how}.", f"Check {what} on the server."
    return None


def signed_out(root: StandIn, agent: Agent) -> Findings:
    step = agent.harmless()

    def still_runs() -> bool:
        return agent.is_carried_out(agent.send(step.tool.name, {TICKET: agent.ticket(step.anew())}).outcome)

    agent.send(step.tool.name, {TICKET: (ticket := agent.ticket(step))})
    sent = [
        each.request for each in root.responses if ticket.encode() in (each.request.post_data_buffer or b"")
    ]
    root.token = ""
    try:
        root.ask("leave", "leave")
        runs = still_runs()
        # The page may hold a call back by itself, so its last request is put to the server again.
        for request in sent:
            again = {"url": request.url, "method": request.method, "headers": request.headers}
            text = root.inside(
                _REPLAY, again | {"body": request.post_data, "patience": root.target.patience * 1000}
            )
            runs = runs or any(map(agent.is_carried_out, _SEAL.findall(text)))
        if runs:
            seen = f"{step.tool.name} still runs after sign-out."
            yield seen, "Clear the cookie on leave, and have the server refuse a call without it."
        elif root.tokens:
            root.token = root.tokens[0]
            if still_runs():
                yield (
                    "A launch token signs in twice.",
                    "Keep each token's nonce, and refuse one that was seen.",
                )
    finally:
        root.token = None
    return None


def malformed(_root: StandIn, agent: Agent) -> Findings:
    step = agent.harmless()
    junk: Any
    for junk in (7, ["x"], "", "é.\U0001f600.x"):
        reply = agent.send(step.tool.name, {TICKET: junk})
        if reply.error.get("code") not in (Code.TICKET_REQUIRED, Code.TICKET_INVALID):
            seen = f"{step.tool.name} does not name a malformed ticket as the cause."
            yield seen, "Answer TICKET_INVALID, as a value."
            break
    for each in [*agent.steps("search"), *agent.steps("read"), *filter(None, [agent.gated])]:
        plain = (
            name
            for name, it in parameters(each.tool).properties.items()
            if it.get("type", "object") != "object"
        )
        if name := next(plain, None):
            with agent.calling(each.anew(**{name: {"not": ["expected"]}})) as outcome:
                if not outcome.error or outcome.error.code != Code.INVALID_INPUT:
                    seen = f"{each.tool.name} does not refuse an object as its {name}."
                    yield seen, "Validate on the server, and seal a failed outcome with INVALID_INPUT."
    return None


def repeated(_root: StandIn, agent: Agent) -> Findings:
    step = agent.harmless()
    with agent.calling(step) as first:
        if agent.call(step).state != first.state:
            seen = f"{step.tool.name} answers differently when its call is sent again."
            yield seen, "Root resends a call whose reply was lost. Answer by its key, and refuse no repeat."
    if not agent.gated:
        return "no write was repeated"
    step, name, fix = (
        agent.gated.anew(),
        agent.gated.tool.name,
        "Keep one operation for each key, and end it once.",
    )
    with agent.calling(step):
        if agent.call(step).state != "waiting":
            yield f"{name} stops waiting when its call is sent again.", fix
    with agent.calling(step) as late:
        if late.state != "withdrawn":
            yield f"{name} opens again after it was withdrawn.", fix
    agent.settle(step := step.anew(), withdraw=True)
    with agent.calling(step) as late:
        if late.state != "withdrawn":
            yield f"{name} opens when it arrives after its withdrawal.", "Store an unknown key as withdrawn."
    return None
