"""The rules for money."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from providers.cases.app import app
from providers.cases.models import Entry
from providers.kit import Code, Refused
from providers.kit.testing import Served


def amounts(window, number="1001"):
    return [entry.amount for entry in window.rows(Entry) if entry.order_number == number]


def altered(order, **fields):
    return order.model_copy(update={"fields": order.fields | fields})


def test_a_credit_is_paid_only_with_the_password(cases, late, lin):
    cases.call("request_credit", order=late)
    cases.save(approve=False)
    assert amounts(cases) == []
    cases.save(amount="12.50")
    outcome = cases.settle()
    assert outcome.receipt.assurance == "password"
    assert (
        outcome.result["record"]["fields"]["statement"] == "Delay credit of $12.50 recorded for order #1001."
    )
    assert cases.run("read_balance", customer=lin).data == {
        "credit": {"USD": "12.50"},
        "refunded": {"USD": "0.00"},
    }


def test_a_delay_credit_needs_48_hours(cases, late):
    with pytest.raises(Refused, match="needs 48 hours' delay; #1001 has 47") as refusal:
        cases.run("request_credit", order=altered(late, hours_late=47))
    assert refusal.value.fault.code is Code.POLICY_REFUSED
    cases.run("request_credit", order=altered(late, hours_late=48))
    assert amounts(cases) == [1000]


@pytest.mark.parametrize(
    ("amount", "reason"),
    [("25.01", r"capped at \$25.00"), ("0", "more than zero"), ("-1", "amount"), ("1.001", "decimal")],
)
def test_bad_amounts_are_refused(cases, late, amount, reason):
    with pytest.raises(Refused, match=reason):
        cases.run("request_credit", order=late, amount=amount)


def test_the_cap_covers_all_of_an_orders_credits(cases, late):
    cases.run("request_credit", order=late, kind="Goodwill", amount="20")
    cases.run("request_credit", order=late)
    assert amounts(cases) == [2000, 500]
    with pytest.raises(Refused, match=r"\$0.00 is left"):
        cases.run("request_credit", order=late, kind="Goodwill")


def test_credits_never_pass_a_small_total(cases, late):
    cases.run("request_credit", order=altered(late, total="4.00"))
    assert amounts(cases) == [400]


def test_only_an_admin_sets_the_policy_and_it_binds_pending_requests(cases, operator, late):
    with pytest.raises(Refused) as refusal:
        operator.begin("edit_policy")
    assert refusal.value.fault.code is Code.FORBIDDEN
    operator.call("request_credit", order=late)
    operator.save()
    cases.begin("edit_policy")
    cases.save(currency="USD", delay_hours="96", usual_credit="10", cap_per_order="25")
    assert operator.run("read_policy").data["policies"] == [
        {"currency": "USD", "delay_hours": 96, "usual_credit": "10.00", "cap_per_order": "25.00"}
    ]
    assert "needs 96 hours" in cases.begin(
        "approve_request", request=cases.find("requests", status="Pending")
    )
    cases.save()
    assert amounts(cases) == []


@pytest.mark.parametrize(
    ("currency", "total", "usual", "cap"),
    [("KRW", "189000", 9450, "₩18,900"), ("KWD", "12.345", 617, "KWD1.234"), ("USD", "0.05", 1, "$0.01")],
)
def test_until_amounts_are_set_a_credit_is_a_share_of_its_order(shop, late, currency, total, usual, cap):
    window = shop["cases"].window(workspace="new", currency=currency)
    order = altered(late, currency=currency, total=total, refunded_elsewhere="0")
    window.run("request_credit", order=order)
    assert amounts(window) == [usual]
    assert (
        f"capped at {cap},"
        in window.call("request_credit", order=order, kind="Goodwill", amount=total).error.message
    )


def test_a_cap_of_zero_turns_credits_off(cases, late):
    cases.begin("edit_policy")
    cases.save(currency="USD", usual_credit="0", cap_per_order="0")
    with pytest.raises(Refused, match="no credits on orders in USD"):
        cases.run("request_credit", order=late)


def test_currencies_never_mix(cases, catalog, late, lin):
    yen = altered(
        catalog.find("orders", "lin 929"), currency="JPY", total="9000", refunded_elsewhere="0", hours_late=50
    )
    cases.begin("edit_policy")
    cases.save(currency="jpy", usual_credit="1500", cap_per_order="3000")
    with pytest.raises(Refused, match="different currencies"):
        cases.run("request_credits", orders=[late, yen], amount="10")
    cases.run("request_credits", orders=[late, yen])
    assert "$10.00 and ¥1,500" in cases.text
    assert cases.run("read_balance", customer=lin).data["credit"] == {"JPY": "1500", "USD": "10.00"}


def test_refunds_stop_at_the_total_less_what_was_refunded_elsewhere(cases, late):
    order = altered(late, total="94.50", refunded_elsewhere="20.00")
    with pytest.raises(Refused, match=r"At most \$74.50"):
        cases.run("request_refund", order=order, amount="74.51")
    cases.run("request_refund", order=order, amount="74.50")
    with pytest.raises(Refused, match="Nothing is left"):
        cases.run("request_refund", order=order, amount="0.01")


def test_an_old_snapshot_cannot_bring_back_a_higher_total(cases, catalog, late):
    cheaper = catalog.run("edit_order", order=late, discount="100").record
    cases.run("request_refund", order=cheaper, amount="40")
    with pytest.raises(Refused, match=r"At most \$10.00"):
        cases.run("request_refund", order=late, amount="40")


def test_limits_follow_an_order_that_was_deleted_and_imported_again(cases, late):
    cases.run("request_refund", order=late, amount="150")
    with pytest.raises(Refused, match="Nothing is left"):
        cases.run("request_refund", order=late.model_copy(update={"id": "7"}), amount="1")


def test_a_pending_request_counts_until_it_is_withdrawn(cases, operator, late, lin):
    operator.call("request_credit", order=late)
    operator.save()
    assert cases.run("read_balance", customer=lin).data["credit"] == {}
    with pytest.raises(Refused, match="pending or granted"):
        cases.run("request_credit", order=late)
    operator.run("withdraw_request", request=operator.find("requests", status="Pending"))
    cases.run("request_credit", order=late)
    assert amounts(cases) == [1000]


def test_a_pending_refund_is_amended_within_the_total_and_then_approved(cases, operator, late):
    operator.call("request_refund", order=late, amount="100")
    operator.save()
    asking, request = operator.step, operator.find("requests", status="Pending")
    with pytest.raises(Refused, match=r"At most \$50.00"):
        cases.run("request_refund", order=late, amount="60")
    with pytest.raises(Refused, match=r"At most \$150.00"):
        operator.run("amend_request", request=request, amount="151")
    request = operator.run("amend_request", request=request, amount="120").record
    cases.begin("approve_request", request=request)
    cases.save()
    entry = cases.rows(Entry)[-1]
    assert (entry.amount, entry.requested_by, entry.approved_by) == (12000, "Kim", "Sam")
    assert "$120.00" in operator.settle(asking).result["record"]["fields"]["statement"]


@pytest.mark.parametrize(("tool", "amount"), [("request_refund", 100), ("request_credit", 10)])
def test_of_several_people_who_save_at_once_only_one_pays(database_url, late, tool, amount):
    served = Served(app, database_url)
    windows, barrier = [served.window(name) for name in ("Sam", "Kim", "Noor")], Barrier(3)
    for window in windows:
        window.call(tool, order=late, amount=str(amount))

    def save(window):
        barrier.wait()
        window.save()
        return window.settle().state

    try:
        with ThreadPoolExecutor(3) as pool:
            assert sorted(pool.map(save, windows)) == ["done", "failed", "failed"]
        assert amounts(windows[0]) == [amount * 100]
    finally:
        served.close()


def test_undo_adds_a_negative_entry_once_and_frees_the_limit(cases, late, lin):
    cases.run("request_credit", order=late)
    crediting = cases.saved
    cases.undo(approve=False)
    assert amounts(cases) == [1000]
    cases.save()
    undoing = cases.saved
    cases.undo(crediting)
    assert amounts(cases) == [1000, -1000]
    cases.run("request_credit", order=late)
    cases.undo(undoing)
    assert amounts(cases) == [1000, -1000, 1000]
    assert cases.run("read_balance", customer=lin).data["credit"] == {"USD": "10.00"}


def test_forty_late_orders_give_39_credits(cases, all_late):
    result = cases.run("request_credits", orders=[*all_late, all_late[-1]])
    assert len(result.records) == 39
    assert [each["label"] for each in result.data["refused"]] == ["#964", all_late[-1]["label"]]
    assert ("Total", "$390.00") in cases.challenge.lines


def test_undoing_a_batch_skips_an_entry_that_was_reversed_alone(cases, all_late):
    before = sum(entry.amount for entry in cases.rows(Entry))
    first = cases.run("request_credits", orders=all_late).records[0]
    batch = cases.saved
    cases.begin("reverse_entry", entry=first)
    cases.save(reason="Wrong customer")
    cases.undo(batch)
    assert sum(entry.amount for entry in cases.rows(Entry)) == before


def test_a_batch_that_a_colleague_overtook_pays_nothing(shop, cases, all_late, late):
    cases.call("request_credits", orders=all_late)
    shop["cases"].window("Kim").run("request_credit", order=late)
    before = len(cases.rows(Entry))
    cases.save()
    assert cases.settle().error.code is Code.STALE_PAGE_STATE
    assert len(cases.rows(Entry)) == before
