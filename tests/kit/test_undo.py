from datetime import date

import pytest

from tests.kit.library import Book, Bursary, Review, Rules, app


def test_undo_reverses_only_its_own_fields(sam, kim, book):
    edited = sam.run("edit_book", book=book, title="Dun", due="2027-03-01").record
    kim.run("edit_book", book=edited, author="F. Herbert")
    assert "Undone by Sam" in sam.undo()
    assert [(it.title, it.due, it.author) for it in sam.rows(Book)] == [("Dune", None, "F. Herbert")]
    assert sam.find("books", "dune").version == 4


def test_undo_refuses_to_lose_a_later_edit(sam, kim, book):
    edited = sam.run("edit_book", book=book, title="Mine").record
    kim.run("edit_book", book=edited, title="Theirs")
    assert "Title of Theirs has changed since" in sam.undo()
    assert sam.rows(Book)[0].title == "Theirs"


def test_undo_restores_a_deleted_record_with_what_went_with_it(sam, donor):
    book = sam.run("create_book", title="Dune", due="2027-03-01", donor=donor).record
    sam.run("review_book", book=book, text="Sandy")
    before = [row.model_dump(exclude={"version"}) for row in sam.rows(Book) + sam.rows(Review)]
    sam.run("delete_book", book=book)
    deletion = sam.saved
    assert "Restore Dune" in sam.undo(deletion, approve=False)
    assert sam.rows(Book) == []
    sam.undo(deletion)
    assert [row.model_dump(exclude={"version"}) for row in sam.rows(Book) + sam.rows(Review)] == before
    assert (sam.find("books", "quill").id, before[0]["due"]) == (book.id, date(2027, 3, 1))


def test_undoing_a_create_orphans_nothing_and_needs_the_password(sam, book):
    creation = sam.saved
    sam.run("review_book", book=book, text="Sandy")
    review = sam.saved
    assert "has since been added to Dune" in sam.undo(creation)
    sam.undo(review, approve=False)
    sam.undo(creation, approve=False)
    assert (sam.rows(Review), len(sam.rows(Book))) == ([], 1)
    sam.save()
    assert sam.rows(Book) == []


def test_undo_refuses_when_its_record_is_gone_or_its_unique_value_taken(sam):
    book = sam.run("create_book", title="Dune", code="A1").record
    book = sam.run("edit_book", book=book, title="Dun").record
    edit = sam.saved
    sam.run("delete_book", book=book)
    deletion = sam.saved
    sam.run("create_book", title="Emma", code="A1")
    assert "has since been deleted" in sam.undo(edit)
    assert "same value" in sam.undo(deletion)
    assert [it.title for it in sam.rows(Book)] == ["Emma"]


def test_a_review_does_not_come_back_without_its_book(sam, book):
    sam.run("review_book", book=book, text="Sandy")
    sam.begin("delete_review", review=str(sam.rows(Review)[0].id))
    sam.save()
    deletion = sam.saved
    sam.run("delete_book", book=book)
    assert "no longer exists" in sam.undo(deletion)


def test_money_is_reversed_once_by_a_new_entry(sam, kim, book):
    sam.run("grant_bursary", book=book, amount=10)
    grant = sam.saved
    kim.begin("undo", entry=grant)
    sam.undo(approve=False)
    assert len(sam.rows(Bursary)) == 1
    sam.save()
    assert "Sam has already undone this" in kim.save()
    assert "cannot be undone" in sam.undo()
    assert [each.amount for each in sam.rows(Bursary)] == [1000, -1000]
    assert sam.find("requests").fields["status"] == "Reversed"


def test_money_is_not_undone_without_a_hook_or_the_permission(sam, window, book, monkeypatch):
    sam.run("grant_bursary", book=book, amount=10)
    assert "may not approve" in window("Olu", "operator").undo(sam.saved)
    monkeypatch.setattr(app.tools["grant_bursary"], "reverse", None)
    assert "cannot be undone" in sam.undo()
    assert len(sam.rows(Bursary)) == 1


def test_a_lasting_effect_neither_goes_stale_nor_is_undone(sam, kim, book):
    other = sam.run("create_book", title="Emma").record
    sam.begin("edit_rules")
    sam.save()
    sam.call("edit_book", book=book, title="Dun")
    kim.run("edit_book", book=other, title="Emm")
    sam.save()
    sam.undo()
    assert ([it.title for it in sam.rows(Book)], sam.rows(Rules)[0].edits) == (["Dune", "Emm"], 2)


def test_activity_says_who_how_and_what_they_edited(sam, kim):
    sam.call("create_book", title="Emma")
    sam.save(title="Persuasion")
    text = kim.go("/activity")
    assert "Proposed by the agent “Agent” · saved by Sam with a click" in text
    assert "Sam changed title from “Emma” to “Persuasion”" in text


@pytest.mark.parametrize("same_moment", [False, True])
def test_activity_pages_miss_nothing(sam, same_moment, monkeypatch):
    if same_moment:
        with sam.service.context(sam.person) as context:
            now = context.now
        monkeypatch.setattr(sam.service.database, "now", lambda _: now)
    monkeypatch.setattr("providers.kit.operating.activity.PAGE_SIZE", 2)
    for number in range(3):
        sam.run("create_book", title=f"Book {number}")
    text = sam.go("/activity")
    text += sam.go("/activity?before=" + sam.html.split("?before=")[1].partition('"')[0])
    assert [text.count(f"Book {number}") for number in range(3)] == [1, 1, 1]
    assert "Older" not in sam.text
