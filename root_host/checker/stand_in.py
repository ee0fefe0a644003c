"""Plays Root for one provider. The browser's requests to Root's origin are answered here, never sent."""

import re
import secrets
from importlib.resources import files
from pathlib import Path
from typing import Any

from playwright.sync_api import BrowserContext, Frame, Request, Response, Route
from pydantic import TypeAdapter, ValidationError

from root_host.checker.findings import Broken
from root_host.checker.target import Target
from shared_domain.claims import Launch
from shared_domain.codes import explain
from shared_domain.contracts import SETTLE, Contract
from shared_domain.hosting.settings import BadSettings

# No one's real workspace, so that the check sees no records and a faulty write spoils none.
WORKSPACE = "rootdesk-check"

_HERE = Path(__file__).parent
_SCRIPTS = {
    "/checker/stand-in.js": _HERE / "stand-in.js",
    "/static/peer.js": Path(str(files("shared_domain.hosting") / "static" / "peer.js")),
}
_CONTRACTS = TypeAdapter(list[Contract])


class StandIn:
    def __init__(self, context: BrowserContext, target: Target) -> None:
        self.target, self.provider = target, target.provider
        self.person = Launch(
            workspace=target.test_data or WORKSPACE,
            operator=f"check-{secrets.token_hex(6)}",
            nonce="",
            sign_in=secrets.token_hex(8),
            name="rootdesk check",
            role="admin",
            locale="en-US",
            time_zone="UTC",
            currency="USD",
        )
        # What to give in place of a new launch token. An empty one means that nobody is signed in.
        self.token: str | None = None if self.provider.keys else ""
        self.tokens: list[str] = []
        self.blocked: set[str] = set()
        self.responses: list[Response] = []
        self.failures: list[Request] = []
        self.page = context.new_page()
        self.page.set_default_timeout(target.patience * 1000)
        self.page.add_init_script(path=_HERE / "watch.js")
        self.page.route(re.compile(f"^(?!{re.escape(self.provider.origin)}/)"), self._intercept)
        self.page.on("response", lambda response: self.responses.append(response))
        self.page.on("requestfailed", lambda request: self.failures.append(request))

    def _intercept(self, route: Route) -> None:
        url, origin = route.request.url, self.provider.origin
        path = url.removeprefix(self.target.root)
        if path == "/" and route.request.frame == self.page.main_frame:
            headers = {
                "Permissions-Policy": f'tools=(self "{origin}")',
                "Content-Security-Policy": f"frame-src {origin}",
                "Origin-Agent-Cluster": "?1",
            }
            route.fulfill(body="<!doctype html><body>", content_type="text/html", headers=headers)
        elif path == "/launch":
            route.fulfill(body=self._launch())
        elif path in _SCRIPTS:
            route.fulfill(path=_SCRIPTS[path], content_type="text/javascript")
        else:
            self.blocked.add("/".join(url.split("/")[:3]))
            route.abort()

    def _launch(self) -> str:
        if self.token is not None:
            return self.token
        claims = self.person.model_copy(update={"nonce": secrets.token_hex(12)})
        self.tokens.append(self.provider.sealer.seal("launch", claims))
        return self.tokens[-1]

    def _run(self, function: str, **arguments: Any) -> Any:
        script = "async ([name, data]) => (await import('/checker/stand-in.js'))[name](data)"
        return self.page.evaluate(script, [function, arguments])

    def ask(self, function: str, about: str, **arguments: Any) -> Any:
        answer = self._run(function, **arguments)
        if "trouble" in answer:
            fix = "Answer at once, and return errors as values: WebMCP drops the message of what is thrown."
            raise Broken(f"{about}: {answer['trouble']}.", fix)
        return answer.get("value")

    def load(self) -> None:
        """Open the window. `is_framed`, `trouble` and `is_native` then say how far it got."""
        self.responses.clear()
        self.failures.clear()
        self.page.goto(f"{self.target.root}/")
        self._run("open", url=self.provider.url, patience=self.target.patience)
        self.page.evaluate("0")  # Takes in the events that came with the load.
        documents = [each for each in self.responses if self._is_document(each.request)]
        self.failure = failure = next(
            (each.failure or "" for each in self.failures if self._is_document(each)), ""
        )
        self.document = documents[-1] if documents else None
        if not self.document and "BLOCKED_BY" not in failure:
            raise BadSettings(
                f"{self.provider.url} does not answer ({failure or 'timed out'}). Is it running?"
            )
        self.is_framed = bool(self.document and self.document.ok and not failure)
        self.trouble: str | None = self._run("started") if self.is_framed else "it did not load in the frame"
        self.is_native = False

    def _is_document(self, request: Request) -> bool:
        return request.is_navigation_request() and request.frame.parent_frame == self.page.main_frame

    @property
    def frame(self) -> Frame:
        return self.page.main_frame.child_frames[0]

    def inside(self, script: str, argument: Any = None) -> Any:
        """Run `(html, argument) => …` in the provider's page. A locator times out if that page hangs."""
        return self.frame.locator(":root").evaluate(script, argument)

    def listed(self, *, native: bool) -> list[Contract]:
        try:
            return _CONTRACTS.validate_python(self.ask("list", "Listing the tools", native=native))
        except ValidationError as error:
            fix = "Give each tool a name of letters, digits, _ . and -, a description and an inputSchema."
            raise Broken(f"It lists a malformed tool: {explain(error)}.", fix) from None

    def discover(self) -> list[Contract]:
        """As Root does it: by WebMCP if that gives the whole list, and else by the channel."""
        found = self.listed(native=True)
        self.is_native = any(each.name == SETTLE for each in found)
        return found if self.is_native or self.trouble else self.listed(native=False)
