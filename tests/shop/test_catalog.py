from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from providers.catalog.models import Line, Order
from providers.kit import Refused, insert_many
from tests.shop.conftest import now


def day(offset, zone=UTC):
    return now().astimezone(zone).date() + timedelta(days=offset)


@pytest.fixture
def mouse(catalog):
    return catalog.find("products", "silent mouse")


@pytest.fixture
def order(catalog, lin, mouse):
    return catalog.run("create_order", customer=lin, product=mouse, quantity=2).record


def ship(window, order, **values):
    return window.run(
        "set_shipment", order=order, **{"carrier": "DHL", "promised_date": day(3)} | values
    ).record


def test_a_sku_is_unique_whatever_its_case(catalog):
    with pytest.raises(Refused, match="Silent Mouse already has the SKU MOUS-13"):
        catalog.run("create_product", name="Other", sku="mous-13", price="1")


@pytest.mark.parametrize(
    ("price", "currency", "reason"),
    [("1.005", "USD", "2 decimal places"), ("1.5", "JPY", "0 decimal places"), ("1", "ABC", "currency code")],
)
def test_a_price_is_exact_in_a_real_currency(catalog, price, currency, reason):
    with pytest.raises(Refused, match=reason):
        catalog.run("create_product", name="Pen", sku="PEN", price=price, currency=currency)


def test_an_order_takes_no_archived_product_and_no_other_currency(catalog, order, mouse):
    pen = catalog.run("create_product", name="Pen", sku="PEN", price="300", currency="jpy").record
    with pytest.raises(Refused, match="priced in JPY, but the order is in USD"):
        catalog.run("add_line", order=order, product=pen)
    mouse = catalog.run("archive_product", product=mouse).record
    with pytest.raises(Refused, match="archived"):
        catalog.run("add_line", order=order, product=mouse)
    mouse = catalog.run("edit_product", product=mouse, archived=False, price="40").record
    assert catalog.run("add_line", order=order, product=mouse).record.fields["total"] == "118.00"


def test_the_total_follows_lines_and_charges(catalog, order):
    order = catalog.run("edit_order", order=order, shipping="5", tax="4.50", discount="0.10").record
    assert order.fields["total"] == "87.40"
    order = catalog.run("edit_line", line=catalog.find("lines", order=order), quantity=3).record
    assert order.fields["total"] == "126.40"
    with pytest.raises(Refused, match=r"less than \$0.00"):
        catalog.run("edit_order", order=order, discount="127")
    assert (
        catalog.run("remove_line", line=catalog.find("lines", order=order)).record.fields["total"] == "9.40"
    )
    catalog.undo()
    assert catalog.run("open_order", order=order).record.fields["total"] == "126.40"


def test_undo_cannot_part_the_total_from_the_lines(catalog, order):
    order = catalog.run("add_line", order=order, product=catalog.find("products", "webcam")).record
    adding = catalog.saved
    catalog.run("add_line", order=order, product=catalog.find("products", "lamp"))
    assert "cannot be undone" in catalog.undo(adding)
    assert catalog.rows(Order)[-1].total == sum(line.amount for line in catalog.rows(Line)[-3:])


def test_a_number_is_never_given_out_twice(catalog, lin, order):
    assert order.label == "#1011"
    catalog.undo()
    order = catalog.run("create_order", customer=lin).record
    assert order.label == "#1012"
    catalog.run("delete_order", order=order)
    assert catalog.challenge
    assert catalog.run("create_order", customer=lin).record.label == "#1013"


def test_numbers_step_over_imported_ones(catalog, lin):
    with catalog.service.context(catalog.person) as context:
        context.lock()
        customer = context.first(Order).customer
        imported = ({"number": str(n), "customer": customer, "currency": "USD"} for n in range(1011, 1400))
        insert_many(context, Order, imported)
        context.session.commit()
    assert catalog.run("create_order", customer=lin).record.label == "#1400"


def test_two_people_can_start_orders_at_once(shop, lin):
    windows = [shop["catalog"].window(name) for name in ("Sam", "Kim")]
    for window in windows:
        window.call("create_order", customer=lin)
    for window in windows:
        window.save()
    assert [window.settle().result["record"]["label"] for window in windows] == ["#1011", "#1012"]


def test_a_deleted_order_comes_back_whole(catalog, late):
    before = (
        catalog.run("open_order", order=late).data,
        catalog.run("track_order", order=late).data["history"],
    )
    catalog.run("delete_order", order=late)
    assert catalog.run("search_orders", query="1001").total == 0
    catalog.undo()
    assert before == (
        catalog.run("open_order", order=late).data,
        catalog.run("track_order", order=late).data["history"],
    )


def test_the_shipment_moves_the_order_along(catalog, order):
    for shipment, status in [
        ("Label created", "Confirmed"),
        ("In transit", "Shipped"),
        ("Delivery exception", "Shipped"),
        ("Cancelled", "Confirmed"),
        ("Out for delivery", "Shipped"),
        ("Delivered", "Delivered"),
    ]:
        order = ship(catalog, order, shipment_status=shipment)
        assert order.fields["status"] == status
    tracking = catalog.run("track_order", order=order).data
    assert (tracking["delivered_date"], len(tracking["history"])) == (str(day(0)), 6)
    order = catalog.run("delete_shipment", order=order).record
    assert order.fields["status"] == "Confirmed"
    assert catalog.run("track_order", order=order).data["status"] == "No shipment"


def test_the_order_and_its_shipment_never_contradict(catalog, late):
    with pytest.raises(Refused, match="while its shipment is In transit"):
        catalog.run("edit_order", order=late, status="Processing")
    order = catalog.run("edit_order", order=late, status="Cancelled").record
    assert (order.fields["hours_late"], catalog.run("search_orders", late=True).total) == (0, 39)
    with pytest.raises(Refused, match="cancelled"):
        ship(catalog, order)


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "America/Los_Angeles"])
def test_hours_late_count_from_the_end_of_the_promised_day_in_the_workspace(shop, order, zone):
    window, zone = shop["catalog"].window(time_zone=zone), ZoneInfo(zone)
    order = ship(window, order, promised_date=day(0, zone))
    assert window.run("track_order", order=order).data["hours_late"] == 0
    order = ship(window, order, promised_date=day(-3, zone))
    due = datetime.combine(day(-2, zone), time(), zone)
    hours = (now() - due) / timedelta(hours=1)
    assert 0 <= hours - window.run("track_order", order=order).data["hours_late"] < 1


def test_a_delivery_entered_afterwards_counts_from_its_own_day(catalog, late):
    with pytest.raises(Refused, match="future"):
        catalog.run("set_shipment", order=late, shipment_status="Delivered", delivered_date=day(1))
    order = catalog.run(
        "set_shipment", order=late, shipment_status="Delivered", delivered_date=day(-2)
    ).record
    assert order.fields["hours_late"] == 24
    assert catalog.find("orders", late=True, status="Delivered").id == late.id
    catalog.run("set_shipment", order=order, delivered_date=day(-3))
    assert catalog.run("search_orders", late=True).total == 39


def test_lifetime_value_keeps_currencies_apart_and_leaves_out_cancelled_orders(catalog, customers, mouse):
    kim = customers.run("create_customer", name="Kim", email="kim@example.com").record
    pen = catalog.run("create_product", name="Pen", sku="PEN", price="300", currency="JPY").record
    made = [
        catalog.run("create_order", customer=kim, product=each).record for each in (mouse, pen, pen, mouse)
    ]
    catalog.run("edit_order", order=made[-1], status="Cancelled")
    value = catalog.run("lifetime_value", customer=kim).data
    assert value == {"orders": 3, "by_currency": {"JPY": "600", "USD": "39.00"}}
    assert catalog.run("search_orders", customer=kim).total == 4
    assert "Lifetime value: ¥600 in 2 orders, $39.00 in 1 order" in catalog.text
