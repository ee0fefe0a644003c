import secrets

import pytest
from sqlalchemy import event
from sqlmodel import select

from providers.kit import Code, Refused
from providers.kit.operating.operations import Operation
from providers.kit.testing import Served
from tests.kit.library import Book, app


def sign_in(window):
    person = window.person.model_copy(update={"nonce": secrets.token_hex(8)})
    window.service.launch(window.service.sealer.seal("launch", person))


def stored(window):
    with window.service.context(window.person) as context:
        ours = select(Operation).filter_by(workspace=window.person.workspace)
        return {each.key: each for each in context.session.exec(ours)}


def test_pruning_keeps_receipts_outcomes_tombstones_and_drafts(sam, kim, book, later):
    saved = sam.step
    sam.call("select_book", **{"from": {"query": "nothing"}})
    pick = sam.step
    sam.call("create_book", title="Emma")
    sam.reject()
    outcomes = {key: sam.settle(key) for key in (saved, sam.step, f"{pick}-never-sent")}
    sam.begin("create_book")
    sam.enter(title="My draft")
    draft = sam.place
    later(days=89)
    sign_in(kim)
    assert (pick in stored(sam), stored(sam)[saved].undoable) == (True, True)
    later(days=91)
    sign_in(kim)
    assert (pick in stored(sam), stored(sam)[saved].changes) == (False, [])
    assert {key: sam.settle(key) for key in outcomes} == outcomes
    assert "over 90 days old" in sam.undo(saved)
    assert "My draft" in sam.go(draft)


def test_anyones_sign_in_ends_overdue_waits_and_keeps_the_typing(sam, kim, later):
    sam.call("create_book", title="Emma")
    sam.enter(author="Austen")
    later(minutes=6)
    sign_in(kim)
    assert [(each.state, each.operator) for _, each in sorted(stored(sam).items())] == [
        ("expired", "sam"),
        ("draft", "sam"),
    ]


def refused_save(sam, reason, **texts):
    with pytest.raises(Refused, match=reason) as refused:
        sam.save(**texts)
    assert refused.value.fault.code == Code.PROVIDER_UNAVAILABLE


def test_a_full_disk_saves_nothing_and_save_works_afterwards(tmp_path):
    served = Served(app, f"sqlite:///{tmp_path / 'library.db'}")
    sam, engine = served.window(), served.service.database.engine
    book = sam.run("create_book", title="Dune").record
    sam.call("review_book", book=book, text="Sandy " * 1600)
    event.listen(engine, "checkout", lambda connection, *_: connection.execute("PRAGMA max_page_count=1"))
    refused_save(sam, "disk is full")
    engine.pool.dispatch.checkout.clear()
    engine.dispose()
    assert (sam.settle().state, sam.run("count_reviews", book=book).data) == ("waiting", {"count": 0})
    sam.request("save", key=sam.saved)
    assert sam.run("count_reviews", book=book).data == {"count": 1}
    served.close()


def test_a_locked_database_says_so_and_can_still_be_read(database_url, monkeypatch):
    monkeypatch.setattr("shared_domain.hosting.database.LOCK_SECONDS", 0.05)
    served = Served(app, database_url)
    sam = served.window()
    sam.call("create_book", title="Emma")
    with served.service.database.write(sam.person.workspace):
        refused_save(sam, "lock")
        assert sam.rows(Book) == []
    assert "Saved" in sam.save()
    served.close()
