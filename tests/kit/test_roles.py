from concurrent.futures import ThreadPoolExecutor

import pytest

from providers.kit import Code, Refused
from tests.kit.library import Book, Bursary, Rules, app


@pytest.fixture
def olu(window):
    return window("Olu", "operator")


@pytest.fixture
def ana(window):
    return window("Ana", "approver")


@pytest.fixture
def asked(olu, book):
    olu.call("grant_bursary", book=book, amount="10.00")
    olu.save(approve=False)
    return olu.step


def decide(window, tool, **texts):
    window.begin(tool, request=window.find("requests", status="Pending"))
    return window.save(**texts)


def as_role(window, role):
    window.person = window.person.model_copy(update={"role": role})


def test_a_viewer_reads_and_is_offered_no_write(window, book):
    vic = window("Vic", "viewer")
    assert vic.find("books", "dune").id == book.id
    for place in ("/books", f"/books/{book.id}", "/activity"):
        vic.go(place)
        assert "data-begin" not in vic.html
    for tool in app.tools.values():
        if tool.kind == "write":
            assert not tool.offered or vic.call(tool.name).error.code == Code.FORBIDDEN
            with pytest.raises(Refused, match="viewer role may not"):
                vic.begin(tool.name)


def test_an_unknown_role_may_do_nothing(window):
    with pytest.raises(Refused, match="may not see"):
        window("Eve", "guest").go("/books")


def test_a_demotion_bites_on_tickets_open_forms_and_approvals(sam, book):
    ticket = sam.ticket("create_book", {"title": "Emma"}, sam.person.workspace, role="viewer")
    assert sam.send("create_book", ticket).error.code == Code.FORBIDDEN
    sam.begin("edit_rules")
    as_role(sam, "approver")
    assert "may not change" in sam.save()
    sam.call("grant_bursary", book=book, amount=5)
    sam.save(approve=False)
    as_role(sam, "operator")
    approval = sam.approval()
    as_role(sam, "approver")
    sam.request("save", key=sam.key, approval=approval)
    assert (sam.settle().colleague, sam.rows(Rules), sam.rows(Bursary)) == (True, [], [])


def test_a_request_waits_seven_days_on_a_colleague(olu, ana, asked, later):
    outcome = olu.settle(asked)
    assert (outcome.state, outcome.colleague, round(outcome.expires_in / 86400)) == ("waiting", True, 7)
    assert (olu.key, olu.banner, olu.request("awaiting")["items"]) == ("", "", [])
    assert ana.request("awaiting")["items"] == [
        {"question": "Olu asks. Grant bursary: $10.00", "place": olu.place}
    ]
    later(days=7, seconds=1)
    assert "it is expired" in decide(ana, "approve_request")
    assert olu.settle(asked).error.code == Code.NO_RESPONSE
    assert (ana.find("requests").fields["status"], ana.rows(Bursary)) == ("Expired", [])


def test_an_approver_decides_with_their_own_password(olu, ana, asked):
    decide(ana, "approve_request", approve=False)
    assert (ana.rows(Bursary), ana.challenge.operator, ana.challenge.lines[0]) == (
        [],
        "ana",
        ("Total", "$10.00"),
    )
    assert "Approved" in ana.save()
    outcome = olu.settle(asked)
    receipt = outcome.receipt
    assert (receipt.proposer, receipt.requester, receipt.approver) == ("Agent", "Olu", "Ana")
    assert (receipt.assurance, outcome.result["record"]["label"]) == ("password", "Dune")
    assert [(each.amount, each.asked_by) for each in ana.rows(Bursary)] == [(1000, "Olu")]
    assert ana.go("/activity").count("asked by Olu · approved by Ana with a password") == 1


def test_the_requester_cannot_approve_nor_a_colleague_amend(olu, ana, asked):
    for tool in ("approve_request", "decline_request"):
        assert "may not approve" in decide(olu, tool)
    assert "Only Olu" in decide(ana, "withdraw_request")
    assert "Only Olu" in ana.call("amend_request", request=ana.find("requests"), amount=1).error.message
    olu.request("save", key=asked, texts={"amount": "90"})
    olu.request("reject", key=asked)
    assert (olu.settle(asked).state, olu.rows(Bursary)) == ("waiting", [])


@pytest.mark.parametrize("how", ["declined", "withdrawn", "cancelled"])
def test_a_request_that_ends_pays_nothing(olu, ana, kim, asked, how):
    kim.begin("approve_request", request=kim.find("requests"))
    if how == "declined":
        decide(ana, "decline_request", reason="Too much")
        assert olu.settle(asked).error.message == "Ana declined it. Too much"
    elif how == "withdrawn":
        olu.run("withdraw_request", request=olu.find("requests"))
        assert olu.settle(asked).error.code == Code.REJECTED_BY_USER
    else:
        assert olu.settle(asked, withdraw=True).state == "withdrawn"
    kim.save()
    assert "no longer pending" in kim.save()
    assert (kim.rows(Bursary), ana.request("awaiting")["items"]) == ([], [])


def test_an_amendment_voids_an_approval_under_way(olu, ana, asked):
    decide(ana, "approve_request", approve=False)
    approval = ana.approval()
    with pytest.raises(Refused, match="at most"):
        olu.run("amend_request", request=olu.find("requests"), amount=101)
    assert (
        olu.run("amend_request", request=olu.find("requests"), amount=95).record.fields["total"] == "$95.00"
    )
    for _ in range(2):
        ana.request("save", key=ana.key, approval=approval)
    assert ana.rows(Bursary) == []
    ana.save()
    assert ana.rows(Bursary)[0].amount == 9500
    assert olu.settle(asked).receipt.edits["amount"].saved == "95"


def test_what_was_typed_in_one_locale_is_approved_in_another(window, ana, book):
    jan = window("Jan", "operator", locale="de")
    jan.begin("grant_bursary", book=book)
    assert "Sent for approval" in jan.save(amount="1,25")
    decide(jan, "amend_request", amount="2,50")
    decide(ana, "approve_request")
    assert ana.rows(Bursary)[0].amount == 250


def test_policy_counts_pending_requests_and_is_checked_again(olu, ana, book, asked, monkeypatch):
    assert ana.call("grant_bursary", book=book, amount=91).error.code == Code.POLICY_REFUSED
    monkeypatch.setattr("tests.kit.library.MOST_GRANTED", 500)
    assert "at most" in decide(ana, "approve_request")
    assert (ana.rows(Bursary), olu.settle(asked).state) == ([], "waiting")


def test_two_people_who_save_at_once_stay_within_the_cap(sam, kim, book):
    for window in (sam, kim):
        window.begin("grant_bursary", book=book, amount="60")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda window: window.save(), (sam, kim)))
    assert (len(sam.rows(Bursary)), len(sam.rows(Book))) == (1, 1)
