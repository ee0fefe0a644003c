import secrets

from playwright.sync_api import expect

from tests.harness.desktop import reference_pass, step

SEARCH = [step("found", "customers.search_customers", query="ada")]


def inspector(desktop):
    return desktop.page.get_by_role("complementary", name="Inspector")


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def open_panel(desktop, name, **query):
    script = "([name, query]) => import('/app/static/panels.js').then((m) => m.openPanel(name, query))"
    desktop.page.evaluate(script, [name, query])
    return inspector(desktop)


def palette(desktop, words, option):
    """By the keyboard alone, from wherever it is."""
    keyboard = desktop.page.keyboard
    keyboard.press("Control+K")
    expect(desktop.page.get_by_role("combobox", name="Search apps and commands")).to_be_focused()
    keyboard.type(words)
    wanted = desktop.page.get_by_role("option", name=option).first
    expect(wanted).to_be_visible()
    expect(desktop.page.locator("#palette .spinner")).to_be_hidden()
    while wanted.get_attribute("aria-selected") != "true":
        keyboard.press("ArrowDown")
    keyboard.press("Enter")


def cases_about(stack, subject):
    return stack.sql("cases", "SELECT id FROM support_case WHERE subject = :subject", subject=subject)


def finish_pass(desktop):
    """The whole reference pass. Gives its report."""
    subject = secrets.token_hex(4)
    run = desktop.start(reference_pass(subject), title="A pass")
    desktop.press("Customers", "Pick Ada Okafor")
    desktop.waiting(run, "cases")
    desktop.press("Cases", "Save")
    report = desktop.ended(run)
    assert (report["status"], len(cases_about(desktop.stack, subject))) == ("passed", 1)
    return report


def type_draft(desktop, text):
    customers = desktop.show("Customers")
    desktop.press("Customers", "New customer")
    name = customers.get_by_label("Name", exact=True)
    name.fill(text)
    expect(customers.locator("[data-draft]")).to_be_attached()
    return name
