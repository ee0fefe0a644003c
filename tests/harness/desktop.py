"""Root's page in a real browser, as the person and their agent use it."""

import json
import os
import shutil
from time import monotonic

from playwright.sync_api import expect

PATIENCE = 30
expect.set_options(timeout=PATIENCE * 1000)

# A browser whose agent sees the page's own tools, but whose pages cannot see into frames.
TOP_LEVEL_ONLY = """
if (document.modelContext) for (const name of ["getTools", "executeTool"])
  Object.defineProperty(document.modelContext, name, { value: undefined });
"""


def browser_path():
    """The headless shell is the same engine without the browser's own interface, at half the cost."""
    return (
        os.environ.get("ROOTDESK_TEST_BROWSER")
        or shutil.which("chromium-headless-shell")
        or shutil.which("chromium")
    )


def launch(playwright, webmcp=True, args=()):
    flags = ["--enable-features=WebMCP"] if webmcp else []
    return playwright.chromium.launch(
        executable_path=browser_path(),
        args=[*flags, "--disable-gpu", "--test-third-party-cookie-phaseout", *args],
    )


def bind(name):
    return {"$bind": name}


def step(id_, tool, **args):
    return {"id": id_, "tool": tool, "args": {name.rstrip("_"): value for name, value in args.items()}}


def reference_pass(subject="Stopped charging", customer="ada"):
    return [
        step("people", "customers.search_customers", query=customer),
        step("who", "customers.select_customer", from_=bind("people")),
        step("items", "catalog.search_products", query="silent mouse"),
        step("what", "catalog.select_product", from_=bind("items")),
        step("case", "cases.create_case", customer=bind("who"), product=bind("what"), subject=subject),
    ]


def statuses(report):
    return {each["id"]: each["status"] for each in report["steps"]}


class Desktop:
    def __init__(self, stack, page, account):
        self.stack, self.page, self.account = stack, page, account
        self.errors = []
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))

    def open(self, path="/"):
        self.page.goto(self.stack.origin + path)
        return self.connected()

    def reload(self):
        self.page.reload()
        return self.connected()

    def connected(self):
        self.has_webmcp = self.page.evaluate(
            "import('/app/static/gateway.js').then((m) => m.registered.promise)"
        )
        return self

    def ask(self, name, /, **data):
        """A request over the desktop's socket, as its own scripts make them."""
        script = "([name, data]) => import('/app/static/socket.js').then((m) => m.ask(name, data))"
        return self.page.evaluate(script, [name, data])

    def call(self, name, **arguments):
        """A gateway tool's whole reply: through WebMCP, or with none through the socket."""
        if not self.has_webmcp:
            return self.ask("gateway", name=name, input=json.dumps(arguments), call=os.urandom(8).hex())
        return self.page.webmcp.call_tool(name, arguments)

    def result(self, name, **arguments):
        reply = self.call(name, **arguments)
        assert reply["ok"], reply
        return reply["result"]

    def run(self, steps=None, **more):
        """The report of a run that needs nobody."""
        return self.result("execute_workflow", **({"steps": steps} if steps else {}), **more)

    def start(self, steps=None, **more):
        return self.run(steps, wait_seconds=0, **more)["workflow_id"]

    def report(self, run, **more):
        return self.result("inspect_workflow", workflow_id=run, **more)

    def ended(self, run):
        return self.report(run, wait_seconds=25)

    def until(self, run, condition):
        """The first report that meets the condition."""
        deadline = monotonic() + PATIENCE
        while not condition(report := self.report(run, wait_seconds=0.05)):
            assert monotonic() < deadline, report
        return report

    def waiting(self, run, window):
        def asks(report):
            assert report["status"] in ("running", "waiting"), report
            return any(each["window"] == window for each in report.get("waiting", ()))

        return self.until(run, asks)

    def window(self, label):
        return self.page.get_by_role("region", name=label, exact=True)

    def app(self, label):
        """Inside a window's frame."""
        return self.page.frame_locator(f'iframe[title="{label}"]')

    def frame(self, label):
        return self.page.locator(f'iframe[title="{label}"]').element_handle().content_frame()

    def show(self, label):
        self.page.get_by_role("button", name=f"Open {label}", exact=True).click()
        expect(self.window(label).locator(".window-loading")).to_be_hidden()
        return self.app(label)

    def press(self, label, button):
        self.app(label).get_by_role("button", name=button, exact=True).click()

    def approve(self, password=None):
        dialog = self.page.get_by_role("dialog", name="Approve")
        dialog.get_by_label("Password", exact=True).fill(password or self.stack.password)
        dialog.get_by_role("button", name="Approve", exact=True).click()


def open_desktop(browser, stack, account=None, *, script=None, **options):
    """In a browser context of its own, which the caller closes. `script` runs first in every document."""
    account = account or stack.account()
    context = browser.new_context(**{"viewport": {"width": 1440, "height": 900}} | options)
    context.set_default_timeout(PATIENCE * 1000)
    context.add_cookies([stack.cookie(account)])
    if script:
        context.add_init_script(script)
    return Desktop(stack, context.new_page(), account).open()
