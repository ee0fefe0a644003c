import pytest

from providers.kit import Code, Refused

EVERYTHING = {"from": {}}


@pytest.fixture
def two(sam, book):
    return [book, sam.run("create_book", title="Emma").record]


def test_a_lone_match_is_taken_and_later_previews_say_so(sam, book):
    found = sam.find("books", "dune")
    assert (found.id, found.picked_by) == (book.id, "only_match")
    sam.call("review_book", book=found, text="Sandy")
    assert "You did not pick it" in sam.text


def test_several_matches_wait_for_a_pick(sam, two):
    assert sam.call("select_book", **EVERYTHING).question == "Pick one book from 2 matches"
    sam.go(f"{sam.place}?query=emm")
    sam.pick("Emma")
    assert sam.settle().result["record"].items() >= {"label": "Emma", "picked_by": "person"}.items()


def test_the_plural_select_gives_a_list(sam, two):
    sam.call("select_books", **EVERYTHING)
    sam.pick("Emma", "Dune")
    assert [each["label"] for each in sam.settle().result["records"]] == ["Emma", "Dune"]


def test_none_of_these(sam, two):
    sam.call("select_book", **EVERYTHING)
    with pytest.raises(Refused):
        sam.pick("Emma", "Dune")
    sam.pick()
    assert sam.settle().error.code == Code.NO_MATCH


def test_a_late_repeat_of_a_refused_select_opens_nothing(sam):
    ticket = sam.ticket("select_book", EVERYTHING, key := sam.person.workspace)
    assert sam.send("select_book", ticket).error.code == Code.NO_MATCH
    for title in ("Dune", "Emma"):
        sam.run("create_book", title=title)
    assert sam.send("select_book", ticket) == sam.settle(key)
    assert (sam.settle(key).error.code, sam.key) == (Code.NO_MATCH, "")


def test_a_pick_after_expiry_is_not_taken(sam, two, later):
    sam.call("select_book", **EVERYTHING)
    later(minutes=6)
    sam.pick("Emma")
    assert sam.settle().error.code == Code.NO_RESPONSE


def test_open_and_read_show_the_record(sam, kim, book):
    kim.run("edit_book", book=book, title="Dune Messiah")
    assert sam.run("open_book", book=book).record.label == "Dune Messiah"
    assert sam.run("count_reviews", book=book).data == {"count": 0}
    assert sam.place == f"/books/{book.id}"
