"""Money is granted on the order as it is at the Save, not as it was when the form was opened."""

from datetime import timedelta

import pytest

from providers.kit import Code
from tests.shop.test_ledger import amounts


@pytest.fixture(autouse=True)
def _with_catalog(cases, operator, catalog):
    cases.owners = operator.owners = {"catalog": catalog}


def ask(operator, approver, tool, **arguments):
    """Leaves the approver at the form that approves it."""
    operator.call(tool, **arguments)
    operator.save()
    approver.begin("approve_request", request=approver.find("requests", status="Pending"))


@pytest.mark.parametrize(
    ("tool", "meanwhile", "values", "told"),
    [
        ("request_refund", "edit_order", {"discount": "145"}, "At most $5.00 can still be refunded"),
        ("request_refund", "delete_order", {}, "#1001 has been deleted in Catalog"),
        ("request_credit", "edit_order", {"status": "Cancelled"}, "needs 48 hours' delay; #1001 has 0"),
    ],
)
def test_an_approval_rests_on_the_order_as_it_is_now(
    cases, operator, catalog, late, tool, meanwhile, values, told
):
    ask(operator, cases, tool, order=late, amount="10")
    catalog.run(meanwhile, order=late, **values)
    for _ in range(2):
        assert told in cases.save()
    assert (amounts(cases), cases.challenge, operator.settle().colleague) == ([], None, True)


def test_a_cancelled_order_is_refunded_once_the_approver_has_seen_that(cases, operator, catalog, late):
    ask(operator, cases, "request_refund", order=late, amount="150")
    catalog.run("edit_order", order=late, status="Cancelled")
    assert "#1001 is cancelled" in cases.save()
    assert amounts(cases) == []
    cases.save()
    assert amounts(cases) == [15000]


def test_an_amendment_goes_by_the_new_total(cases, operator, catalog, late):
    ask(operator, cases, "request_refund", order=late, amount="150")
    catalog.run("edit_order", order=late, discount="100")
    operator.begin("amend_request", request=operator.find("requests", status="Pending"))
    assert "At most $50.00" in operator.save(amount="60")
    assert "Amended" in operator.save(amount="50")


def test_a_batch_goes_on_without_a_deleted_order(cases, operator, catalog, late, all_late):
    ask(operator, cases, "request_credits", orders=all_late)
    catalog.run("delete_order", order=late)
    text = cases.save()
    assert "#1001 has been deleted in Catalog" in text
    assert "$380.00" in text
    cases.save()
    outcome = operator.settle()
    assert (amounts(cases), len(outcome.result["records"])) == ([], 38)
    edit = outcome.receipt.edits["orders"]
    assert set(edit.proposed) - set(edit.saved) == {"#1001"}


@pytest.mark.parametrize(
    ("meanwhile", "values", "code"),
    [
        ("edit_order", {"discount": "100"}, Code.POLICY_REFUSED),
        ("edit_order", {"discount": "1"}, Code.STALE_PAGE_STATE),
        ("delete_order", {}, Code.SNAPSHOT_STALE),
    ],
)
def test_an_agents_save_fails_if_the_order_changed_under_it(cases, catalog, late, meanwhile, values, code):
    cases.call("request_refund", order=late, amount="100")
    catalog.run(meanwhile, order=late, **values)
    cases.save()
    assert (cases.settle().error.code, amounts(cases)) == (code, [])


def test_a_change_that_does_not_bear_on_it_stops_nothing(cases, catalog, late):
    cases.call("request_refund", order=late, amount="100")
    catalog.run("edit_order", order=late, tax="5", discount="5")
    cases.save()
    assert (amounts(cases), cases.settle().receipt.edits) == ([10000], {})


def test_an_old_form_is_checked_before_the_password_and_keeps_what_was_typed(cases, catalog, late):
    cases.begin(
        "request_refund", order=late.model_copy(update={"taken_at": late.taken_at - timedelta(hours=1)})
    )
    catalog.run("delete_order", order=late)
    assert "#1001 has been deleted" in cases.save(amount="12.34")
    assert cases.challenge is None
    assert 'value="12.34"' in cases.html


def test_an_approval_alone_saves_nothing(cases, late):
    cases.call("request_refund", order=late, amount="100")
    cases.save(approve=False)
    reply = cases.request("save", key=cases.key, approval=cases.approval())
    assert reply["reread"] == [{"entity": "catalog.order", "ids": [late.id]}]
    cases.request("save", key=cases.key, approval=cases.approval(), reread=[])
    assert amounts(cases) == []
