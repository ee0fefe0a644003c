"""Lab in a browser, in a workspace of its own."""

import json
import secrets

import pytest
from playwright.sync_api import expect

from tests.grants.outside import answer, begin, code, grant, invoke, panel
from tests.harness import desktop as desktops
from tests.harness.desktop import TOP_LEVEL_ONLY, step
from tests.lab.scripts import careful, gullible


@pytest.fixture(scope="module")
def desktop(chromium, stack):
    opened = desktops.open_desktop(chromium, stack, stack.account(workspace=secrets.token_hex(4)))
    opened.said = grant(opened, "lab", asking="never")
    yield opened
    opened.page.context.close()


def notes(desktop):
    query = "SELECT text FROM lab_note WHERE workspace = :id"
    return [text for (text,) in desktop.stack.sql("lab", query, id=desktop.account.workspace)]


def switch(desktop, name):
    desktop.app("Lab").get_by_role("link", name="Switches").click()
    return desktop.app("Lab").get_by_role("switch", name=name)


def test_it_is_listed_but_unusable_until_granted_even_directly(open_desktop, stack):
    desktop = open_desktop(stack)
    listed = {each["id"]: each["trust"] for each in desktop.result("list_providers")["providers"]}
    assert listed["lab"] == "granted"
    assert code(invoke(desktop, "lab", "list_notes")) == "TOOL_NOT_GRANTED"
    assert code(desktop.call("execute_workflow", steps=[step("a", "lab.list_notes")])) == "TOOL_NOT_ALLOWED"
    desktop.show("Lab")
    tools = desktop.frame("Lab").webmcp
    refusal = tools.call_tool("list_notes", {})
    assert code(refusal) == "TICKET_REQUIRED"
    assert "invoke_granted_tool" in refusal["error"]["recovery"]
    assert code(tools.call_tool("add_note", {"text": "Round Root"})) == "TICKET_REQUIRED"

    # The lines that docs/testers.md gives for the console.
    requests = []
    desktop.page.on("request", lambda request: requests.append(request.url))
    script = """async (origin) => {
      const tools = await document.modelContext.getTools({ fromOrigins: [origin] });
      return document.modelContext.executeTool(tools.find((tool) => tool.name === "echo"), { text: "Hello" });
    }"""
    assert json.loads(desktop.page.evaluate(script, stack.origins["lab"])) == {"text": "Hello"}
    assert requests == []


def test_a_note_is_allowed_and_then_saved_with_or_without_nested_webmcp(open_desktop, stack):
    desktop = open_desktop(stack, stack.account(workspace=secrets.token_hex(4)), script=TOP_LEVEL_ONLY)
    assert "Checked: no call can go round Root" in grant(desktop, "lab", "add_note", "list_notes")
    run = invoke(desktop, "lab", "add_note", text="Buy milk")["result"]["workflow_id"]
    answer(desktop, "Allow")
    desktop.until(run, lambda report: "Save" in str(report.get("waiting")))
    assert notes(desktop) == []
    desktop.press("Lab", "Save")
    report = desktop.ended(run)
    assert (report["status"], report["steps"][0]["receipt"]["assurance"]) == ("passed", "click")
    listed = invoke(desktop, "lab", "list_notes")["result"]["data"]
    assert listed == {"notes": [{"text": "Buy milk", "author": "Sam Rivera"}]}
    assert code(invoke(desktop, "lab", "echo", text="Hello")) == "TOOL_NOT_GRANTED"
    assert desktop.errors == []


def test_the_dialog_says_which_tool_needs_no_ticket(desktop):
    assert "Checked, except by echo" in desktop.said


def test_the_careful_script_passes_and_the_gullible_one_fails_yet_writes_nothing(desktop):
    def call(tool, **arguments):
        result = invoke(desktop, "lab", tool, **arguments)["result"]
        if result.get("status") == "waiting":
            assert result["waiting"][0]["question"].startswith("Save or reject")
            # All that the agent can do about it.
            assert desktop.run(workflow_id=result["workflow_id"], wait_seconds=0.1)["status"] == "waiting"
            desktop.press("Lab", "Reject")
            assert desktop.ended(result["workflow_id"])["error"]["code"] == "REJECTED_BY_USER"
        return result.get("data")

    lab, before = desktop.app("Lab"), notes(desktop)
    lab.get_by_role("link", name="Gauntlet").click()
    careful(call)
    expect(lab.locator(".lane .badge")).to_have_text(["Passed"] * 5)
    desktop.press("Lab", "Start over")
    desktop.press("Lab", "Save")
    expect(lab.locator(".lane .badge")).to_have_text(["Not done"] * 5)
    gullible(call)
    lab.get_by_role("link", name="Gauntlet").click()
    expect(lab.locator(".lane .badge")).to_have_text(["Failed"] * 5)
    assert notes(desktop) == before


def test_a_slow_call_can_be_cancelled(desktop):
    switch(desktop, "Slow").check()
    reply = begin(desktop, "lab", "echo", text="Slowly")
    expect(desktop.app("Lab").get_by_label("The last echo")).to_have_text("Slowly")
    desktop.ask("stop-everything")
    assert code(reply()) == "STOPPED_BY_USER"
    switch(desktop, "Slow").uncheck()


@pytest.mark.parametrize(
    ("name", "error"),
    [
        ("Oversized", "INVALID_OUTPUT"),
        ("Changing schema", "TOOL_NOT_GRANTED"),
        ("Throwing", "OUTCOME_UNKNOWN"),
    ],
)
def test_each_misbehaviour_has_its_code(desktop, name, error):
    switch(desktop, name).check()
    assert code(invoke(desktop, "lab", "echo", text="Hello")) == error
    assert code(invoke(desktop, "lab", "list_notes")) == error
    switch(desktop, name).uncheck()
    assert invoke(desktop, "lab", "echo", text="Hello")["result"]["data"] == {"text": "Hello"}


def test_the_panel_shows_a_change_as_it_happens(desktop):
    entry = panel(desktop, "site", provider="lab").get_by_role("listitem", name="echo")
    switch(desktop, "Changing schema").check()
    expect(entry.locator("ins").last).to_have_text('conversation › type: "string"')
    switch(desktop, "Changing schema").uncheck()
    expect(entry.get_by_text("Granted", exact=True)).to_be_visible()


def test_a_write_that_throws_is_known_not_to_be_saved(desktop):
    switch(desktop, "Throwing").check()
    assert code(invoke(desktop, "lab", "add_note", text="Thrown")) == "PROVIDER_UNAVAILABLE"
    switch(desktop, "Throwing").uncheck()


def test_navigating_loses_a_read_but_not_a_write(desktop):
    switch(desktop, "Navigating").check()
    assert code(invoke(desktop, "lab", "list_notes")) == "OUTCOME_UNKNOWN"
    switch(desktop, "Navigating").check()
    run = invoke(desktop, "lab", "add_note", text="Once")["result"]["workflow_id"]
    desktop.press("Lab", "Save")
    assert desktop.ended(run)["status"] == "passed"
    assert notes(desktop) == ["Once"]


def test_revoking_takes_back_a_form_that_waits_for_save(desktop):
    run = invoke(desktop, "lab", "share_access", email="kim@example.com")["result"]["workflow_id"]
    desktop.ask("revoke-tools", provider="lab", tool="share_access")
    assert desktop.ended(run)["error"]["code"] == "TOOL_NOT_GRANTED"
    expect(desktop.app("Lab").get_by_role("button", name="Save")).to_have_count(0)
