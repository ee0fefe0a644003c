"""Playwright MCP, clicking through Root's pages with no WebMCP."""

import json
import re
from pathlib import Path
from time import monotonic

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from benchmarks.measure import timed
from benchmarks.work import APPROVE, person_script
from tests.harness.desktop import PATIENCE, browser_path
from tests.harness.mcp import Agent

PROGRAM = Path(__file__).with_name("node_modules") / "@playwright/mcp/cli.js"
SETTINGS = {
    "default": [],
    "tuned": ["--timeout-settle", "0"],
    # It never sees a page, so it works only with a script written beforehand.
    "blind": ["--timeout-settle", "0", "--snapshot-mode", "none"],
}

AT_REST = Path(__file__).with_name("rest.js").read_text()


def start(bench, stack, options):
    """A signed-in browser of the peer's own, and the SDK's client to it."""
    folder = bench.folder()
    cookie = stack.cookie(stack.account())
    cookie |= {"domain": "localhost", "path": "/", "url": None}
    (folder / "state.json").write_text(json.dumps({"cookies": [{k: v for k, v in cookie.items() if v}]}))
    (folder / "person.js").write_text(person_script(stack))
    browser = browser_path()
    fixed = "--headless --isolated --no-sandbox --viewport-size 1440x900 --storage-state state.json"
    arguments = [str(PROGRAM), *fixed.split(), "--init-script", "person.js", "--executable-path", browser]
    server = StdioServerParameters(command="node", args=[*arguments, *options], cwd=folder)
    portal = bench.enter_context(start_blocking_portal())
    return Agent(portal, bench.enter_context(portal.wrap_async_context_manager(Client(server)))), folder


class Peer:
    def __init__(self, bench, stack, samples, options):
        self.agent, self.folder = start(bench, stack, options)
        self.samples, self.skipped = samples, {}
        self.tool("browser_navigate", url=stack.origin)

    def tool(self, name, **arguments):
        reply = self.agent.use("call_tool", name, arguments)
        text = "".join(part.text for part in reply.content)
        assert not reply.is_error, text
        return text

    def _script(self, body):
        """Off the clock: setting up, and standing by for the person."""
        return self.tool("browser_run_code_unsafe", code=f"async (page) => {{ {body} }}")

    def _is_needless(self, search, following):
        if search not in self.skipped:
            found = self._script(f"return await page.locator({json.dumps(following.target)}).count()")
            self.skipped[search] = bool(re.search(r"Result\s+1\b", found))
        return self.skipped[search]

    def _act(self, act):
        if not act.text:
            return self.tool("browser_click", target=act.target)
        return self.tool("browser_type", target=act.target, text=act.text, submit=act.submit)

    def do(self, job):
        """The seconds spent in its calls. `acts` and `text` are what it did, and had to read."""
        self.samples.restore()
        self._script(f"await page.evaluate({AT_REST})")
        seconds, self.acts, self.text = 0, [], 0
        for act, following in zip(job.by_hand, [*job.by_hand[1:], None], strict=True):
            if act == APPROVE:
                self._script("await page.waitForFunction(() => person.approvals)")
                continue
            # A model would be thinking while the page catches up.
            self._script(f"await page.locator({json.dumps(act.target)}).waitFor()")
            if not (act.is_search and self._is_needless(act, following)):
                took, text = timed(self._act, act)
                seconds += took
                self.acts.append(act)
                # A reply may point to the file that holds the page's snapshot.
                files = re.findall(r"\[Snapshot\]\((.+?)\)", text)
                self.text += len(text) + sum(len((self.folder / name).read_text()) for name in files)
        deadline = monotonic() + PATIENCE
        while not self.samples.show_done(job):
            assert monotonic() < deadline, f"The peer did not finish {job.name}."
        return seconds
