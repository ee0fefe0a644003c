"""All or nothing, once, and without keeping others out."""

import sqlite3
import threading
from datetime import UTC, datetime

import pytest
from sqlalchemy import event, text

from providers.catalog.models import Line
from providers.kit import Code, Refused
from providers.kit.transfer import checking, jobs, saving, steps, uploads
from providers.kit.transfer.jobs import BATCH, Overtaken
from providers.kit.transfer.limits import MAX_PARTS
from tests.transfer.importing import FILES, people

PRODUCTS = "Name,SKU,Price\nPen,P,2\nInk,I,3\n"


def sql(window, statement, **values):
    with window.service.database.engine.begin() as connection:
        result = connection.execute(text(statement), values)
        return result.scalar() if result.returns_rows else None


def staged(job):
    wanted = [("import_job", "key"), ("import_row", "job"), ("import_link", "job")]
    counts = [f"(SELECT count(*) FROM {table} WHERE {column} = :key)" for table, column in wanted]
    hidden = job.window.service.app.sheets[job.plural].entity.model.__tablename__
    counts.append(f"(SELECT count(*) FROM {hidden} WHERE workspace = 'import:' || :key)")
    return sql(job.window, f"SELECT {' + '.join(counts)}", key=job.key)


def test_several_batches_appear_at_once_and_leave_nothing_behind(shop_on_each_database):
    shop = shop_on_each_database
    shop.load("customers", people(501))
    rows = [f"{n},person{n}@example.org,{item},1,2\n" for item in ("Pen", "Ink", "Pad") for n in range(501)]
    job = shop.preview("orders", "Order,Email,Item,Quantity,Price\n" + "".join(rows))
    assert [len(values) for values in shop.matches] == [500, 1]

    job.press_save().run(until="finishing")
    assert (shop.stored("orders"), shop.catalog.rows(Line)) == ([], [])
    assert shop.catalog.run("search_lines", query="pen").total == 0
    assert "Added 501 orders" in job.run().text
    assert {order.total for order in shop.stored("orders")} == {600}
    assert len(shop.catalog.rows(Line)) == 1503
    assert shop.catalog.find("orders", "person500@").fields["customer"]["label"] == "Person 500"
    assert staged(job) == 0


def test_problems_block_save_until_they_are_left_out(shop):
    job = shop.preview("customers", people(2) + "Bad,bad\n")
    with pytest.raises(Refused, match="Mend the rows with problems"):
        job.save()
    assert shop.stored("customers") == []
    assert "Added 2 customers from file.csv. Left out 1 row with problems." in job.save(problem=True).text


def test_saving_twice_saves_once(shop):
    job = shop.preview("customers", people(2))
    for _ in range(2):
        assert "Added 2 customers" in job.ask("import_save", basis="1").text
    assert "Added 2 customers" in shop.customers.go(f"/import?of=customers&job={job.key}")
    assert len(shop.stored("customers")) == 2


def test_save_covers_only_the_preview_that_was_on_screen(shop):
    job = shop.preview("customers", "name,email,phone\nAnn,ann@example.org,1\n").map(phone=None)
    assert "changed elsewhere, so nothing was saved" in job.ask("import_save", basis="1").text
    assert shop.stored("customers") == []


@pytest.mark.parametrize(
    ("plural", "content"), [("customers", people(2)), ("products", PRODUCTS)], ids=["shared", "unique"]
)
def test_a_record_added_after_the_preview_stops_the_whole_save(shop_on_each_database, plural, content):
    shop = shop_on_each_database
    job = shop.preview(plural, content)
    shop.other(workspace=shop.workspace, name="Kim").load(plural, "".join(content.splitlines(True)[:2]))
    assert "changed after the preview, so nothing was saved" in job.save().text
    assert (len(shop.stored(plural)), job.counts) == (1, {"new": 1, "same": 1})
    job.save()
    assert (len(shop.stored(plural)), staged(job)) == (2, 0)


def test_records_are_overwritten_only_on_request_and_as_previewed(shop_on_each_database):
    shop = shop_on_each_database
    shop.load("products", PRODUCTS)
    changed = "Name,SKU,Price\nQuill,p,2\nInk,I,4\nPad,D,1\n"
    job = shop.preview("products", changed)
    assert job.notes == {
        2: "Pen: Name is Pen here and Quill in the file.",
        3: "Ink: Price is $3.00 here and $4.00 in the file.",
    }
    job.save()
    assert [(row.name, row.price) for row in shop.stored("products")] == [
        ("Pen", 200),
        ("Ink", 300),
        ("Pad", 100),
    ]

    job = shop.preview("products", changed)
    shop.catalog.run("edit_product", product=shop.catalog.find("products", "ink"), price="5")
    assert "nothing was saved" in job.save(differs=True).text
    assert "Changed 2 products" in job.save(differs=True).text
    assert [(row.price, row.version) for row in shop.stored("products")] == [(200, 2), (400, 3), (100, 1)]
    assert shop.catalog.find("products", "quill").fields["sku"] == "P"


def test_an_edit_at_the_last_moment_is_not_overwritten(shop, monkeypatch):
    shop.load("products", PRODUCTS)
    job, overwrites = shop.preview("products", "Name,SKU,Price\nInk,I,4\nPad,D,1\n"), saving._overwrites

    def then_edit(job):
        rows = overwrites(job)
        shop.catalog.run("edit_product", product=shop.catalog.find("products", "ink"), price="5")
        return rows

    monkeypatch.setattr(saving, "_overwrites", then_edit)
    job.save(differs=True)
    assert [row.price for row in shop.stored("products")] == [200, 500]


def test_an_empty_cell_erases_nothing_and_an_order_is_never_overwritten(shop):
    shop.load("customers", FILES / "customers.csv")
    assert shop.preview("customers", "name,email,phone\nInès Dubois,ines@example.org,\n").counts == {
        "same": 1
    }
    shop.load("orders", FILES / "shopify-orders.csv")
    job = shop.preview("orders", "Order,Email,Total\n5102,tunde@example.org,9999\n")
    assert job.counts == {"differs": 1}
    with pytest.raises(Refused):
        job.save(differs=True)
    assert shop.stored("orders")[1].total == 245000


def test_too_many_overwrites_are_refused(shop, monkeypatch):
    monkeypatch.setattr(saving, "MAX_UPDATES", 1)
    shop.load("products", PRODUCTS)
    with pytest.raises(Refused, match="More than 1 products would be overwritten"):
        shop.load("products", "Name,SKU,Price\nPen,P,9\nInk,I,9\n", differs=True)


def test_too_many_rows_about_one_record_are_a_problem(shop):
    job = shop.preview("products", "Name,SKU,Price\n" + "Pen,A,2\n" * (BATCH + 1) + "Ink,B,3\n")
    assert job.counts == {"problem": BATCH + 1, "new": 1}
    assert job.notes[2] == f"More than {MAX_PARTS} rows have this SKU."


def test_a_failure_in_the_last_step_saves_nothing_and_the_step_can_be_taken_again(shop, monkeypatch):
    job = shop.preview("products", PRODUCTS)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(saving, "_record", lambda _: 1 / 0)
        job.save()
    assert shop.stored("products") == []
    assert "Resume import" in shop.catalog.go("/products")
    assert "Added 2 products" in job.step().text


def test_discarding_while_saving_leaves_nothing(shop):
    job = shop.preview("products", "Name,SKU,Price\n" + "".join(f"Pen,{n},2\n" for n in range(BATCH + 1)))
    assert job.press_save().phase == "saving"
    job.discard()
    assert (shop.stored("products"), staged(job)) == ([], 0)


def test_of_two_processes_taking_the_same_step_one_is_stored(shop_on_each_database):
    job = shop_on_each_database.upload("products", PRODUCTS)
    with job.context() as one, job.context() as other:
        first, second = jobs.find(one, job.key), jobs.find(other, job.key)
        steps.advance(first)
        for step in (checking.check, checking.sort):
            with pytest.raises(Overtaken):
                step(second)
    assert job.counts == {"new": 2}


def test_a_late_answer_to_a_match_is_not_taken_for_the_next(shop):
    shop.load("customers", people(1))
    job = shop.upload("orders", "Order,Email,Total\n1,person0@example.org,5\n").run(until="matching")
    late = {"basis": job.reply["turn"], "parcel": shop.match("customers.customer", "email", [])}
    job.ask("import_choose", texts={"again": ""}).ask("import_step", **late)
    assert job.run().counts == {"new": 1}


def test_an_abandoned_import_is_deleted(shop):
    job = shop.preview("products", PRODUCTS)
    for idle in (False, True):
        if idle:
            long_ago = str((datetime.now(UTC) - jobs.KEPT).replace(tzinfo=None))
            sql(
                job.window,
                "UPDATE import_job SET touched_at = :at WHERE key = :key",
                at=long_ago,
                key=job.key,
            )
        with job.context() as context:
            # Other tests may have left some too.
            for _ in range(5):
                jobs.sweep(context)
        assert (staged(job) == 0) == idle


def test_a_refused_file_leaves_room_for_the_next(shop):
    with pytest.raises(Refused, match="no rows below them"):
        shop.upload("customers", "name,email\n")
    shop.upload("customers", people(1))
    with pytest.raises(Refused, match="Finish or discard your other import"):
        shop.upload("customers", people(1))


def test_a_colleagues_save_outwaits_the_statement_that_shows_the_records(shop):
    job, database = shop.preview("products", PRODUCTS), shop.catalog.service.database
    sql(job.window, "UPDATE import_job SET phase = 'finishing' WHERE key = :key", key=job.key)
    holder = sqlite3.connect(database.address.database, check_same_thread=False)
    holder.execute("BEGIN IMMEDIATE")
    timed_out = threading.Event()

    def release(_error):
        timed_out.set()
        holder.close()

    with job.context() as context:
        context.session.connection().exec_driver_sql("PRAGMA busy_timeout = 1")
        event.listen(database.engine, "handle_error", release)
        try:
            context.lock()
        finally:
            event.remove(database.engine, "handle_error", release)
    database.engine.dispose()
    assert timed_out.is_set()


def test_an_import_is_its_makers_alone_and_a_viewer_makes_none(shop):
    job = shop.preview("customers", people(1))
    for other in (shop.other(workspace=shop.workspace, name="Kim"), shop.other()):
        for name in ("import_step", "import_save", "import_discard"):
            reply = other.customers.request(name, key=job.key, entity="customers", basis="1")
            assert (reply["phase"], "person0" in other.customers.html) == ("gone", False)
    viewer = shop.other(workspace=shop.workspace, role="viewer").customers
    for name in ("import_begin", "import_step", "import_choose", "import_save"):
        with pytest.raises(Refused, match="may not change records"):
            viewer.request(name, key=job.key, entity="customers", basis="1")
    with viewer.service.context(viewer.person) as context, pytest.raises(Refused, match="may not change"):
        uploads.expecting(context, job.key)
    assert "Import" not in viewer.go("/customers")
    assert (job.step().phase, shop.stored("customers")) == ("ready", [])


def test_only_a_declared_field_is_matched_and_only_roots_seal_delivers(shop):
    shop.load("customers", people(1))
    for window, entity, field in [
        (shop.customers, "customers.customer", "name"),
        (shop.catalog, "catalog.product", "sku"),
    ]:
        with pytest.raises(Refused) as refusal:
            window.request("match", entity=entity, field=field, ids=["Person 0"])
        assert refusal.value.fault.code == Code.FORBIDDEN

    orders = "Order,Email,Total\n1,person0@example.org,5\n"
    assert shop.other().preview("orders", orders).counts == {"unmatched": 1}
    job = shop.upload("orders", orders).run(until="matching")
    owners = shop.customers.request(
        "match", entity="customers.customer", field="email", ids=["person0@example.org"]
    )
    with pytest.raises(Refused) as refusal:
        job.ask("import_step", basis=job.reply["turn"], parcel=owners["parcel"])
    assert refusal.value.fault.code == Code.TICKET_INVALID
