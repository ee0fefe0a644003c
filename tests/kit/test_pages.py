"""The kit's own pages in a real browser, on the sample shop."""

import secrets
from time import monotonic

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.harness.desktop import PATIENCE, bind, step


@pytest.fixture
def workspace():
    return secrets.token_hex(6)


def add_customer(desktop, name):
    app = desktop.app("Customers")
    app.get_by_role("link", name="Customers", exact=True).click()
    desktop.press("Customers", "New customer")
    app.get_by_label("Name").fill(name)
    app.get_by_label("Email").fill(f"{secrets.token_hex(4)}@example.com")
    desktop.press("Customers", "Save")
    expect(app.get_by_role("status").filter(has_text="Saved")).to_be_visible()


def test_a_colleagues_change_appears_live_and_disturbs_no_draft(open_desktop, stack, workspace):
    sam, kim = (open_desktop(stack, stack.account(workspace=workspace, name=name)) for name in ("Sam", "Kim"))
    beats = []

    def note_beats(socket):
        if socket.url.startswith("ws://customers."):
            socket.on("framereceived", lambda beat: beats.append(beat))

    sam.page.on("websocket", note_beats)
    sams, _ = sam.show("Customers"), kim.show("Customers")
    sams.get_by_role("searchbox").fill("oka")
    expect(sams.get_by_text("No customers match")).to_be_visible()
    add_customer(kim, "Ada Okafor")
    expect(sams.get_by_role("link", name="Ada Okafor")).to_be_visible()
    expect(sams.get_by_role("searchbox")).to_be_focused()
    expect(sams.get_by_role("searchbox")).to_have_value("oka")

    sam.press("Customers", "New customer")
    sams.get_by_label("Name").fill("Half a na")
    add_customer(kim, "Lin Chen")
    deadline = monotonic() + PATIENCE
    while "2" not in beats:
        assert monotonic() < deadline
        sam.page.wait_for_timeout(50)
    expect(sams.get_by_label("Name")).to_be_focused()
    expect(sams.get_by_label("Name")).to_have_value("Half a na")
    sams.get_by_role("link", name="Activity").click()
    sams.get_by_role("link", name="Resume").click()
    expect(sams.get_by_label("Name")).to_have_value("Half a na")
    assert sam.errors == kim.errors == []


def test_pick_save_and_undo_on_a_phone_with_the_keyboard_alone(open_desktop, stack, workspace):
    desktop = open_desktop(stack, stack.account(workspace=workspace), viewport={"width": 390, "height": 844})
    app, keyboard = desktop.show("Customers"), desktop.page.keyboard
    for name in ("Ada Lovelace", "Ada Okafor"):
        add_customer(desktop, name)

    def press(name, role="button"):
        """Checks the screen, then tabs to a control and presses Enter."""
        target, frame = app.get_by_role(role, name=name, exact=True).first, desktop.frame("Customers")
        expect(target).to_be_visible()
        assert [each["id"] for each in Axe().run(frame).response["violations"]] == []
        assert frame.evaluate("document.documentElement.scrollWidth <= innerWidth")
        for _ in range(20):
            if target.evaluate("(it) => it === document.activeElement && document.hasFocus()"):
                return keyboard.press("Enter")
            keyboard.press("Tab")
        pytest.fail(f"Tab does not reach {name}")

    run = desktop.start(
        [
            step("people", "customers.search_customers", query="ada"),
            step("who", "customers.select_customer", from_=bind("people")),
            step("edit", "customers.edit_customer", customer=bind("who"), name="Ada King"),
        ]
    )
    press("Pick Ada Lovelace")
    press("Save")
    assert desktop.ended(run)["status"] == "passed"
    press("Undo")
    expect(app.locator("ins")).to_have_text("Ada Lovelace")
    press("Save")
    expect(app.get_by_text("Undone by Sam Rivera")).to_be_visible()
    press("Undo")
    assert desktop.errors == []
