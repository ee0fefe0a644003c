import secrets

import pytest
from playwright.sync_api import expect

from tests.harness.desktop import TOP_LEVEL_ONLY, reference_pass, statuses


def cases_about(stack, subject):
    return stack.sql("cases", 'SELECT id FROM "support_case" WHERE subject = :subject', subject=subject)


@pytest.mark.parametrize("script", [None, TOP_LEVEL_ONLY], ids=["native", "channel"])
def test_the_reference_pass(open_desktop, stack, script):
    desktop = open_desktop(stack, script=script)
    proposed, edited = secrets.token_hex(4), secrets.token_hex(4)
    run = desktop.start(reference_pass(proposed))

    desktop.waiting(run, "customers")
    report = desktop.until(run, lambda report: statuses(report)["what"] == "passed")
    assert report["waiting"] == [
        {"step": "who", "window": "customers", "question": "Pick one customer from 2 matches"}
    ]
    desktop.press("Customers", "Pick Ada Okafor")

    cases = desktop.app("Cases")
    expect(cases.get_by_label("Subject")).to_have_value(proposed)
    expect(cases.locator(".field.filled .chip-label")).to_have_text(["Ada Okafor", "Silent Mouse"])
    assert not cases_about(stack, proposed)
    cases.get_by_label("Subject").fill(edited)
    desktop.press("Cases", "Save")

    reply = desktop.call("inspect_workflow", workflow_id=run, wait_seconds=25)
    assert (reply["changed"], reply["result"]["status"]) == (True, "passed")
    receipt = reply["result"]["steps"][-1]["receipt"]
    assert receipt["edits"] == {"subject": {"proposed": proposed, "saved": edited}}
    assert (receipt["proposer"], receipt["approver"], receipt["assurance"]) == (
        "Browser agent",
        "Sam Rivera",
        "click",
    )
    assert len(cases_about(stack, edited)) == 1
    transport = desktop.page.evaluate("import('/app/static/relay.js').then((m) => m.transportOf('cases'))")
    assert transport == ("channel" if script else "native")
    assert desktop.errors == []
