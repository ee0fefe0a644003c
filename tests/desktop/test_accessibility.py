"""axe on each screen, light and dark. Frames are on other origins, so each is checked by itself."""

import secrets

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

from tests.desktop.helpers import button, open_panel
from tests.harness.desktop import reference_pass

# Only colours differ between the themes, so the dark one needs only their rules.
CHECK = """async (within) => {
  const faults = [];
  const grave = axe._audit.rules.filter(({ enabled, impact, tags }) =>
    enabled && !tags.includes("experimental") && ["serious", "critical"].includes(impact));
  const themes = { dark: ["color-contrast", "link-in-text-block"], light: grave.map(({ id }) => id) };
  const { dataset } = document.documentElement;
  // A change of theme repaints everything, so the one that is on goes first.
  for (const theme of dataset.theme === "dark" ? ["dark", "light"] : ["light", "dark"]) {
    dataset.theme = theme;
    const runOnly = themes[theme];
    const options = { runOnly, iframes: false, preload: false, selectors: false, reporter: "no-passes" };
    for (const { id, nodes } of (await axe.run(within ?? document, options)).violations)
      for (const { html } of nodes) faults.push(`${theme} ${id}: ${html.slice(0, 200)}`);
  }
  return faults;
}"""


def faults_in(frame, within=None):
    if not frame.evaluate("'axe' in window"):
        frame.evaluate(AXE_SCRIPT)
    return frame.evaluate(CHECK, within)


@pytest.fixture
def check():
    """`within` spares axe the parts of a page that it has seen already."""
    faults = []
    yield lambda name, *where: faults.extend(f"{name}: {fault}" for fault in faults_in(*where))
    assert not faults, "\n".join(faults)


def check_panel(check, desktop, name, **query):
    expect(open_panel(desktop, name, **query).get_by_role("alert").filter(has_text=" ")).to_have_count(0)
    check(name, desktop.page, "#inspector")


def check_sections(check, desktop, label):
    """Each one's list, first record and form, in a window that is open."""
    app, frame = desktop.app(label), desktop.frame(label)
    tabs = app.get_by_role("navigation").first.get_by_role("link")
    # Activity is the kit's page, the same in every app.
    for tab in (tabs if label == "Cases" else tabs.filter(has_not_text="Activity")).all():

        def to_list(tab=tab):
            tab.dispatch_event("click")
            expect(tab).to_have_attribute("aria-current", "page")
            expect(app.locator("html[data-loading]")).to_have_count(0)

        to_list()
        name = f"{label}, {tab.inner_text()}"
        check(name, frame)
        ways = [way for way in (".results a.item", ".finder [data-begin]") if app.locator(way).count()]
        for way in ways:
            if way != ways[0]:
                to_list()
            app.locator(way).first.dispatch_event("click")
            expect(app.locator(".finder")).to_have_count(0)
            check(f"{name}, {way}", frame)


def test_a_run_and_each_app(open_desktop, stack, check):
    desktop = open_desktop(stack, reduced_motion="reduce")
    page = desktop.page
    expect(page.get_by_text("No runs yet")).to_be_visible()
    check("welcome", page)
    run = desktop.start(reference_pass())
    desktop.waiting(run, "customers")
    check("a pick", desktop.frame("Customers"))
    open_panel(desktop, "waiting")
    check("waiting", page)
    desktop.press("Customers", "Pick Ada Okafor")
    desktop.waiting(run, "cases")
    check("a form to save", desktop.frame("Cases"))
    check_panel(check, desktop, "activity")
    desktop.press("Cases", "Save")
    desktop.ended(run)
    check("a receipt", desktop.frame("Cases"))

    check_panel(check, desktop, "activity")
    check_panel(check, desktop, "run-details", id=run, step="case")
    check_panel(check, desktop, "app-details", provider="customers")
    check_panel(check, desktop, "tool-details", provider="cases", tool="create_case")
    check_panel(check, desktop, "interface-profile")
    for label in ("Customers", "Catalog", "Cases"):
        check_sections(check, desktop, label)
    desktop.show("Lab")
    check("Lab", desktop.frame("Lab"))
    assert desktop.errors == []


def test_a_new_workspace_its_settings_and_the_way_in(open_desktop, stack, check):
    """Not the demo's workspace, whose lists of members grow with every other test."""
    desktop = open_desktop(stack, stack.account(workspace=secrets.token_hex(4)), reduced_motion="reduce")
    page = desktop.page
    expect(page.get_by_text("Bring in your agent and your team")).to_be_visible()
    check("welcome", page, "#desktop")
    page.get_by_role("menuitem", name="Window").click()
    check("a menu", page, "#menubar")
    button(page, "Search and commands").click()
    check("the palette", page, "#palette")
    page.keyboard.press("Escape")

    listed = page.locator("#inspector > data").evaluate_all("(all) => all.map((each) => each.value)")
    for name in sorted({*listed, "connection"} - {"activity", "interface-profile"}):
        check_panel(check, desktop, name)
    check_panel(check, desktop, "playbook", playbook="open_a_case")

    email = open_panel(desktop, "team").get_by_label("Email")
    email.fill(f"{secrets.token_hex(4)}@example.com")
    email.press("Enter")
    password = page.get_by_role("dialog", name="Approve").get_by_label("Password", exact=True)
    password.fill(stack.password)
    check("an approval", page, "dialog[open]")
    password.press("Enter")
    link = page.get_by_role("dialog", name="Invitation").locator("pre").inner_text()
    check("an invitation", page, "dialog[open]")
    assert desktop.errors == []

    page.context.clear_cookies()
    page.goto(stack.origin)
    check("sign-in", page)
    page.goto(link)
    check("joining", page)

    # The check itself can fail, in either theme.
    page.evaluate("document.body.innerHTML = '<button></button><p>Faint</p>'")
    page.locator("p").evaluate("(text) => (text.style.color = 'light-dark(#000, #222)')")
    assert {fault.split(":")[0] for fault in faults_in(page)} == {"dark color-contrast", "light button-name"}
