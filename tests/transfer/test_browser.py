import secrets

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from providers.kit.transfer.jobs import BATCH
from providers.kit.transfer.limits import MAX_BYTES
from tests.transfer.importing import FILES


@pytest.fixture
def desktop(open_desktop, stack):
    """In an empty workspace."""
    return open_desktop(stack, stack.account(workspace=secrets.token_hex(4)))


def choose(app, file):
    app.get_by_label("Choose a file").set_input_files(file)


def text_file(text):
    return {"name": "typed.csv", "mimeType": "text/csv", "buffer": text.encode()}


def count(desktop, app, table):
    statement = f"SELECT count(*) FROM {table} WHERE workspace = :workspace"
    return desktop.stack.sql(app, statement, workspace=desktop.account.workspace)[0][0]


def test_orders_get_their_customers_through_root_and_export_imports_back(desktop, tmp_path):
    catalog = desktop.show("Catalog")
    desktop.press("Catalog", "Import")
    choose(catalog, FILES / "orders-with-ambiguous-dates.csv")
    question = catalog.get_by_role("group", name="Is 03/04/2026 (row 2) day or month first?")
    expect(question).to_be_visible()
    expect(catalog.get_by_role("button", name="Save")).to_be_disabled()
    question.get_by_label("Day first: April 3, 2026").check()
    expect(catalog.get_by_role("row", name="Customers has no customer with the email")).to_have_count(2)
    expect(desktop.window("Customers")).to_be_hidden()

    customers = desktop.show("Customers")
    desktop.press("Customers", "Import")
    choose(customers, FILES / "customers-from-a-spreadsheet.csv")
    expect(customers.get_by_role("region", name="What Save will do")).to_contain_text("Skip 1 duplicate")
    assert not Axe().run(desktop.frame("Customers")).response["violations"]
    assert count(desktop, "customers", "customer") == 0
    customers.get_by_role("button", name="Save").dblclick()
    expect(customers.get_by_text("Added 4 customers from customers-from-a-spreadsheet.csv.")).to_be_visible()

    desktop.show("Catalog")
    desktop.press("Catalog", "Match again")
    expect(catalog.get_by_text("Inès Dubois · Apr 3, 2026 · 1 line · $30.00")).to_be_visible()
    desktop.press("Catalog", "Save")
    expect(catalog.get_by_text("Added 2 orders")).to_be_visible()

    with desktop.page.expect_download() as download:
        desktop.press("Catalog", "Export")
    download.value.save_as(exported := tmp_path / download.value.suggested_filename)
    assert exported.name.startswith("orders-")
    desktop.press("Catalog", "Import")
    choose(catalog, exported)
    expect(catalog.get_by_text("Leave 2 orders already here")).to_be_visible()
    expect(catalog.get_by_role("button", name="Save")).to_be_disabled()
    assert (count(desktop, "customers", "customer"), count(desktop, "catalog", "customer_order")) == (4, 2)
    assert not desktop.errors


def test_refusals_a_corrected_mapping_and_a_reload_while_saving(desktop, tmp_path):
    customers = desktop.show("Customers")
    desktop.press("Customers", "Import")
    with (huge := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    choose(customers, huge)
    expect(customers.get_by_role("alert")).to_contain_text("The file is larger than 100 MB")
    choose(customers, text_file('name,email\n"Ann,ann@example.org\nBo,bo@example.org\n'))
    expect(customers.get_by_role("alert")).to_contain_text("Row 2 has a quotation mark that is not closed")

    rows = "".join(f"Person {n},person{n}@example.org\n" for n in range(BATCH + 1))
    choose(customers, text_file(f"Kunde,Email\n<b>Nobody</b>,<img src=x>\n{rows}"))
    expect(customers.get_by_text("Choose below which column holds: Name.")).to_be_visible()
    customers.get_by_label("Name", exact=True).select_option("Kunde")
    expect(customers.get_by_role("row", name="Email “<img src=x>” cannot be used")).to_be_visible()
    customers.get_by_label("Leave out the customers with problems").check()
    expect(customers.get_by_role("button", name="Save")).to_be_enabled()

    desktop.page.route("**/app/import_step", lambda route: route.abort())
    desktop.press("Customers", "Save")
    expect(customers.get_by_role("button", name="Try again")).to_be_visible()
    expect(customers.get_by_role("progressbar", name="Saving: 999 of 1,001")).to_be_visible()
    assert count(desktop, "customers", "customer") == 0
    desktop.page.unroute("**/app/import_step")
    desktop.frame("Customers").evaluate("location.reload()")
    expect(customers.get_by_text("Added 1,001 customers from typed.csv. Left out 1 row")).to_be_visible()
    assert count(desktop, "customers", "customer") == BATCH + 1
