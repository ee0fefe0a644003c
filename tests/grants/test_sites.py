"""Adding and testing a site, and calls that get no answer."""

import pytest
from playwright.sync_api import expect

from root_host.grants import store
from root_host.launcher.serving import factories
from tests.grants.outside import Sites, add, answer, code, grant, invoke, panel
from tests.harness import desktop as desktops
from tests.harness.desktop import TOP_LEVEL_ONLY
from tests.harness.mcp import connect, token_for
from tests.harness.stack import Stack, free_ports


@pytest.fixture(scope="module")
def impatient(chromium, tmp_path_factory):
    """A desktop with a site of each sort, on a Root that waits 3 s for one."""
    apps, settings = {"root": factories()["root"]}, {"ROOTDESK_ANSWER_SECONDS": "3"}
    with Stack(tmp_path_factory.mktemp("alone"), apps=apps, settings=settings) as alone, Sites() as sites:
        sites.root, account = alone.origin, alone.account()
        for page in ("unexposed", "unframed", "toolless", "moved", "down", "good"):
            port = free_ports(1)[0] if page == "down" else sites.server_port
            host = "moved" if page == "moved" else "shelf"
            store.add_site(
                alone.database("root"), account, page, f"http://{host}.localhost:{port}", f"/{page}"
            )
        desktop = desktops.open_desktop(chromium, alone, account)
        yield desktop
        desktop.page.context.close()
        sites.shutdown()


def load(desktop, *sites):
    """However long that takes on a busy machine."""
    script = (
        "(ids) => import('/app/static/frames.js').then((m) => Promise.all(ids.map(m.ready))).then(() => {})"
    )
    desktop.page.evaluate(script, list(sites))


def test_the_operator_is_told_what_was_seen_and_how_to_mend_it(impatient):
    """The browser hides which of the first three it is, so each is told with its look."""
    root = impatient.stack.origin
    silent = [
        "Root saw no tools",
        f'exposedTo: ["{root}"]',
        f"frame-ancestors {root}",
        "never registers a tool",
    ]
    told = dict.fromkeys(["site-unexposed", "site-unframed", "site-toolless"], silent)
    told |= {"site-down": ["Nothing answered at"], "site-moved": ["sent its window to another origin"]}
    load(impatient, *told)
    script = """async (ids) => {
      const { ask } = await import('/app/static/socket.js');
      return Promise.all(ids.map((provider) => ask('test-site', { provider })));
    }"""
    for reply, phrases in zip(impatient.page.evaluate(script, list(told)), told.values(), strict=True):
        alert = panel(impatient, reply["open"], **reply["query"]).get_by_role("alert")
        for phrase in phrases:
            expect(alert).to_contain_text(phrase)


def test_a_call_is_sent_once_through_silence_and_a_crash_and_a_question_lapses(impatient):
    desktop, stack, site = impatient, impatient.stack, "site-good"
    load(desktop, site)
    grant(desktop, site, "slow_read", "slow_write")
    assert code(invoke(desktop, site, "slow_read")) == "OUTCOME_UNKNOWN"

    run = invoke(desktop, site, "slow_write")["result"]["workflow_id"]
    answer(desktop, "Allow")
    desktop.frame("good").wait_for_function("held.length === 2", polling=20)
    stack.kill("root")
    stack.children["root"].environment["ROOTDESK_PERSON_SECONDS"] = "1"
    stack.revive("root")
    assert desktop.ended(run)["error"]["code"] == "OUTCOME_UNKNOWN"

    run = invoke(desktop, site, "slow_write")["result"]["workflow_id"]
    assert desktop.ended(run)["error"]["code"] == "NO_RESPONSE"
    assert [name for name, _ in desktop.frame("good").evaluate("calls")] == ["slow_read", "slow_write"]


def test_a_browser_that_cannot_see_into_frames_says_so(open_desktop, stack, sites):
    shown = add(open_desktop(stack, script=TOP_LEVEL_ONLY), "Shelf", sites.origin)
    expect(shown.get_by_role("alert")).to_contain_text("enable-webmcp-testing")


def test_a_site_from_refused_addresses_to_its_removal(desktop, sites, stack):
    sites.root = stack.origin
    form = panel(desktop, "sites")
    for label, url, reason in [
        ("Mine", stack.origin, "host of Root"),
        ("Neighbour", f"localhost:{sites.server_port}", "whose cookies would be sent there"),
        ("Other cases", stack.origins["cases"], "host of Cases"),
        ("root", sites.origin, "is taken"),
    ]:
        form.get_by_label("Label", exact=True).fill(label)
        form.get_by_label("URL").fill(url)
        form.get_by_role("button", name="Add and test").click()
        expect(form.get_by_role("alert")).to_contain_text(reason)
    assert sites.requests == []

    site = "site-late-shelf"
    expect(add(desktop, "Late shelf", f"{sites.origin}/late").get_by_role("listitem")).to_have_count(5)
    mark = panel(desktop).get_by_label("Grant lend").get_attribute("value")
    assert "prove" in desktop.ask("grant-tools", provider=site, tools=[mark])
    assert code(invoke(desktop, site, "lend", title="Emma")) == "TOOL_NOT_GRANTED"
    grant(desktop, site, "lend", asking="never")
    grant(desktop, site, "books.count", asking="always")

    desktop.reload()
    reply = invoke(desktop, site, "lend", title="Emma")
    assert (reply["changed"], reply["result"]["data"]) == (True, "Lent Emma")
    run = invoke(desktop, site, "books.count")["result"]["workflow_id"]
    answer(desktop, "Allow")
    assert desktop.ended(run)["data"] == {"books": 3}

    for terms in ({"read_only": True}, {"providers": ["site-other"]}):
        with connect(stack.origin, token_for(stack, desktop.account, **terms)) as agent:
            assert code(invoke(agent, site, "lend", title="Emma")) == "FORBIDDEN"
    stack.sql("root", "UPDATE account SET role = 'viewer' WHERE id = :id", id=desktop.account.id)
    desktop.reload()
    assert code(invoke(desktop, site, "lend", title="Emma")) == "FORBIDDEN"

    panel(desktop, "site", provider=site).get_by_role("button", name="Remove Late shelf").click()
    with desktop.page.expect_event("load"):
        desktop.page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    assert code(invoke(desktop.connected(), site, "books.count")) == "UNKNOWN_PROVIDER"
    assert not stack.sql("root", "SELECT id FROM tool_grant WHERE account = :id", id=desktop.account.id)
