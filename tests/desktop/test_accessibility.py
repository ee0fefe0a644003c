"""axe on each screen, light and dark. Frames are on other origins, so each is checked by itself."""

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

from tests.desktop.helpers import button, open_panel
from tests.harness.desktop import reference_pass

# Only colours differ between the themes, so the dark one needs only their rules.
CHECK = """async () => {
  const faults = [];
  const colours = { runOnly: ["color-contrast", "link-in-text-block"] };
  for (const [theme, rules] of [["dark", colours], ["light", {}]]) {
    document.documentElement.dataset.theme = theme;
    const options = { ...rules, iframes: false, preload: false, resultTypes: ["violations"] };
    for (const { id, impact, nodes } of (await axe.run(options)).violations)
      for (const { html, failureSummary } of ["serious", "critical"].includes(impact) ? nodes : [])
        faults.push(`${theme} ${id}: ${html.slice(0, 150)} ${failureSummary}`);
  }
  return faults;
}"""


@pytest.fixture
def desktop(open_desktop, stack):
    opened = open_desktop(stack, reduced_motion="reduce")
    yield opened
    assert opened.errors == []


@pytest.fixture
def check():
    faults = {}

    def check_(name, frame):
        if not frame.evaluate("'axe' in window"):
            frame.evaluate(AXE_SCRIPT)
        if found := frame.evaluate(CHECK):
            faults[name] = found

    yield check_
    assert not faults, "\n".join(f"{name}: {fault}" for name, found in faults.items() for fault in found)


def test_roots_own_screens(desktop, check):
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
    open_panel(desktop, "activity")
    check("a run that waits", page)
    desktop.press("Cases", "Save")
    desktop.ended(run)
    check("a receipt", desktop.frame("Cases"))

    listed = page.locator("#inspector > data").evaluate_all("(all) => all.map((each) => each.value)")
    panels = {name: {} for name in listed} | {
        "run-details": {"id": run, "step": "case"},
        "playbook": {"playbook": "open_a_case"},
        "app-details": {"provider": "customers"},
        "tool-details": {"provider": "cases", "tool": "create_case"},
        "connection": {},
    }
    for name, query in panels.items():
        expect(open_panel(desktop, name, **query).get_by_role("alert").filter(has_text=" ")).to_have_count(0)
        check(name, page)
    page.get_by_role("menuitem", name="Window").click()
    check("a menu", page)
    button(page, "Search and commands").click()
    check("the palette", page)
    page.context.clear_cookies()
    page.goto(desktop.stack.origin)
    check("sign-in", page)


def test_each_section_of_each_app_with_its_first_record_and_its_form(desktop, check):
    for label in ("Customers", "Catalog", "Cases"):
        app = desktop.show(label)
        frame, tabs = desktop.frame(label), app.get_by_role("navigation").first.get_by_role("link")
        for tab in tabs.all():
            for part, way in (
                ("list", None),
                ("record", ".results a.item"),
                ("form", ".finder [data-begin]"),
            ):
                tab.click()
                expect(tab).to_have_attribute("aria-current", "page")
                expect(app.locator("html[data-loading]")).to_have_count(0)
                if way and not app.locator(way).count():
                    continue
                if way:
                    app.locator(way).first.click()
                    expect(app.locator(".finder")).to_have_count(0)
                check(f"{label}, {tab.inner_text()}, {part}", frame)
    desktop.show("Lab")
    check("Lab", desktop.frame("Lab"))
