"""Checks of the provider's document: how it loads in Root's frame, and what it registers there."""

import re

from root_host.checker.agent import Agent
from root_host.checker.findings import Findings, Untried, some
from root_host.checker.stand_in import StandIn
from shared_domain.contracts import SETTLE, Contract

PHONE_WIDTH = 375

_STICKING_OUT = """(html) => {
  const scrolls = (each) => each && each !== document.body
    && (/auto|scroll/.test(getComputedStyle(each).overflowX) || scrolls(each.parentElement));
  const controls = [...document.querySelectorAll("a, button, input, select, textarea")]
    .filter((each) => each.checkVisibility() && !scrolls(each.parentElement));
  const edges = controls.map((each) => each.getBoundingClientRect().right);
  return Math.floor(Math.max(html.scrollWidth, ...edges));
}"""


def framing(root: StandIn, _agent: Agent) -> Findings:
    document = root.document
    # The stand-in's own frame-src stops a redirect to another origin.
    if "BLOCKED_BY_CSP" in root.failure or (document and not document.ok):
        answer = document.status if document else "a redirect to another origin"
        fix = "When Sec-Fetch-Dest is iframe, serve the page itself, asking for no cookie."
        yield f"It answers a frame's request with {answer}.", fix
        return None
    headers = document.headers if document else {}
    policies = re.findall(r"(?i)frame-ancestors[^;,\n]*", headers.get("content-security-policy", ""))
    named = [{source.rstrip("/") for source in policy.split()[1:]} for policy in policies]
    allow = f"Send Content-Security-Policy: frame-ancestors {root.target.root}"
    if not root.is_framed:
        options = headers.get("x-frame-options")
        said = policies[0] if policies else f"X-Frame-Options {options}" if options else root.failure
        yield f"It refuses to be framed: {said}.", f"{allow}. If Root is elsewhere, name it with --root."
    elif not any(sources <= {root.target.root, "'self'"} for sources in named):
        yield "Sites other than Root may frame it.", f"{allow}, and name no other."
    if document and headers.get("origin-agent-cluster") != "?1":
        seen = "It does not ask for a process of its own, so closing its window mid-call can crash the tab."
        yield seen, "Send Origin-Agent-Cluster: ?1"
    return None


def delegation(root: StandIn, _agent: Agent) -> Findings:
    if not root.inside("() => window.rootdeskCheck?.mayRegister()"):
        policy = root.document and root.document.headers.get("permissions-policy")
        seen = f"Root delegates tools, but the page may not register any. Its Permissions-Policy is: {policy}"
        yield seen, "Leave tools out of the app's Permissions-Policy, or write tools=(self)."
    return None


def cookies(root: StandIn, _agent: Agent) -> Findings:
    fetched = [each for each in root.responses if each.request.resource_type in ("document", "fetch", "xhr")]
    lines = [line for each in fetched for line in each.header_values("set-cookie")]
    if not lines and root.trouble:
        raise Untried("It set no cookie, and was not signed in.", "Mend the launch first.")
    lacks = {}
    for line in lines:
        pair, *attributes = re.sub(r"\s", "", line).split(";")
        given = {each.lower() for each in attributes}
        if lacking := [
            each for each in ("Secure", "SameSite=None", "Partitioned") if each.lower() not in given
        ]:
            lacks[pair.partition("=")[0]] = lacking
    for name, lacking in lacks.items():
        seen = f"The cookie {name} lacks {', '.join(lacking)}, so a cross-site frame loses it."
        yield seen, "Set cookies with Secure; SameSite=None; Partitioned."
    return None


def launch(root: StandIn, _agent: Agent) -> Findings:
    if root.trouble:
        fix = "Open the channel, trade the launch token for a cookie, and say ready, as runtime.js does."
        if root.tokens:
            fix = "See that it runs with the same id and key as the check, and that its cookie is kept."
        yield f"In Root's frame, {root.trouble.rstrip('.')}.", fix
    elif not root.tokens:
        yield (
            "It said ready without asking who is signed in.",
            "Ask Root for a launch token, and check its seal.",
        )
    if not root.ask("isUp", "/healthz"):
        seen = "Root's page cannot read /healthz, so it would say that the app is down while it loads."
        yield seen, "Answer GET /healthz with 200 and Access-Control-Allow-Origin: *"
    return None


def exposed_to(root: StandIn, _agent: Agent) -> Findings:
    attempts = root.inside("() => window.rootdeskCheck?.attempts ?? []")
    fix = f'Call registerTool(tool, {{exposedTo: ["{root.target.root}"]}}).'
    if not attempts:
        if root.trouble and (root.tokens or not root.provider.keys):
            raise Untried("It registered no tool, and was not signed in.", "Mend the launch first.")
        yield "It never registers a tool.", f"{fix} With the kit, leave ROOTDESK_REGISTER_TOOLS on."
    exposures = {each["name"]: {str(origin).rstrip("/") for origin in each["exposedTo"]} for each in attempts}
    if hidden := [name for name, origins in exposures.items() if root.target.root not in origins]:
        yield f"Not exposed to Root: {some(hidden)}.", fix
    if others := sorted(set().union(*exposures.values()) - {root.target.root}):
        yield f"Tools are exposed to {some(others)}.", fix
    return None


def _differing(one: list[Contract], other: list[Contract]) -> list[str]:
    ours, theirs = ({each.name: each.model_dump() for each in tools} for tools in (one, other))
    return sorted(name for name in ours | theirs if ours.get(name) != theirs.get(name))


def get_tools(root: StandIn, _agent: Agent) -> Findings:
    attempts = root.inside("() => window.rootdeskCheck?.attempts ?? []")
    if not attempts and root.trouble:
        raise Untried("It registered no tool.", "Mend the launch first.")
    found = root.listed(native=True)
    if refused := next((each for each in attempts if each.get("error")), None):
        seen = f"The browser refused {refused['name']}: {refused['error']:.200}"
        yield seen, "Register each name once, with a description, in a page that may use tools."
    if not any(each.name == SETTLE for each in found):
        seen = f"Root's getTools finds {len(found)} tools, and {SETTLE} is not among them."
        yield seen, f"Register every tool for Root before saying ready, with {SETTLE} last."
    elif not root.trouble and (differing := _differing(found, root.listed(native=False))):
        yield f"WebMCP and the channel disagree on {some(differing)}.", "Give both the same list."
    return f"{len(found)} tools"


def phone(root: StandIn, agent: Agent) -> Findings:
    widths = {"Its page": root.inside(_STICKING_OUT)}
    if agent.gated:
        with agent.calling(agent.gated.anew()):
            widths[f"The form of {agent.gated.tool.name}"] = root.inside(_STICKING_OUT)
    for what, width in widths.items():
        if width > PHONE_WIDTH:
            seen = f"{what} needs {width} px, and a phone gives it {PHONE_WIDTH}."
            yield seen, "Drop fixed widths, let rows wrap, and give a wide table a scroller of its own."
    return None


def without_webmcp(root: StandIn, agent: Agent) -> Findings:
    """It loads the page again, so it comes last."""
    step = agent.harmless()
    root.page.add_init_script("delete Document.prototype.modelContext")
    root.load()
    fix = "Use document.modelContext only if it exists, and answer list and call on the channel too."
    if root.trouble:
        yield f"With no WebMCP, {root.trouble.rstrip('.')}.", fix
    elif lost := sorted({each.name for each in agent.tools} - {each.name for each in root.discover()}):
        yield f"With no WebMCP, the channel does not list {some(lost)}.", fix
    else:
        with agent.calling(step) as outcome:
            if outcome.error:
                yield f"With no WebMCP, {step.tool.name} failed: {outcome.error.message}", fix
    return None
