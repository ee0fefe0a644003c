import sqlite3
import stat
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import text
from sqlmodel import SQLModel, select

from providers.customers.models import Customer, Note
from providers.kit.operating.operations import Operation
from providers.kit.serving.samples import SAMPLER
from root_host.accounts.tables import Account, SignIn
from root_host.app import migrate_root
from root_host.inspector.tables import RunEntry
from root_host.store.tables import RunRow, StepRow
from root_host.upkeep.backups import apps_in, backup, restore
from root_host.upkeep.rows import tables
from shared_domain.hosting.database import Database, opened
from shared_domain.hosting.settings import BadSettings
from tests.ops.shop import APPS, found, started


def contents(url):
    """Every row as the app's own models read it, which owes nothing to the code that copies."""
    database = Database(url)
    with database.read() as session:
        ours = [SQLModel.metadata.tables[each.name] for each in tables(session.connection())]
        rows = {each.name: sorted(map(repr, session.execute(each.select()))) for each in ours}
    database.engine.dispose()
    return rows


def add_customer(service, name, keep=True):
    with service.database.write(SAMPLER.workspace) as session:
        session.add(row := Customer(workspace=SAMPLER.workspace, name=name, email="", search_text=name))
        session.flush()
        if keep:
            session.add(Note(workspace=row.workspace, customer_id=row.id, text=name, author=""))
        else:
            session.delete(row)
        return row.id


def test_an_installation_moves_to_postgresql_and_back_with_every_row(postgres, tmp_path):
    old, back = ({app: f"sqlite:///{tmp_path}/{app}-{n}.sqlite" for app in APPS} for n in (1, 2))
    new = {app: postgres.new_url(app, own_database=app == "customers") for app in APPS}
    for app in APPS:
        with started(app, old[app], demo=True, rows=30) as service, service.context(SAMPLER) as context:
            odd = {"text": "né 🙂 \\ ' \x00", "big": 2**70, "fraction": 0.1, "nothing": None}
            names = dict.fromkeys(("key", "workspace", "operator", "operator_name", "tool", "state"), "x")
            context.lock()
            context.session.add(Operation(**names, held=odd, entered=None, created_at=context.now))
            context.session.commit()
            if app == "customers":
                deleted = add_customer(service, "gone", keep=False)

    saved = backup(old, tmp_path / "old.zip")
    assert restore(new, tmp_path / "old.zip") == saved == backup(new, tmp_path / "new.zip")
    restore(back, tmp_path / "new.zip")

    for app in APPS:
        assert contents(new[app]) == contents(old[app]) == contents(back[app])
        assert sum(map(len, contents(old[app]).values())) == saved[app] > 60
    for urls in (new, back):
        with started("customers", urls["customers"]) as service:
            assert found(service, "customers", "lovel") == (1, ["Ada Lovelace"])
            assert add_customer(service, "next") == deleted + 1


def test_a_running_app_is_backed_up_whole_and_restored_in_place(database_url, tmp_path):
    urls, file, done = {"customers": database_url}, tmp_path / "backup.zip", threading.Event()
    with started("customers", database_url) as service, ThreadPoolExecutor() as pool:

        def keep_writing():
            while not done.wait(0.002):
                add_customer(service, "during")

        add_customer(service, "before")
        writer = pool.submit(keep_writing)
        try:
            backup(urls, file)
        finally:
            done.set()
        writer.result()
        last = add_customer(service, "after")

        restore(urls, file)

        with service.database.read() as session:
            customers = session.exec(select(Customer.id)).all()
            assert sorted(session.exec(select(Note.customer_id))) == sorted(customers)
        assert found(service, "customers", "before")[0] == 1
        assert found(service, "customers", "after")[0] == 0
        assert add_customer(service, "later") == last + 1
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_leaving_the_demo_out_leaves_nothing_of_its_people_and_runs(postgres, tmp_path):
    old, new = f"sqlite:///{tmp_path}/root.sqlite", postgres.new_url("root")
    with opened(old) as database:
        migrate_root(database)
        with database.write("test") as session:
            for id_ in (SAMPLER.workspace, "own"):
                texts = dict.fromkeys(("operator", "agent", "title", "request", "plan", "status"), id_)
                session.add(Account(id=id_, workspace=id_, name="", email=id_, role="", password_hash=""))
                session.add(SignIn(id=id_, account=id_, browser="", locale=""))
                session.add(RunRow(id=id_, workspace=id_, live=False, saved=False, created_at=0, **texts))
                session.flush()
                session.add(StepRow(run_id=id_, position=0, progress=""))
                session.add(
                    RunEntry(run_id=id_, operator=id_, created_at=0, status="", final=True, search_text="")
                )
    backup({"root": old}, tmp_path / "root.zip")
    assert restore({"root": new}, tmp_path / "root.zip", with_demo=False) == {"root": 5}
    with opened(new) as database, database.engine.connect() as connection:
        assert all("own" in row for each in tables(connection) for row in connection.execute(each.select()))


@pytest.fixture
def small(tmp_path):
    urls = {app: f"sqlite:///{tmp_path}/{app}.sqlite" for app in ("customers", "cases")}
    for app, url in urls.items():
        with started(app, url, demo=True):
            pass
    backup(urls, tmp_path / "backup.zip")
    with started("customers", urls["customers"]) as service:
        add_customer(service, "since")
    return urls, tmp_path / "backup.zip"


def test_a_restore_that_cannot_finish_changes_nothing(small, tmp_path):
    urls, file = small
    before = contents(urls["customers"])
    with zipfile.ZipFile(file) as archive:
        archive.extractall(tmp_path / "newer")
    with closing(sqlite3.connect(tmp_path / "newer/cases.sqlite")) as copy, copy:
        copy.execute("UPDATE alembic_providers__cases SET version_num = 'from_the_future'")
    with zipfile.ZipFile(tmp_path / "newer.zip", "w") as archive:
        for app in urls:
            archive.write(tmp_path / f"newer/{app}.sqlite", f"{app}.sqlite")
    (tmp_path / "cut.zip").write_bytes(file.read_bytes()[:-500])

    with pytest.raises(BadSettings, match="newer version"):
        restore(urls, tmp_path / "newer.zip")
    with pytest.raises(BadSettings, match="damaged"):
        apps_in(tmp_path / "cut.zip")
    with pytest.raises(BadSettings, match="another app"):
        restore({"cases": urls["customers"]}, file)
    with pytest.raises(BadSettings, match="unable to open"):
        restore(urls | {"cases": f"sqlite:///{tmp_path}/missing/cases.sqlite"}, file)
    assert contents(urls["customers"]) == before


def test_a_backup_neither_overwrites_a_file_nor_leaves_a_table_out(small, tmp_path):
    urls, file = small
    with pytest.raises(BadSettings, match="exists already"):
        backup(urls, file)
    with pytest.raises(BadSettings, match="no folder"):
        backup(urls, tmp_path / "nowhere/backup.zip")
    with started("cases", urls["cases"]) as service, service.database.write("test") as session:
        session.execute(text("CREATE TABLE made_by_hand (id integer)"))
    with pytest.raises(BadSettings, match="made_by_hand"):
        backup(urls, tmp_path / "other.zip")
    assert not (tmp_path / "other.zip").exists()
