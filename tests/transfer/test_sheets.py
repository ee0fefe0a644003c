"""What the shop's three sheets make of a file."""

from contextlib import closing
from datetime import UTC, date, datetime

import pytest

from providers.cases.app import app as cases_app
from providers.catalog.models import Line
from providers.kit import Refused
from providers.kit.testing import Served
from tests.transfer.importing import FILES, workbook

CUSTOMERS = [
    ("Inès Dubois", "ines@example.org", "+33 1 99 00 12 34"),
    ("Adeyemi, Tunde", "tunde@example.org", "0113 496 0123"),
    ("佐藤 花子", "hanako@example.org", ""),
    ("Niamh D'Arcy", "niamh@example.org", "+353 20 910 0456"),
]
ORDERS = "Order,Email,Item,Quantity,Price"


def held(shop, plural, *names):
    return [tuple(getattr(row, name) for name in names) for row in shop.stored(plural)]


def customers(shop):
    return held(shop, "customers", "name", "email", "phone")


@pytest.fixture
def known(shop):
    shop.load("customers", FILES / "customers.csv")
    return shop


def test_a_clean_file(known):
    assert customers(known) == CUSTOMERS
    assert known.customers.find("customers", "ines dub").label == "Inès Dubois"
    assert "Added 4 customers from file.csv. By hand · saved by Sam" in known.customers.go("/activity")


def test_a_spreadsheets_file_gives_the_same_and_changes_nothing_the_second_time(shop):
    first = shop.preview("customers", FILES / "customers-from-a-spreadsheet.csv")
    assert (first.counts, first.notes) == ({"new": 4, "duplicate": 1}, {9: "Repeats row 4."})
    assert customers(shop) == []
    first.save()
    assert customers(shop) == CUSTOMERS

    second = shop.preview("customers", FILES / "customers-from-a-spreadsheet.csv")
    assert second.counts == {"same": 4, "duplicate": 1}
    assert "This file changes nothing." in second.text


def test_a_workbook_gives_the_same(shop):
    shop.load("customers", workbook([["Customers"], [], ["Name", "Email", "Phone"], *CUSTOMERS]))
    assert customers(shop) == CUSTOMERS


def test_shopifys_customers(shop):
    shop.load("customers", FILES / "shopify-customers.csv")
    assert customers(shop) == [
        ("Inès Dubois", "ines@example.org", "+33199001234"),
        ("Tunde", "tunde@example.org", "01134960123"),
    ]


def test_shopifys_products(shop):
    preview = shop.preview("products", FILES / "shopify-products.csv")
    assert preview.counts == {"new": 3, "skipped": 1}
    preview.save()
    assert held(shop, "products", "name", "sku", "price", "currency", "archived") == [
        ("Wool Scarf - Red / Short", "SCARF-RED", 3000, "USD", False),
        ("Wool Scarf - Blue / Long", "WOOL-SCARF-BLUE-LONG", 3400, "USD", False),
        ("Tea Tin", "00731", 850, "USD", True),
    ]


def test_shopifys_orders(known):
    known.load("orders", FILES / "shopify-orders.csv")
    assert held(known, "orders", "number", "status", "total", "refunded_elsewhere", "created_at") == [
        ("5101", "Shipped", 11830, 2500, datetime(2026, 9, 14, 8, 5, 30, tzinfo=UTC)),
        ("5102", "Processing", 245000, 0, datetime(2026, 9, 15, 16, 40, tzinfo=UTC)),
    ]
    first, second = known.stored("orders")
    assert [(line.order_id, line.label, line.sku, line.amount) for line in known.catalog.rows(Line)] == [
        (first.id, "2 × Wool Scarf", "SCARF-RED", 6000),
        (first.id, "2 × Tea Tin, 250 g", "00731", 1700),
        (first.id, "1 × Teapot", "POT-2", 3000),
        (second.id, '1 × Screen 55"', "TV-55", 245000),
    ]
    ines = known.customers.find("customers", "ines")
    shared = known.catalog.find("orders", customer=ines).fields
    assert (shared["customer"]["id"], shared["total"], shared["refunded_elsewhere"]) == (
        ines.id,
        "118.30",
        "25.00",
    )
    assert known.preview("orders", FILES / "shopify-orders.csv").counts == {"same": 2}


@pytest.mark.parametrize(("order", "day"), [("dmy", date(2026, 4, 3)), ("mdy", date(2026, 3, 4))])
def test_ambiguous_dates_are_asked_about(known, order, day):
    asked = known.preview("orders", FILES / "orders-with-ambiguous-dates.csv")
    assert asked.phase == "asking"
    assert "Is 03/04/2026 (row 2) day or month first?" in asked.text
    asked.choose(order=order).save()
    assert known.stored("orders")[0].created_at.date() == day


def test_another_row_may_settle_the_dates_unless_a_third_contradicts_it(known):
    rows = "Order,Email,Date,Total\n1,ines@example.org,03/04/2026,5\n2,ines@example.org,25/04/2026,5\n"
    settled = known.preview("orders", rows)
    assert "Row 3 (25/04/2026) can only be read this way." in settled.text
    assert "Apr 3, 2026" in settled.text
    settled.discard()
    asked = known.preview("orders", rows + "3,ines@example.org,04/26/2026,5\n")
    assert asked.phase == "asking"
    assert asked.choose(order="dmy").notes == {4: "Date “04/26/2026” is not a date with the day first."}


def test_an_ambiguous_amount_is_asked_about_unless_another_settles_it(shop):
    asked = shop.preview("products", "Name;SKU;Price (EUR)\nDesk;D;1.299\n")
    assert "Is 1.299 (row 2) a fraction or thousands? A fraction: 1.299 Thousands: 1299" in asked.text
    assert asked.choose(mark=".").notes == {2: "Price 1.299 has more decimal places than EUR has."}
    asked.discard()
    shop.load("products", "Name;SKU;Price (EUR)\nDesk;D;1.299\nPen;P;2,50\nTotal;;1.301,50\n")
    assert held(shop, "products", "price", "currency") == [(129900, "EUR"), (250, "EUR")]


def test_each_bad_row_is_named_with_its_cause(shop):
    rows = [
        "name,email",
        "Ann,ann@example.org",
        ",bo@example.org",
        "Cy,cy.example.org",
        "Di,",
        "Eze, Ed,ed@example.org",
        "Fay,Fay <fay@example.org>",
    ]
    assert shop.preview("customers", "\n".join(rows)).notes == {
        3: "Name is missing.",
        4: "Email “cy.example.org” cannot be used. An email address must have an @-sign.",
        5: "Email is missing.",
        6: "This row has more cells than the header. Put quotes around text with a separator.",
        7: "Write Email “Fay <fay@example.org>” as “fay@example.org”.",
    }


def test_a_mapping_can_be_corrected(shop):
    asked = shop.preview("customers", "Kunde,Email,Tel\nAnn,ann@example.org,123\n")
    assert "Choose below which column holds: Name." in asked.text
    asked.map(name="Kunde", phone=None).save()
    assert customers(shop) == [("Ann", "ann@example.org", "")]


@pytest.mark.parametrize(
    ("agreed", "names"), [({"problem": True}, ["Ann"]), ({"shared": True}, ["Ann", "Bo"])]
)
def test_two_people_with_one_email_are_both_added_only_if_the_person_says_so(shop, agreed, names):
    preview = shop.preview("customers", "name,email\nAnn,home@example.org\nBo,HOME@example.org\n")
    assert preview.notes == {3: "Has the email of row 2, but another name."}
    preview.save(**agreed)
    assert [name for name, *_ in customers(shop)] == names


def test_orders_without_exactly_one_customer_are_reported(known):
    known.load("customers", "name,email\nAnn,home@example.org\nBo,home@example.org\n", shared=True)
    emails = ["INES@example.org", "nobody@example.org", "home@example.org", ""]
    preview = known.preview(
        "orders", "\n".join([ORDERS, *(f"{n},{each},Pen,1,2" for n, each in enumerate(emails))])
    )
    assert preview.notes == {
        3: "Customers has no customer with the email “nobody@example.org”.",
        4: "Customers has more than one customer with the email “home@example.org”.",
        5: "Email is missing.",
    }
    assert "Left out 3 rows with problems." in preview.save(problem=True).text
    assert [order.customer.label for order in known.stored("orders")] == ["Inès Dubois"]


def test_an_orders_rows_need_not_be_together_and_one_bad_row_keeps_all_of_it_out(known):
    rows = ['"1,001",ines@example.org,Pen,1,2', "2,ines@example.org,Pen,1,2", "#1001,,Ink,2,3", "2,,Ink,x,3"]
    preview = known.preview("orders", "\n".join([ORDERS, *rows]))
    assert preview.notes == {5: "Quantity “x” is not a number."}
    preview.save(problem=True)
    assert held(known, "orders", "number", "total") == [("1001", 800)]


def test_overlapping_exports_do_not_double_an_order(known):
    text = (FILES / "shopify-orders.csv").read_text(encoding="utf-8")
    preview = known.preview("orders", text + text)
    assert preview.counts == {"new": 2, "duplicate": 2}
    preview.save()
    assert len(known.catalog.rows(Line)) == 4


@pytest.mark.parametrize(
    ("more", "rows", "note"),
    [
        ("", ["Pen,1,2", "Pen,1,2"], "Is the same as row 2."),
        (",Total", ["Pen,1,2,2", "Ink,1,3,3"], "Total “3” differs from an earlier row"),
        (",Total", ["Pen,1,2,2", "Ink,1,2,2"], "Total seems to be that of each line."),
        (",Refunded", ["Pen,1,2,3"], "less than the $3.00 already refunded"),
        (",Financial status", ["Pen,1,2,partially_refunded"], "does not say by how much"),
        (",Currency", ["Pen,1,€2,USD"], "are different currencies"),
        (",Currency", ["Pen,1,2.50,JPY"], "more decimal places than JPY has"),
        (",Status,Promised date", ["Pen,1,2,Delivered,2026-01-05"], "Delivered date is missing"),
    ],
)
def test_an_order_that_is_in_doubt_is_a_problem(known, more, rows, note):
    preview = known.preview(
        "orders", "\n".join([ORDERS + more, *(f"1,ines@example.org,{row}" for row in rows)])
    )
    assert preview.counts == {"problem": 1}
    assert note in "".join(preview.notes.values())


def test_an_orders_total_is_the_files(known):
    rows = ["Pen,1,12,2,12,paid", "Pen,1,12,2,15,paid", "Pen,1,12,,10,refunded", ",,,,7,voided"]
    text = "\n".join(f"{n},ines@example.org,{row}" for n, row in enumerate(rows))
    preview = known.preview("orders", f"{ORDERS},Tax,Total,Financial status\n{text}")
    assert preview.notes == {
        3: "Total is $1.00 more than its parts, which is added to the shipping.",
        4: "Total is $2.00 less than its parts, which is added to the discount.",
    }
    preview.save()
    assert held(known, "orders", "total", "tax", "shipping", "discount", "refunded_elsewhere", "status") == [
        (1200, 0, 0, 0, 0, "Processing"),
        (1500, 200, 100, 0, 0, "Processing"),
        (1000, 0, 0, 200, 1000, "Processing"),
        (700, 0, 0, 0, 0, "Cancelled"),
    ]


def test_an_imported_shipment_can_be_late_and_the_newest_order_is_listed_first(known):
    rows = ["2,ines@example.org,5,2026-01-02,Shipped,2026-01-05", "1,ines@example.org,5,2026-01-01,,"]
    known.load("orders", "\n".join(["Order,Email,Total,Date,Status,Promised date", *rows]))
    assert known.catalog.find("orders", late=True).label == "#2"
    assert [row.label for row in known.catalog.run("search_orders").rows] == ["#2", "#1"]


def test_what_was_refunded_before_the_import_cannot_be_refunded_again(known, tmp_path):
    known.load("orders", FILES / "shopify-orders.csv")
    order = known.catalog.find("orders", "5101")
    with closing(Served(cases_app, f"sqlite:///{tmp_path}/cases.db")) as served:
        cases = served.window(workspace=known.workspace)
        with pytest.raises(Refused, match=r"93\.30"):
            cases.run("request_refund", order=order, amount="93.31")
        assert cases.run("request_refund", order=order, amount="93.30").record.fields["amount"] == "93.30"
