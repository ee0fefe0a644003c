import pytest

from providers.cases.models import Case
from providers.kit import Refused


@pytest.fixture
def case(cases):
    return cases.find("cases", "lin")


def test_a_case_takes_only_its_customers_order(cases, customers, catalog, case, late):
    with pytest.raises(Refused, match="belongs to Lin Chen, not to Ada Okafor"):
        cases.run("create_case", customer=customers.find("customers", "okafor"), order=late, subject="Late")
    other = catalog.find("orders", "1000")
    for tool in ("edit_case", "request_credit"):
        with pytest.raises(Refused, match="not to Lin Chen"):
            cases.run(tool, case=case, order=other)


def test_the_timeline_tells_a_cases_life(cases, case):
    case = cases.run("edit_case", case=case, priority="Urgent", status="Waiting").record
    assert case.fields["order"]["label"] == "#1001"
    case = cases.run("comment_on_case", case=case, text="Rang the depot").record
    case = cases.run("resolve_case", case=case, summary="It turned up").record
    with pytest.raises(Refused, match="already resolved"):
        cases.run("resolve_case", case=case, summary="Again")
    with pytest.raises(Refused, match="Reopen"):
        cases.run("edit_case", case=case, status="Open")
    case = cases.run("reopen_case", case=case).record
    assert case.fields["status"] == "Open"
    assert [
        each.partition("Sam ")[2] for each in cases.run("open_case", case=case).data["recent_events"][1:]
    ] == [
        "changed the priority to Urgent, status to Waiting",
        "commented: Rang the depot",
        "resolved the case: It turned up",
        "reopened the case",
    ]


def test_a_case_with_later_comments_cannot_be_uncreated(cases, lin):
    case = cases.run("create_case", customer=lin, subject="Squeaks").record
    opening = cases.saved
    cases.run("comment_on_case", case=case, text="Asked for a video")
    assert "cannot be undone" in cases.undo(opening)
    assert cases.rows(Case)[-1].subject == "Squeaks"


def test_deleting_a_case_leaves_the_ledger_and_its_limits(cases, case, late, lin):
    cases.run("request_credit", order=late, case=case)
    cases.call("delete_case", case=case)
    assert "Stays in the ledger: Delay credit of $10.00" in cases.text
    cases.save()
    deleting = cases.saved
    assert cases.challenge
    assert cases.run("read_balance", customer=lin).data["credit"] == {"USD": "10.00"}
    with pytest.raises(Refused, match="already has a delay credit"):
        cases.run("request_credit", order=late)
    cases.undo(deleting)
    thread = cases.run("open_case", case=case).data
    assert (len(thread["recent_events"]), len(thread["ledger"])) == (1, 1)


def test_a_case_shows_its_pending_request_and_cannot_be_deleted_under_it(shop, cases, case, late):
    operator = shop["cases"].window("Kim", role="operator")
    operator.call("request_refund", order=late, case=case, amount="5")
    operator.save()
    assert "Refund for #1001 ($5.00) awaits approval" in cases.go(f"/cases/{case.id}")
    with pytest.raises(Refused, match="decided or withdrawn first"):
        cases.run("delete_case", case=case)


def test_an_order_is_unlinked_by_hand(cases, case):
    assert "#1001" in cases.begin("edit_case", case=case)
    cases.request("put", key=cases.key, field="order")
    assert "changed the order to none" in cases.save()
    assert cases.rows(Case)[-1].order is None
