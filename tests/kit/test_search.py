import secrets

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from providers.kit import Code, insert_many
from tests.kit.library import Book, books

# Each letter beside what it is found as.
LETTERS = {"a": "a", "Á": "a", "b": "b", "q": "q", "Q": "q", "ß": "ss", "s": "s", "ł": "l", "李": "李"}
LETTERS |= {sign: sign for sign in ' %_"*\\-'}
WORDS = st.text(sorted(LETTERS), max_size=8)


def shelve(window, titles, **values):
    with window.service.context(window.person) as context:
        context.lock()
        insert_many(context, Book, ({"title": title, **values} for title in titles))
        context.session.commit()


def labels(window, **arguments):
    return [row.label for row in window.run("search_books", **arguments).rows]


def plain(text):
    return "".join(LETTERS[letter] for letter in text)


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.lists(WORDS, max_size=12), st.lists(st.text(sorted(LETTERS), max_size=4), min_size=3, max_size=6))
def test_search_agrees_with_a_naive_one(served, titles, queries):
    sam = served.window(workspace=secrets.token_hex(6))
    shelve(sam, titles)
    with sam.service.context(sam.person) as context:
        for query in [*queries, *(title[1:5] for title in titles[:3])]:
            expected = [it for it in titles[::-1] if all(word in plain(it) for word in plain(query).split())]
            # With a filter that leaves few rows, SQLite reads them instead of the index.
            for criteria in ({"query": query}, {"query": query, "shelf": "Fiction"}):
                assert [row.title for row in books.find(context, criteria).rows] == expected


@pytest.mark.parametrize("query", ["BRONTE", "brontë jane", "ront", "ey", "j", "#1847", "o’h"])
def test_ways_of_typing_a_name(sam, query):
    shelve(sam, ["Jane Eyre 1847, Brontë O'Hara", "Dune"])
    assert len(labels(sam, query=query)) == 1


def test_the_index_follows_edits_and_deletes(sam, book):
    edited = sam.run("edit_book", book=book, title="Emma").record
    assert (labels(sam, query="dune"), labels(sam, query="emma herb")) == ([], ["Emma"])
    sam.run("delete_book", book=edited)
    assert labels(sam, query="emma") == []


def test_filters_are_exact(sam, book, donor):
    sam.run("create_book", title="Dune Ecology", shelf="Science", donor=donor)
    assert labels(sam, query="dune", shelf="Fiction") == ["Dune"]
    assert labels(sam, donor=donor) == labels(sam, query="quill") == ["Dune Ecology"]
    assert sam.call("search_books", shelf="Attic").error.code == Code.INVALID_INPUT


def test_a_filter_that_leaves_many_rows_finds_the_same(sam, monkeypatch):
    monkeypatch.setattr("shared_domain.hosting.search.FEW_ROWS", 1)
    shelve(sam, ["Dune", "Emma", "Dune Messiah"])
    shelve(sam, ["Dune Ecology"], shelf="Science")
    assert labels(sam, query="dune", shelf="Fiction") == ["Dune Messiah", "Dune"]


def test_the_agent_gets_the_total_and_ten_rows_a_page(sam):
    shelve(sam, [f"Book {number:02}" for number in range(27)])
    assert sam.run("search_books").total == 27
    assert sam.html.count('class="item"') == 25
    seen = [label for page in (1, 2, 3) for label in labels(sam, page=page)]
    assert seen == [f"Book {number:02}" for number in reversed(range(27))]
    assert labels(sam, page=4) == []
    assert "Book 00" in sam.go("/books?page=2")


def test_counting_stops_but_paging_does_not(sam):
    shelve(sam, ["Same"] * 1002)
    results = [sam.run("search_books", query=query) for query in ("", "sa")]
    assert [(each.total, each.more) for each in results] == [(1000, True), (200, True)]
    assert "1,002 books" in sam.go("/books?page=41")
