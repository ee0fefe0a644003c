import pytest
from playwright.sync_api import Error, expect

from tests.desktop.helpers import button, open_panel
from tests.harness.desktop import reference_pass

# Playwright's tabs are never hidden and its browser has nowhere to show a toast, so both are stood in for.
TOASTS = """
window.toasts = [];
window.Notification = class {
  static permission = "granted";
  static requestPermission = async () => Notification.permission;
  constructor(title, options) {
    toasts.push(Object.assign(this, { title, body: options.body ?? "", open: true }));
  }
  close() { this.open = false; }
};
window.hide = (hidden) => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
};
"""
CATALOG_TAKES_ONLY_THEME = """
const post = MessagePort.prototype.postMessage;
if (location.hostname.startsWith("catalog.")) MessagePort.prototype.postMessage = function (message) {
  if (message.name === "hello") message.data.supports = ["theme", "shoe_size"];
  post.call(this, message);
};
"""


def test_notifications_are_opt_in_once_per_wait_and_only_while_hidden(open_desktop, stack):
    desktop = open_desktop(stack, script=TOASTS)
    page = desktop.page

    def toasts():
        return page.evaluate("toasts.map(({title, body, open}) => [title + body, open])")

    page.evaluate("hide(true)")
    run = desktop.start(reference_pass())
    expect(page).to_have_title("(1) Root")
    page.evaluate("hide(false); Notification.permission = 'denied'")
    box = open_panel(desktop, "settings").get_by_label("Notify me")
    box.click()
    expect(page.locator("#toast")).to_contain_text("does not let Root notify you")
    expect(box).not_to_be_checked()
    page.evaluate("Notification.requestPermission = async () => (Notification.permission = 'granted')")
    box.check()
    expect(box).to_have_attribute("checked", "")
    assert toasts() == []

    button(page, "Minimise Customers").click()
    page.evaluate("hide(true); hide(true)")
    assert toasts() == [["Customers is waiting for you", True]]
    page.evaluate("toasts[0].onclick()")
    expect(page.locator("iframe[title=Customers]")).to_be_focused()
    desktop.press("Customers", "Pick Ada Okafor")
    page.wait_for_function("() => toasts.length === 2")
    assert toasts() == [["Customers is waiting for you", False], ["Cases is waiting for you", True]]
    desktop.call("cancel_workflow", workflow_id=run)
    expect(page).to_have_title("Root")
    assert [is_open for _, is_open in toasts()] == [False, False]


def test_the_profile_is_previewed_applied_locked_and_undone(open_desktop, stack):
    desktop = open_desktop(stack, script=CATALOG_TAKES_ONLY_THEME)
    page = desktop.page
    root = page.locator("html")
    catalog, customers = (desktop.show(label).locator("html") for label in ("Catalog", "Customers"))
    panel = open_panel(desktop, "interface-profile")
    expect(panel.get_by_role("group", name="Catalog")).to_contain_text(
        "Not supported, so not sent: text size"
    )

    panel.get_by_label("Dark", exact=True).check()
    for html in (root, catalog, customers):
        expect(html).to_have_attribute("data-theme", "dark")
    button(panel, "Cancel").click()
    for html in (root, catalog, customers):
        expect(html).to_have_attribute("data-theme", "system")

    lock = button(panel.get_by_role("group", name="Customers"), "Theme: system")
    lock.click()
    expect(lock).to_have_attribute("aria-pressed", "true")
    panel.get_by_label("Dark", exact=True).check()
    panel.get_by_label("Larger").check()
    button(panel, "Apply").click()
    expect(button(panel, "Undo")).to_be_visible()
    desktop.reload()
    expect(root).to_have_css("font-size", "18px")
    expect(catalog).to_have_attribute("data-theme", "dark")
    expect(customers).to_have_attribute("data-text-size", "larger")
    assert (customers.get_attribute("data-theme"), catalog.get_attribute("data-text-size")) == (
        "system",
        None,
    )

    button(open_panel(desktop, "interface-profile"), "Undo").click()
    expect(catalog).to_have_attribute("data-theme", "system")
    expect(customers).to_have_attribute("data-text-size", "normal")
    for free_text in ({"theme": "I am colour-blind"}, {"note": "anything"}):
        with pytest.raises(Error, match=next(iter(free_text))):
            desktop.ask("apply-profile", **free_text)
