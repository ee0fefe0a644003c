from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from root_host.accounts.tables import now
from root_host.grants import store
from root_host.grants.tables import Grant, GrantedCall
from shared_domain.codes import Refused
from shared_domain.hosting.database import Database
from shared_domain.hosting.migrations import check, migrate

SAM = SimpleNamespace(id="sam", workspace="shop")


@pytest.fixture
def database(database_url):
    opened = Database(database_url)
    migrate(opened, "root_host.grants")
    yield opened
    opened.engine.dispose()


def test_sites_get_ids_of_their_own_up_to_the_limit(database):
    check(database, "root_host.grants")
    ids = [
        store.add_site(database, SAM, "Bücher!", "https://a.example", "/").id for _ in range(store.MAX_SITES)
    ]
    assert ids[:2] == ["site-bucher", "site-bucher-2"]
    with pytest.raises(Refused, match="limit"):
        store.add_site(database, SAM, "More", "https://a.example", "/")


def test_one_of_many_racers_sends_a_call_and_any_reply_can_be_kept(database):
    row = {"id": "run", "workspace": "shop", "account": "sam", "contract": {}, "state": "allowed"}
    store.add_call(database, GrantedCall(**row), Grant(id="gone"))
    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(lambda _: store.move(database, "sam", "run", "allowed", "sent"), range(4))) == 1
    store.add_call(database, GrantedCall(**row), Grant(id="gone"))
    assert not store.move(database, "kim", "run", "sent", "ended")
    assert store.move(database, "sam", "run", "sent", "ended", reply="a\0b")
    assert store.call_of(database, "run").reply == "a\0b"


def test_replies_are_forgotten_though_their_operator_makes_no_further_call(database):
    row = {"workspace": "shop", "account": "sam", "contract": {}, "state": "ended"}
    store.add_call(database, GrantedCall(id="new", **row), Grant(id="gone"))
    old = GrantedCall(id="old", created_at=now() - 1.01 * store.REPLIES_KEPT, **row)
    store.add_call(database, old, Grant(id="gone"))
    store.prune_calls(database)
    assert [bool(store.call_of(database, each)) for each in ("old", "new")] == [False, True]
