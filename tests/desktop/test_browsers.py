"""Browsers that differ from the one that Root is best in, and pages that are slow or asleep."""

from pathlib import Path

from playwright.sync_api import expect

from tests.desktop.helpers import SEARCH, button, finish_pass, inspector
from tests.harness.desktop import TOP_LEVEL_ONLY, launch, step

# Each fakes one trait of a browser; see the comment at its head.
SCRIPTS = {path.stem: path.read_text() for path in Path(__file__).parent.glob("*.js")}
PRODUCTS = [step("found", "catalog.search_products", query="silent mouse")]
# Does not wait for the reply, which even with `wait_seconds=0` comes only once the tools are listed.
START = """async (steps) => {
  const { ask, on } = await import("/app/static/socket.js");
  on("welcome", ({ patience }) => (window.patience = patience));
  window.reply = ask("gateway", { name: "execute_workflow", input: JSON.stringify({ steps }), call: "late" });
}"""


def test_the_pass_with_no_webmcp_at_all(playwright, open_desktop, stack, request):
    stock = launch(playwright, webmcp=False)
    desktop = open_desktop(stack, browser=stock)
    request.node.parent.addfinalizer(stock.close)
    assert desktop.page.evaluate("document.modelContext") is None
    finish_pass(desktop)
    button(desktop.page, "Message channel").click()
    expect(inspector(desktop).get_by_text("chrome://flags/#enable-webmcp-testing")).to_be_visible()
    assert desktop.errors == []


def test_the_pass_with_only_top_level_webmcp(open_desktop, stack):
    desktop = open_desktop(stack, script=TOP_LEVEL_ONLY)
    assert desktop.has_webmcp
    finish_pass(desktop)
    expect(button(desktop.page, "Top-level WebMCP")).to_be_visible()


def test_registration_can_be_off_and_each_app_has_its_own_trial_token(own_desktop, own_stack):
    desktop, tokens = own_desktop(), {}
    desktop.page.on("response", lambda reply: tokens.update({reply.url: reply.headers.get("origin-trial")}))
    desktop.reload()
    finish_pass(desktop)
    documents = [f"{own_stack.origins[app]}/" for app in ("root", "cases", "catalog")]
    assert [tokens[url] for url in documents] == ["cm9vdA==", "Y2FzZXM=", None]
    assert [frame.webmcp.tools() for frame in desktop.page.frames] == [[]] * len(desktop.page.frames)
    expect(button(desktop.page, "Browser tools off")).to_be_visible()


def test_other_shapes_of_tool_give_the_same_fingerprint_and_still_show_drift(desktop):
    page, calls = desktop.page, []

    def fingerprint():
        return desktop.report(desktop.run(SEARCH)["workflow_id"], step="found")["steps"][0]["fingerprint"]

    usual = fingerprint()
    page.evaluate(SCRIPTS["tool-interface"])
    page.on("request", lambda sent: sent.url.endswith("/app/call") and calls.append(sent))
    for runs, as_text in enumerate((False, True), 1):
        page.evaluate("(asText) => Object.assign(faked, { asText, suffix: '' })", as_text)
        assert fingerprint() == usual
        prepared = desktop.result("prepare_workflow", steps=SEARCH)
        page.evaluate("faked.suffix = ' And more.'")
        assert desktop.run(**prepared)["error"]["code"] == "TOOL_DRIFT"
        assert page.evaluate("faked.executed") == len(calls) == runs


def test_a_provider_that_registers_its_tools_after_twelve_seconds(open_desktop, stack):
    desktop = open_desktop(stack, script=SCRIPTS["late-tools"])
    page = desktop.page
    page.evaluate(START, PRODUCTS)
    expect(desktop.app("Catalog").locator("html[data-held]")).to_be_attached()
    page.evaluate("skip(12_000)")
    expect(page.locator("[data-window=catalog] .window-problem")).to_have_attribute("hidden", "")
    desktop.frame("Catalog").evaluate("skip(12_000)")
    assert page.evaluate("reply")["result"]["status"] == "passed"
    # The server's clock cannot be moved, so it is asked how long it would have waited.
    assert page.evaluate("patience") > 12
    expect(button(desktop.page, "Native WebMCP")).to_be_visible()


def test_a_tab_that_was_hidden_for_seven_minutes_runs_the_next_step(open_desktop, stack):
    desktop, sockets = open_desktop(stack, script=SCRIPTS["asleep"]), []
    page = desktop.page
    desktop.run(SEARCH)
    page.on("websocket", lambda socket: sockets.append(socket.url))
    for frame in page.frames:
        frame.evaluate("sleepFor(7 * 60_000)")
    # The provider's own sign-in lapses long before that.
    page.context.clear_cookies(domain="customers.localhost")
    assert desktop.run([*SEARCH, {**PRODUCTS[0], "id": "more"}])["status"] == "passed"
    assert not [url for url in sockets if "/socket" in url]
