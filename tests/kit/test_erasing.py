from types import SimpleNamespace

from sqlmodel import select

from providers.kit import Code, insert_many
from providers.kit.approvals.referrals import Request
from providers.kit.operating.operations import Operation
from providers.kit.testing import Served
from tests.kit.library import Book, Review, app


def history(window):
    with window.service.context(window.person) as context:
        operations = context.session.exec(select(Operation).filter_by(workspace=window.person.workspace))
        return " ".join(row.model_dump_json() for row in [*operations, *context.all(Request)]).lower()


def leave_traces(sam, olu):
    book = sam.run("create_book", title="Xyzzy").record
    sam.run("create_book", title="Emma")
    sam.call("select_book", **{"from": {}})
    sam.pick("Xyzzy")
    sam.run("review_book", book=book, text="Plugh")
    review = str(sam.rows(Review)[0].id)
    sam.begin("delete_review", review=review)
    sam.save()
    sam.undo()
    sam.call("edit_book", book=book, title="Xyzzy II")
    sam.reject()
    olu.call("grant_bursary", book=book, amount=5)
    olu.save()
    sam.begin("decline_request", request=sam.find("requests"))
    sam.enter(reason="Plugh")
    olu.begin("review_book", book=book)
    olu.enter(text="Plugh again")
    return book


def test_erasing_leaves_no_copy_but_keeps_who_did_what(sam, window):
    olu = window("Olu", "operator")
    book = leave_traces(sam, olu)
    assert "xyzzy" in history(sam)
    sam.run("erase_book", book=book)
    assert sam.settle().receipt.assurance == "password"
    assert not [word for word in ("xyzzy", "plugh") if word in history(sam)]
    assert olu.settle().error.code == Code.SNAPSHOT_STALE
    assert "Create book: an erased record" in sam.go("/activity")
    assert sam.html.count('data-begin="undo"') == 1
    assert "cannot be undone" in sam.undo()


def test_erasing_another_apps_record(sam, donor):
    sam.run("create_book", title="Emma", donor=donor)
    sam.run("forget_donor", donor=donor)
    sam.run("forget_donor", donor=donor)
    assert "zofia" not in history(sam) + sam.rows(Book)[0].model_dump_json().lower()


def test_the_sqlite_files_hold_no_trace(tmp_path):
    served = Served(app, f"sqlite:///{tmp_path / 'library.db'}")
    sam = served.window()
    sam.run("erase_book", book=leave_traces(sam, served.window("Olu", "operator")))
    stored = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    served.close()
    assert b"Emma" in stored
    assert not [word for word in (b"Plugh", b"yzz", b"zzy") if word in stored]


def test_others_write_between_the_steps_of_rewriting_a_large_index(tmp_path, monkeypatch):
    served = Served(app, f"sqlite:///{tmp_path / 'library.db'}")
    sam, kim = served.window(), served.window("Kim")
    with served.service.context(sam.person) as context:
        insert_many(context, Book, ({"title": f"Volume {number**3}"} for number in range(1500)))
        context.session.commit()
    book, added = sam.run("create_book", title="Xyzzy").record, []
    monkeypatch.setattr("shared_domain.hosting.search.PURGE_PAGES", 12)
    pause = SimpleNamespace(sleep=lambda _: added.append(kim.run("create_book", title="Emma")))
    monkeypatch.setattr("providers.kit.erasure.erasing.time", pause)
    sam.run("erase_book", book=book)
    stored = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert sam.run("search_books", query="emma").total == len(added) > 3
    served.close()
    assert not [word for word in (b"yzz", b"zzy", b"zQz") if word in stored]
