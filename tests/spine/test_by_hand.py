"""With no agent and no WebMCP."""

import secrets

from playwright.sync_api import expect

NO_WEBMCP = "delete Document.prototype.modelContext"


def test_a_case_by_hand(open_desktop, stack):
    desktop, subject = open_desktop(stack, script=NO_WEBMCP), secrets.token_hex(4)
    assert not desktop.has_webmcp
    cases = desktop.show("Cases")
    desktop.press("Cases", "New case")
    cases.get_by_label("Subject").fill(subject)
    cases.get_by_role("group", name="Customer").get_by_role("button").click()
    desktop.app("Customers").get_by_role("dialog").get_by_role("searchbox").fill("okafor")
    desktop.press("Customers", "Pick Ada Okafor")
    expect(cases.locator(".chip-label")).to_have_text(["Ada Okafor"])
    desktop.press("Cases", "Save")
    expect(cases.get_by_text("Saved.")).to_be_visible()
    [(customer,)] = stack.sql("cases", "SELECT customer FROM support_case WHERE subject = :s", s=subject)
    assert "ada.okafor@example.com" in customer
    assert desktop.errors == []


def test_a_visit_to_a_provider_opens_its_record_on_the_desktop_and_use_in_takes_it_on(desktop, stack):
    ada = "SELECT id FROM customer WHERE name = 'Ada Lovelace' AND workspace = :workspace"
    [(id_,)] = stack.sql("customers", ada, workspace=desktop.account.workspace)
    desktop.page.goto(f"{stack.origins['customers']}/customers/{id_}")
    expect(desktop.app("Customers").get_by_role("heading", name="Ada Lovelace")).to_be_visible()
    assert desktop.page.url == f"{stack.origin}/"
    desktop.press("Customers", "Use in…")
    desktop.page.get_by_role("dialog", name="Use in").get_by_role("button", name="New case").click()
    expect(desktop.app("Cases").locator("form .chip-label")).to_have_text(["Ada Lovelace"])
