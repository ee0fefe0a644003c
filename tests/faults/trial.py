"""One run with one fault: an agent over MCP, a person at the screen, and what each of them saw."""

import random
import threading
from contextlib import suppress
from time import monotonic, sleep

import httpx2
from playwright.sync_api import Error as BrowserError

from tests.faults import breaking
from tests.harness.desktop import bind, reference_pass, step

PATIENCE = 120
LABELS = {"customers": "Customers", "catalog": "Catalog", "cases": "Cases"}
# What the agent and then the person do, in order. The fault follows one of them.
MOMENTS = ("start", "pick", "type", "save case", "save note")
RACES = ("cancel", "take control")
FAULTS = (
    "reload Root",
    "reload a frame",
    "drop the socket",
    "use here",
    "kill Root",
    "kill a provider",
    "lose a reply",
    *RACES,
)  # The faults that are quick, and whose outcome hangs on milliseconds, come up twice as often.
_TURNS = (*FAULTS, "reload a frame", "drop the socket", "lose a reply", *RACES)

# Where a reply is lost, to which requests, and how many of those a run makes at least.
_REPLIES = [
    (None, '"reply":', 9),
    ("Customers", "/app/call", 5),
    ("Customers", "/app/(pick|save)", 2),
    ("Cases", "/app/call", 2),
    ("Cases", "/app/save", 1),
]

# Does the one thing that the screen asks for, and says what that was. It knows nothing of the run.
PERSON = """([marker, typed, lag]) => {
  const form = document.querySelector("form.write");
  const button = form?.querySelector("own" in form.dataset ? "[data-reject]" : "button.primary")
    ?? document.querySelector("[aria-label='Pick Ada Okafor']");
  if (!button || Date.now() - (button.pressed ?? 0) < 1000) return null;
  const subject = form?.querySelector("[name=subject]");
  if (form && !("own" in form.dataset) && subject?.value === marker && !typed) {
    subject.value += " edited";
    subject.dispatchEvent(new Event("input", { bubbles: true }));
    return "type";
  }
  button.pressed = Date.now();
  setTimeout(() => button.click(), lag);
  return !form ? "pick" : "own" in form.dataset ? "discard" : subject ? "save case" : "save note";
}"""

_READY = """(id) => import("/app/static/frames.js").then((frames) => new Promise((resolve, reject) => {
  frames.ready(id).then(() => resolve());
  setTimeout(() => reject(new Error(`${id} does not load`)), 60_000);
}))"""


def load_windows(desktop):
    """So that any of them can be hit from the first moment of a run."""
    for id_ in LABELS:
        desktop.page.evaluate(_READY, id_)


def has_ended(report):
    return report["status"] not in ("prepared", "running", "waiting") and "unknown" not in report


class Gateway:
    """Plain MCP requests, since here a broken connection is expected and is only tried again."""

    def __init__(self, origin, token):
        headers = {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}
        headers |= {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call"}
        self.web = httpx2.Client(base_url=origin, headers=headers, timeout=60, trust_env=False)

    def insist(self, name, **arguments):
        meta = {"protocolVersion": "2026-07-28", "clientCapabilities": {}}
        params = {
            "name": name,
            "arguments": arguments,
            "_meta": {f"io.modelcontextprotocol/{key}": value for key, value in meta.items()},
        }
        body, deadline = (
            {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params},
            monotonic() + PATIENCE,
        )
        reply = None
        while monotonic() < deadline:
            with suppress(httpx2.HTTPError, ValueError):
                response = self.web.post("/mcp", json=body, headers={"Mcp-Name": name}).raise_for_status()
                if (reply := response.json()["result"]["structuredContent"])["ok"]:
                    return reply["result"]
            sleep(0.2)
        raise TimeoutError(f"{name} kept failing: {reply}")


class Trial:
    def __init__(self, seed, number):
        self.marker, self.dice = f"chaos-{seed}-{number}.", random.Random(f"{seed}-{number}")
        self.fault = _TURNS[number % len(_TURNS)]
        self.moment = self.dice.choice(MOMENTS[-2:] if self.fault in RACES else MOMENTS)
        self.lag, self.delay = self.dice.uniform(0, 0.08), self.dice.uniform(0, 0.5) ** 2
        self.reports, self.done, self.injected, self.taken = [], [], False, None

    def __str__(self):
        when = "" if self.fault == "lose a reply" else f", {self.delay * 1000:.0f} ms after {self.moment}"
        return f"{self.marker} {self.fault}{when}"

    def _agent(self, gateway):
        """It sends the same request again and again, as an agent that gets no reply would."""
        note = step("note", "customers.add_note", customer=bind("who"), text=self.marker)
        plan = {"steps": [*reference_pass(self.marker), note], "request_id": self.marker}
        while not (self.reports and has_ended(self.reports[-1])) and monotonic() < self.deadline:
            self.reports.append(gateway.insist("execute_workflow", **plan, wait_seconds=0.4))
            if "unknown" in self.reports[-1]:
                sleep(0.1)

    def _lose_reply(self, desktop):
        """Armed before the run: one of its replies, chosen at random, is lost."""
        label, pattern, most = self.dice.choice(_REPLIES)
        document = desktop.frame(label) if label else desktop.page
        breaking.lose_reply(document, pattern, skip=self.dice.randrange(most))
        return document

    def _inject(self, desktop, gateway):
        stack, dice = desktop.stack, self.dice
        busy = "cases" if self.moment in ("type", "save case") else "customers"
        app = dice.choice([busy, busy, *LABELS])
        match self.fault:
            case "reload Root":
                desktop.reload()
            case "reload a frame":
                breaking.reload_frame(desktop, LABELS[app])
            case "drop the socket":
                breaking.drop_socket(desktop)
            case "use here":
                breaking.use_here(desktop, and_back=dice.random() < 0.5)
            case "kill Root":
                holders = stack.socket_holders() if stack.proxied else ()
                breaking.restart(stack, next(iter(holders), "root"))
            case "kill a provider":
                breaking.restart(stack, dice.choice(stack.nodes[app]))
            case "cancel":
                while not self.reports:
                    sleep(0.01)
                self.reports.append(
                    gateway.insist("cancel_workflow", workflow_id=self.reports[0]["workflow_id"])
                )
            case "take control":
                desktop.window(LABELS[busy]).locator("[data-action=take-control]").dispatch_event("click")
                self.taken = busy

    def _act(self, desktop):
        for frame in desktop.page.main_frame.child_frames:
            # The frame may be on its way out.
            with suppress(BrowserError):
                if did := frame.evaluate(PERSON, [self.marker, "type" in self.done, self.lag * 1000]):
                    self.done.append(did)
                    return did
        return None

    def play(self, desktop, gateway):
        load_windows(desktop)
        self.deadline = monotonic() + PATIENCE
        armed = self._lose_reply(desktop) if self.fault == "lose a reply" else None
        agent = threading.Thread(target=self._agent, args=[gateway], daemon=True)
        agent.start()
        did = "start"
        while agent.is_alive():
            if did == self.moment and not armed and not self.injected:
                sleep(self.delay)
                self._inject(desktop, gateway)
                self.injected = True
            if not (did := self._act(desktop)):
                agent.join(0.04)
        if armed:
            self.injected = armed.evaluate("() => !faults.lose || void (faults.lose = null)")
        if self.taken:
            desktop.window(LABELS[self.taken]).get_by_role("button", name="Hand back").dispatch_event("click")
