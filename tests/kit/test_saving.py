import pytest

from providers.kit import Code, Refused
from tests.kit.library import Book, Bursary, Review, Rules, app


def titles(window):
    return [book.title for book in window.rows(Book)]


def test_a_write_waits_for_save_and_the_receipt_shows_edits(sam, donor):
    assert sam.call("create_book", title="Emma", donor=donor).state == "waiting"
    assert (titles(sam), sam.html.count("field filled")) == ([], 2)
    assert "Saved" in sam.save(title="Emma!", author="")
    outcome = sam.settle()
    assert outcome.result["record"]["fields"]["donor"]["label"] == "Zofia Quill"
    assert outcome.receipt.model_dump(include={"proposer", "approver", "assurance", "edits"}) == {
        "proposer": "Agent",
        "approver": "Sam",
        "assurance": "click",
        "edits": {"title": {"proposed": "Emma", "saved": "Emma!"}},
    }


def test_filling_or_emptying_a_field_is_an_edit_too(sam):
    sam.call("create_book", title="Emma", code="A1")
    sam.save(code="", due="2027-03-01")
    edits = {name: (edit.proposed, edit.saved) for name, edit in sam.settle().receipt.edits.items()}
    assert edits == {"code": ("A1", None), "due": (None, "2027-03-01")}


def test_repeats_give_one_write_and_one_receipt(sam):
    ticket = sam.ticket("create_book", {"title": "Emma"}, key := sam.person.workspace)
    for _ in range(2):
        sam.send("create_book", ticket)
    for _ in range(2):
        sam.request("save", key=key, texts={"title": "Emma"})
    assert sam.send("create_book", ticket) == sam.settle(key) == sam.settle(key, withdraw=True)
    assert (titles(sam), sam.settle(key).state) == (["Emma"], "done")


@pytest.mark.parametrize("ending", ["rejected", "expired", "withdrawn"])
def test_save_after_the_end_writes_nothing(sam, later, ending):
    sam.call("create_book", title="Emma")
    {
        "rejected": sam.reject,
        "expired": lambda: later(minutes=6),
        "withdrawn": lambda: sam.settle(withdraw=True),
    }[ending]()
    sam.request("save", key=sam.step)
    outcome = sam.settle()
    expected = {"rejected": Code.REJECTED_BY_USER, "expired": Code.NO_RESPONSE, "withdrawn": None}
    assert (titles(sam), outcome.error and outcome.error.code) == ([], expected[ending])


def test_a_call_after_its_own_withdrawal_opens_nothing(sam):
    assert sam.settle(key := sam.person.workspace, withdraw=True).state == "withdrawn"
    assert sam.send("create_book", sam.ticket("create_book", {"title": "X"}, key)).state == "withdrawn"
    assert sam.html == ""


@pytest.mark.parametrize("typed", ["before", "after"])
def test_typing_outlives_the_wait_as_a_draft_that_is_no_part_of_the_run(sam, typed):
    sam.call("create_book", title="Emma")
    if typed == "after":
        sam.settle(withdraw=True)
    sam.request("enter", key=sam.step, texts={"author": "Austen"})
    sam.settle(withdraw=True)
    assert "your own draft" in sam.go(f"/op/{sam.step}")
    sam.save()
    assert [(book.title, book.author) for book in sam.rows(Book)] == [("Emma", "Austen")]
    assert sam.settle().state == "withdrawn"


def test_take_control_keeps_the_form(sam):
    sam.call("create_book", title="Emma")
    sam.settle(withdraw=True, keep=True)
    sam.save()
    assert titles(sam) == ["Emma"]
    assert "By hand" in sam.go("/activity")


def test_a_drifted_call_is_refused_for_good(sam):
    arguments, key = {"title": "Emma"}, sam.person.workspace
    for ticket in (
        sam.ticket("create_book", arguments, key, fingerprint="old"),
        sam.ticket("create_book", arguments, key),
    ):
        assert sam.send("create_book", ticket).error.code == Code.TOOL_DRIFT


@pytest.mark.parametrize("saved", [False, True])
def test_a_deploy_stops_a_wait_but_hides_no_receipt(sam, saved, monkeypatch):
    sam.call("create_book", title="Emma")
    if saved:
        sam.save()
    monkeypatch.setitem(vars(app.tools["create_book"].contract), "fingerprint", "new")
    sam.request("save", key=sam.step)
    outcome = sam.settle()
    assert (bool(outcome.receipt), len(titles(sam))) == (saved, saved)
    assert saved or outcome.error.code == Code.TOOL_DRIFT


def test_a_form_whose_tool_is_gone_can_still_be_left(sam, monkeypatch):
    sam.call("create_book", title="Emma")
    sam.enter(author="Austen")
    monkeypatch.delitem(app.tools, "create_book")
    assert "no longer offered" in sam.save()
    assert (sam.settle().error.code, sam.banner) == (Code.TOOL_DRIFT, "")


def test_bad_arguments_name_the_field(sam, donor):
    for arguments, field in [
        ({"title": 3}, "title"),
        ({"title": "X", "donor": donor | {"fields": {}}}, "donor"),
    ]:
        error = sam.call("create_book", **arguments).error
        assert (error.code, error.message.partition(":")[0]) == (Code.INVALID_INPUT, field)


def test_bad_typing_is_kept_and_marked(sam):
    sam.begin("create_book")
    assert "This is required" in sam.save(title=" ", author="Austen")
    assert 'value="Austen"' in sam.html
    assert "Saved" in sam.save(title="Emma")


def test_a_clash_with_a_unique_column_keeps_the_form(sam):
    sam.run("create_book", title="Dune", code="A1")
    sam.begin("create_book")
    assert "same value" in sam.save(title="Emma", code="A1")
    sam.save(code="A2")
    assert titles(sam) == ["Dune", "Emma"]


def test_a_record_changed_before_the_call_or_before_save(sam, kim, book):
    sam.call("edit_book", book=book, title="Mine")
    kim.run("edit_book", book=book, title="Theirs")
    sam.save()
    assert sam.settle().error.code == Code.STALE_PAGE_STATE
    assert sam.call("edit_book", book=book, title="Mine").error.code == Code.SNAPSHOT_STALE
    assert titles(sam) == ["Theirs"]


def test_a_stale_form_keeps_the_typing_and_takes_in_the_colleagues_edit(sam, kim, book):
    sam.begin("edit_book", book=book)
    kim.run("edit_book", book=book, author="F. Herbert")
    assert "changed since" in sam.save(title="Dune I", author="Frank Herbert")
    sam.save()
    assert [(it.title, it.author) for it in sam.rows(Book)] == [("Dune I", "F. Herbert")]


def test_a_delete_covers_only_what_its_preview_listed(sam, kim, book):
    sam.call("delete_book", book=book)
    kim.run("review_book", book=book, text="Sandy")
    sam.save()
    assert (sam.settle().error.code, len(sam.rows(Review))) == (Code.STALE_PAGE_STATE, 1)


def test_deleting_a_record_needs_the_password(sam, book):
    sam.call("delete_book", book=book)
    sam.save(approve=False)
    assert (titles(sam), sam.challenge.lines) == (["Dune"], [("Delete Dune", "")])
    sam.save()
    assert (titles(sam), sam.settle().receipt.assurance) == ([], "password")


def test_an_approval_covers_only_the_final_values_of_its_own_form(sam, book):
    sam.call("grant_bursary", book=book, amount="10.00")
    sam.save(approve=False)
    approval = sam.approval()
    sam.request("save", key=sam.key, texts={"amount": "99.00"}, approval=approval)
    assert "no longer what you approved" in sam.text
    sam.call("grant_bursary", book=book, amount="10.00")
    sam.request("save", key=sam.key, approval=approval)
    assert sam.rows(Bursary) == []


@pytest.mark.parametrize(("typed", "paid"), [("10,5", [1050]), ("10.5", []), ("NaN", []), ("1,001", [])])
def test_amounts_are_read_in_the_operators_locale_and_never_guessed(window, book, typed, paid):
    jan = window("Jan", locale="de")
    jan.begin("grant_bursary", book=book)
    jan.save(amount=typed)
    assert [each.amount for each in jan.rows(Bursary)] == paid


def test_a_bulk_write_lists_what_it_leaves_out(sam, book):
    there = sam.run("create_book", title="Cosmos", shelf="Science").record
    result = sam.run("shelve_books", books=[book, there], shelf="Science")
    assert [each.label for each in result.records] == ["Dune"]
    assert result.data == {"refused": [{"label": "Cosmos", "reason": "It is already there."}]}
    with pytest.raises(Refused, match="nothing to save"):
        sam.run("shelve_books", books=[there], shelf="Science")


def test_pick_from_takes_only_the_fields_type(sam, book, donor):
    sam.begin("create_book", title="Emma")
    with pytest.raises(Refused, match="takes one"):
        sam.put("donor", book)
    sam.put("donor", donor)
    sam.save()
    assert sam.rows(Book)[-1].donor_id == "7"


def test_a_draft_comes_back_after_a_reload(sam):
    sam.begin("create_book")
    sam.enter(title="Emm")
    place = sam.place
    sam.go("/books")
    assert "Draft: Create book" in sam.banner
    sam.request("view", place=place, resume=True)
    assert 'value="Emm"' in sam.html


def test_a_form_on_no_record_starts_from_its_defaults(sam):
    sam.begin("edit_rules")
    assert 'value="14"' in sam.html
    assert "too large" in sam.save(loan_days="9" * 30)
    sam.save(loan_days="21")
    assert [rules.loan_days for rules in sam.rows(Rules)] == [21]


def test_text_stays_text(sam):
    sam.run("create_book", title="<img src=x>")
    for place in (sam.place, "/books", "/activity", "/books?query=<img"):
        assert "<img src=x>" in sam.go(place)
        assert "<img" not in sam.html
