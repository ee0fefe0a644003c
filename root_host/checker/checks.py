"""The checks in their order, and one run of them all."""

from collections.abc import Callable
from contextlib import closing
from typing import Literal

from playwright.sync_api import Browser, Error

from root_host.checker import call_checks, contract_checks, gate_check, page_checks
from root_host.checker.agent import Agent
from root_host.checker.findings import Broken, Findings, Problem, Report, Untried, Verdict
from root_host.checker.stand_in import StandIn
from root_host.checker.target import Target

Check = Callable[[StandIn, Agent], Findings]
Need = Literal["nothing", "frame", "key", "ready"]

# The Save gate comes before the other calls, which send a write only once it is known to wait.
CHECKS: list[tuple[Check, str, Need]] = [
    (page_checks.framing, "Framing headers", "nothing"),
    (page_checks.launch, "Launch", "key"),
    (page_checks.cookies, "Cookies in a cross-site frame", "frame"),
    (page_checks.delegation, "Permissions-Policy delegation", "frame"),
    (page_checks.exposed_to, "exposedTo", "frame"),
    (page_checks.get_tools, "Nested getTools", "frame"),
    (contract_checks.budgets, "Names and description budgets", "frame"),
    (contract_checks.schemas, "Strict schemas", "frame"),
    (gate_check.save_gate, "The Save gate", "ready"),
    (call_checks.tickets, "Refusal without a ticket", "ready"),
    (call_checks.malformed, "Malformed input", "ready"),
    (call_checks.repeated, "Repeated calls", "ready"),
    (page_checks.phone, "A phone-sized page", "ready"),
    (call_checks.signed_out, "Refusal when signed out", "ready"),
    (page_checks.without_webmcp, "Working without WebMCP", "ready"),
]


def _require(root: StandIn, need: Need) -> None:
    if need != "nothing" and not root.is_framed:
        raise Untried("It did not load in the frame.", "Mend the framing first.")
    if need in ("key", "ready") and not root.provider.keys:
        raise Untried(
            f"No settings give a key for {root.provider.origin}.",
            "Run this beside its .env, or with its ROOTDESK_ variables set, or with Root's --data-dir.",
        )
    if need == "ready" and root.trouble:
        raise Untried("It did not start.", "Mend the launch first.")


def _verdict(root: StandIn, agent: Agent, check: Check, title: str, need: Need) -> Verdict:
    verdict = Verdict(id=check.__name__, title=title, status="pass")
    try:
        _require(root, need)
        findings = check(root, agent)
        while True:
            seen, fix = next(findings)
            verdict.problems.append(Problem(seen=seen, fix=fix))
    except StopIteration as end:
        verdict.note = end.value
    except Untried as untried:
        if not verdict.problems:
            return verdict.model_copy(update={"status": "skip", "problems": [untried.problem]})
    except Broken as broken:
        verdict.problems.append(broken.problem)
    except Error as error:
        seen = f"The page stopped answering: {error.message.splitlines()[0]}"
        verdict.problems.append(Problem(seen=seen, fix="Keep the document in place: it must never navigate."))
    verdict.status = "fail" if verdict.problems else "pass"
    return verdict


def run(browser: Browser, target: Target) -> Report:
    # A page that was answered by interception counts as public, and may not frame a private address unasked.
    context = browser.new_context(
        viewport={"width": page_checks.PHONE_WIDTH, "height": 667},
        permissions=["local-network-access"],
        service_workers="block",
    )
    with closing(context):
        root = StandIn(context, target)
        root.load()
        agent = Agent(root)
        verdicts = [_verdict(root, agent, *each) for each in CHECKS]
    ok = all(each.status == "pass" for each in verdicts)
    return Report(
        url=target.provider.url, root=target.root, ok=ok, checks=verdicts, blocked=sorted(root.blocked)
    )
