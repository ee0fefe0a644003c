import json
import re
import secrets

from playwright.sync_api import expect

from shared_domain.manifest import DEMO_WORKSPACE
from tests.desktop.helpers import SEARCH, button, cases_about, inspector, open_panel, palette
from tests.harness.desktop import bind, step


def test_a_newcomer_tries_it_follows_it_and_keeps_it(desktop, open_desktop, stack):
    page, panel, subject = desktop.page, inspector(desktop), f"<b>{secrets.token_hex(4)}</b>"
    button(page, "Try it").click()
    graph = panel.get_by_role("group", name="Steps").get_by_role("button")
    states = [re.compile(r"\d+ matches"), "1 match", "Waiting for you", "Silent Mouse", "Not started"]
    expect(graph).to_contain_text(states)
    expect(page).to_have_title("(1) Root")
    desktop.press("Customers", "Pick Ada Okafor")
    expect(graph.last).to_contain_text("Waiting for you")
    desktop.app("Cases").get_by_label("Subject").fill(subject)
    desktop.press("Cases", "Save")
    expect(graph.last).to_contain_text("Saved")
    expect(page).to_have_title("Root")
    assert len(cases_about(stack, subject)) == 1

    graph.last.click()
    details = panel.locator("details[open]")
    for text in (
        "Sam Rivera, with a click",
        f"Stopped charging {subject}",
        stack.origins["cases"],
        "With a person",
    ):
        expect(details).to_contain_text(text)
    expect(panel.locator("details", has_text="Customers · Ada Okafor")).to_contain_text("Picked bySam Rivera")
    expect(panel.locator("details", has_text="Catalog · Silent Mouse")).to_contain_text("the only match")

    with page.expect_download() as download:
        panel.get_by_role("link", name="Export evidence").click()
    evidence = json.loads(download.value.path().read_text())
    run, (_, who, _, what, case) = evidence["workflow_id"], evidence["steps"]
    assert [each["result"]["record"]["picked_by"] for each in (who, what)] == ["person", "only_match"]
    in_full = desktop.report(run, step="case")["steps"][0]
    assert (case["receipt"]["edits"], case["fingerprint"]) == (
        in_full["receipt"]["edits"],
        in_full["fingerprint"],
    )
    stranger = open_desktop(stack, stack.account(workspace=secrets.token_hex(4)))
    expect(stranger.page.get_by_role("button", name="Start with your records")).to_be_visible()
    expect(button(stranger.page, "Try it")).to_have_count(0)
    assert stranger.page.request.get(download.value.url).status == 404
    expect(open_panel(stranger, "run-details", id=run)).to_contain_text("no longer in your history")

    title = panel.get_by_label("Keep as a playbook")
    title.fill("open a CASE")
    button(panel, "Save as playbook").click()
    expect(panel.get_by_role("alert")).to_contain_text("has that title already")
    title.fill("Mouse trouble")
    button(panel, "Save as playbook").click()
    expect(panel.get_by_label("Search customers")).to_have_value("ada")

    def offered(to):
        return [each["name"] for each in to.result("list_providers")["playbooks"]]

    assert "mouse_trouble" in offered(desktop) and "mouse_trouble" not in offered(stranger)
    assert desktop.result("prepare_workflow", playbook="mouse_trouble")["workflow_id"]
    button(panel, "Delete Mouse trouble").click()
    button(page.get_by_role("dialog"), "Delete").click()
    expect(panel.get_by_role("heading", name="Playbooks")).to_be_visible()
    assert "mouse_trouble" not in offered(desktop)

    button(panel, "Activity").click()
    search = panel.get_by_role("searchbox", name="Search history")
    search.fill("OKAFOR mouse")
    expect(panel.get_by_role("listitem")).to_have_text([re.compile(r"Open a case\s*Done, saved · Playbook")])
    search.fill("okafor keyboard")
    expect(panel).to_contain_text("No run matches")
    assert desktop.errors == []


def test_a_redraw_keeps_typing_and_a_hidden_inspector_and_watch_pace_are_kept(desktop, stack):
    page, panel = desktop.page, inspector(desktop)
    desktop.run(SEARCH, title="Quince one")
    search = panel.get_by_role("searchbox")
    search.press_sequentially("quince")
    desktop.run(SEARCH, title="Quince two")
    expect(panel.get_by_role("listitem")).to_contain_text(["Quince two", "Quince one"])
    expect(search).to_be_focused()
    expect(search).to_have_value("quince")

    button(panel, "Hide the inspector").click()
    button(page, "Inspector").click()
    expect(search).to_have_value("quince")

    watch = open_panel(desktop, "settings").get_by_label("Watch")
    watch.check()
    expect(watch).to_have_attribute("checked", "")
    button(panel, "Hide the inspector").click()
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda text: sent.append(text)))
    desktop.reload()
    run = desktop.run(SEARCH)["workflow_id"]
    evidence = page.request.get(f"{stack.origin}/runs/{run}/evidence.json").json()
    assert evidence["steps"][0]["seconds"]["worked"] >= 1
    expect(panel).to_be_hidden()
    assert sent and not [text for text in sent if "draw-panel" in text]


def test_a_tester_runs_a_tool_from_its_form_and_copies_a_working_snippet(open_desktop, stack):
    desktop = open_desktop(stack, permissions=["clipboard-read", "clipboard-write"])
    page, panel = desktop.page, open_panel(desktop, "apps")
    panel.get_by_role("button", name=stack.origins["customers"]).click()
    expect(panel).to_contain_text("Native WebMCP")
    panel.get_by_text("List these tools from the console").click()
    button(panel, "Copy snippet").click()
    expect(page.get_by_role("alert").filter(has_text="Copied")).to_be_visible()
    snippet = page.evaluate("navigator.clipboard.readText()")
    names = page.evaluate(f"async () => ({snippet}).map((tool) => tool.name)")
    assert "search_customers" in names and "execute_workflow" not in names

    panel.get_by_role("button", name="open_customer").click()
    button(panel, "Run").click()
    expect(panel.get_by_role("alert")).to_have_text("Customer: open one in Customers first.")
    palette(desktop, "lovelace", "Ada Lovelace")
    expect(desktop.app("Customers").get_by_role("heading", name="Ada Lovelace")).to_be_visible()
    expect(panel.locator(".chip")).to_have_text("Ada Lovelace")
    button(panel, "Run").click()
    expect(panel.locator("details[open]")).to_contain_text("RecordAda Lovelace")

    open_panel(desktop, "tool-details", provider="customers", tool="search_customers")
    panel.get_by_label("Query").fill("okafor")
    button(panel, "Run").click()
    expect(panel.locator("details[open]")).to_contain_text("First rowsAda Okafor")
    assert desktop.errors == []


def test_a_colleagues_request_reaches_an_approver_who_has_not_opened_the_app(own_desktop, own_stack):
    approver = own_desktop(own_stack.account("approver", DEMO_WORKSPACE, "Kim Park"))
    clerk = own_desktop(own_stack.account("operator", DEMO_WORKSPACE, "Noor Ali"))
    found = step("found", "catalog.search_orders", query="1001")
    order = step("order", "catalog.select_order", from_=bind("found"))
    run = clerk.start([found, order, step("credit", "cases.request_credit", order=bind("order"))])
    clerk.waiting(run, "cases")
    clerk.press("Cases", "Save")
    expect(inspector(clerk)).to_contain_text("With a colleague")
    expect(clerk.page).to_have_title("Root")
    expect(open_panel(clerk, "waiting")).to_contain_text("Waiting for a colleague")

    expect(approver.page).to_have_title("(1) Root")
    expect(approver.window("Cases")).to_be_hidden()
    open_panel(approver, "waiting").get_by_role("button", name="Noor Ali asks").click()
    approver.app("Cases").get_by_role("button", name="Decline").click()
    approver.press("Cases", "Save")
    expect(approver.page).to_have_title("Root")
    assert clerk.ended(run)["error"]["code"] == "REJECTED_BY_USER"
