"""Adding and testing a site, on a Root alone that is less patient than usual."""

import pytest
from playwright.sync_api import expect

from root_host.launcher.serving import factories
from tests.grants.outside import add, answer, code, grant, invoke, panel
from tests.harness.desktop import TOP_LEVEL_ONLY
from tests.harness.mcp import connect, token_for
from tests.harness.stack import Stack, free_ports


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    apps, settings = {"root": factories()["root"]}, {"ROOTDESK_ANSWER_SECONDS": "3"}
    with Stack(tmp_path_factory.mktemp("alone"), apps=apps, settings=settings) as started:
        yield started


@pytest.fixture
def desktop(open_desktop, alone, sites):
    sites.root = alone.origin
    return open_desktop(alone)


def test_the_operator_is_told_what_was_seen_and_how_to_mend_it(desktop, sites, alone):
    """Field case 2. The browser hides which of the first three it is, so each is told with its look."""
    pages = ("unexposed", "unframed", "toolless", "moved")
    urls = {page: f"{sites.origin}/{page}" for page in pages}
    urls["down"] = f"http://shelf.localhost:{free_ports(1)[0]}/"
    for label, url in urls.items():
        with desktop.page.expect_event("load"):
            desktop.page.evaluate(
                "(site) => void import('/app/static/socket.js').then((m) => m.ask('add-site', site))",
                {"label": label, "url": url},
            )
        desktop.connected()

    def found(*labels):
        script = """async (ids) => {
          const { ask } = await import('/app/static/socket.js');
          return Promise.all(ids.map((provider) => ask('test-site', { provider, reload: true })));
        }"""
        for reply in desktop.page.evaluate(script, [f"site-{label}" for label in labels]):
            yield panel(desktop, reply["open"], **reply["query"]).get_by_role("alert")

    for alert in found("unexposed", "unframed", "toolless"):
        expect(alert).to_contain_text("The site answered, but Root saw no tools in 3 seconds")
        expect(alert).to_contain_text(f'exposedTo: ["{alone.origin}"]')
        expect(alert).to_contain_text(f"frame-ancestors {alone.origin}")
        expect(alert).to_contain_text("never registers a tool")
    expect(next(found("down"))).to_contain_text("Nothing answered at http://shelf.localhost")
    expect(next(found("moved"))).to_contain_text("sent its window to another origin")


def test_a_browser_that_cannot_see_into_frames_says_so(open_desktop, alone, sites):
    shown = add(open_desktop(alone, script=TOP_LEVEL_ONLY), "Shelf", sites.origin)
    expect(shown.get_by_role("alert")).to_contain_text("enable-webmcp-testing")


def test_bad_sites_are_refused_with_the_reason(desktop, sites, alone):
    form = panel(desktop, "sites")
    for label, url, reason in [
        ("Mine", alone.origin, "host of Root"),
        ("Neighbour", f"localhost:{sites.server_port}", "whose cookies would be sent there"),
        ("root", sites.origin, "is taken"),
    ]:
        form.get_by_label("Label", exact=True).fill(label)
        form.get_by_label("URL").fill(url)
        form.get_by_role("button", name="Add and test").click()
        expect(form.get_by_role("alert")).to_contain_text(reason)
    assert sites.requests == []


def test_a_late_site_from_adding_to_removing(desktop, sites, alone):
    site = "site-late-shelf"
    expect(add(desktop, "Late shelf", f"{sites.origin}/late").get_by_role("listitem")).to_have_count(5)
    mark = panel(desktop).get_by_label("Grant lend").get_attribute("value")
    assert "prove" in desktop.ask("grant-tools", provider=site, tools=[mark])
    assert code(invoke(desktop, site, "lend", title="Emma")) == "TOOL_NOT_GRANTED"
    grant(desktop, site, "lend", "slow_read", asking="never")
    grant(desktop, site, "books.count", asking="always")

    desktop.reload()
    reply = invoke(desktop, site, "lend", title="Emma")
    assert (reply["changed"], reply["result"]["data"]) == (True, "Lent Emma")
    run = invoke(desktop, site, "books.count")["result"]["workflow_id"]
    answer(desktop, "Allow")
    assert desktop.ended(run)["data"] == {"books": 3}
    assert code(invoke(desktop, site, "slow_read")) == "OUTCOME_UNKNOWN"
    assert [name for name, _ in desktop.frame("Late shelf").evaluate("calls")] == [
        "lend",
        "books.count",
        "slow_read",
    ]

    for terms in ({"read_only": True}, {"providers": ["site-other"]}):
        with connect(alone.origin, token_for(alone, desktop.account, **terms)) as agent:
            assert code(invoke(agent, site, "lend", title="Emma")) == "FORBIDDEN"
    alone.sql("root", "UPDATE account SET role = 'viewer' WHERE id = :id", id=desktop.account.id)
    desktop.reload()
    assert code(invoke(desktop, site, "lend", title="Emma")) == "FORBIDDEN"

    panel(desktop, "site", provider=site).get_by_role("button", name="Remove Late shelf").click()
    with desktop.page.expect_event("load"):
        desktop.page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    assert code(invoke(desktop.connected(), site, "books.count")) == "UNKNOWN_PROVIDER"
    assert not alone.sql("root", "SELECT id FROM tool_grant WHERE account = :id", id=desktop.account.id)
