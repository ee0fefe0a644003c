import multiprocessing
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest
from sqlalchemy import inspect, text
from sqlalchemy.exc import IntegrityError

from shared_domain.hosting import database as databases
from shared_domain.hosting.database import MIGRATIONS, Database
from shared_domain.hosting.migrations import migrate, revisions
from shared_domain.hosting.settings import BadSettings
from tests.ops.shop import declared, found, started


@pytest.fixture
def database(database_url):
    database = Database(database_url)
    yield database
    database.engine.dispose()


def start_at_the_same_moment(url, barrier):
    declared("customers")
    barrier.wait(60)
    with started("customers", url, demo=True) as service:
        return found(service, "customers", "lovelace")[0]


def test_nodes_that_start_at_once_migrate_and_seed_once(database_url):
    context = multiprocessing.get_context("forkserver")
    with context.Manager() as manager, ProcessPoolExecutor(3, context) as nodes:
        counts = nodes.map(start_at_the_same_moment, [database_url] * 3, [manager.Barrier(3)] * 3)
        assert list(counts) == [1, 1, 1]


def test_a_node_waits_out_a_migration_that_outlasts_the_lock_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(databases, "LOCK_SECONDS", 0.02)
    timed_out, is_timeout = threading.Event(), databases._is_lock_timeout
    monkeypatch.setattr(databases, "_is_lock_timeout", lambda error: timed_out.set() or is_timeout(error))
    database = Database(f"sqlite:///{tmp_path}/app.sqlite")
    with ThreadPoolExecutor() as other_node:
        with database.write(MIGRATIONS):
            waiting = other_node.submit(migrate, database, "providers.kit")
            assert timed_out.wait(30)
        waiting.result()
    with database.read() as session:
        assert "providers.kit" in revisions(session.connection())
    database.engine.dispose()


def test_a_newer_database_is_refused_untouched(database):
    migrate(database, "providers.customers")
    with database.write("test") as session:
        session.execute(text("UPDATE alembic_providers__customers SET version_num = 'from_the_future'"))
    before = inspect(database.engine).get_table_names()
    with pytest.raises(BadSettings, match="newer version"):
        migrate(database, "providers.kit", "providers.customers")
    assert inspect(database.engine).get_table_names() == before
    with database.read() as session:
        assert revisions(session.connection()) == {"providers.customers": ["from_the_future"]}


def test_foreign_keys_hold_after_a_migration(database):
    with database.write(MIGRATIONS) as session:
        session.execute(text("CREATE TABLE parent (id integer PRIMARY KEY)"))
        session.execute(text("CREATE TABLE child (id integer REFERENCES parent (id))"))
    with pytest.raises(IntegrityError), database.write("test") as session:
        session.execute(text("INSERT INTO child VALUES (1)"))


@pytest.mark.parametrize(
    "url", ["mysql://me:hunter2@localhost/shop", "hunter2", "postgresql://me:hunter2@h:x/d"]
)
def test_a_bad_url_is_refused_without_being_repeated(url):
    with pytest.raises(BadSettings, match="postgresql://ROLE") as refusal:
        Database(url)
    assert "hunter2" not in str(refusal.value)


def test_a_wrong_password_is_named_as_the_cause(postgres):
    with pytest.raises(BadSettings, match="password authentication failed") as refusal:
        migrate(Database(postgres.url("postgres", "hunter2", "postgres")), "providers.kit")
    assert "hunter2" not in str(refusal.value)
