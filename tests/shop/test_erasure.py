from pathlib import Path

import pytest

from providers.cases.models import Entry
from providers.kit import Refused


def holds(served, text):
    """Whether the text is anywhere in the database's files, free pages and search index included."""
    path = Path(served.service.database.engine.url.database)
    return any(text.encode() in each.read_bytes().lower() for each in path.parent.glob(f"{path.name}*"))


def test_erasing_leaves_no_trace_in_any_app_but_keeps_the_amounts(shop, customers, catalog, cases):
    who = customers.run("create_customer", name="Quillon Zyx", email="qzyx@example.com").record
    note = customers.run("add_note", customer=who, text="Zyx lives upstairs").record
    customers.run("delete_note", note=customers.run("edit_note", note=note, text="Zyx moved").record)
    desk = catalog.find("products", "standing desk")
    order, dropped = (catalog.run("create_order", customer=who, product=desk).record for _ in range(2))
    order = catalog.run(
        "set_shipment", order=order, carrier="UPS", tracking_number="ZYX1", promised_date="2030-01-01"
    ).record
    catalog.run("delete_order", order=dropped)
    case = cases.run("create_case", customer=who, order=order, subject="Zyx rang").record
    cases.run("comment_on_case", case=case, text="Zyx rang again")
    cases.run("request_refund", order=order, amount="1000", reason="Zyx asked", case=case)
    cases.run("request_credit", order=order, kind="Goodwill", reason="For Zyx")
    cases.undo()
    operator = shop["cases"].window("Kim", role="operator")
    operator.call("request_refund", order=order, amount="9", reason="Zyx asked again")
    operator.save()

    for name, window in {"cases": cases, "catalog": catalog, "customers": customers}.items():
        assert holds(shop[name], "zyx")
        window.run("erase_customer", customer=who)
        assert window.challenge
        assert not holds(shop[name], "zyx"), name

    assert [entry.amount for entry in cases.rows(Entry)[-3:]] == [100000, 1000, -1000]
    order = catalog.run("open_order", order=order).record
    assert (order.fields["total"], order.fields["customer"]["label"]) == ("1299.00", "Erased customer")
    with pytest.raises(Refused, match=r"At most \$299.00"):
        cases.run("request_refund", order=order, amount="300")


def test_an_app_with_nothing_of_the_customers_lets_the_playbook_go_on(customers, catalog, cases):
    who = customers.run("create_customer", name="Kim", email="kim@example.com").record
    for window in (catalog, cases):
        window.run("erase_customer", customer=who)
        assert window.settle().receipt


def test_copies_can_still_be_erased_after_the_customer(shop, customers, catalog, cases, lin, late):
    case = cases.find("cases", "lin")
    customers.run("erase_customer", customer=lin)
    catalog.begin("erase_buyer", order=late)
    catalog.save()
    cases.begin("erase_case_customer", case=case)
    cases.save()
    assert not any(holds(served, "lin chen") for served in shop.values())
