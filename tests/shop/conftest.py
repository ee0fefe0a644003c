import sqlite3
from datetime import UTC, datetime

import pytest

from providers.cases.app import app as cases_app
from providers.catalog.app import app as catalog_app
from providers.customers.app import app as customers_app
from providers.kit.testing import Served
from shared_domain.hosting.database import Database

APPS = {"customers": customers_app, "catalog": catalog_app, "cases": cases_app}
_AHEAD = datetime.now(UTC).replace(hour=12, minute=0) - datetime.now(UTC)


def now(*_):
    """The apps' clock, which starts at noon so that no day or hour ends during the tests."""
    return datetime.now(UTC) + _AHEAD


@pytest.fixture(scope="session")
def _started(tmp_path_factory):
    started, folder = {}, tmp_path_factory.mktemp("shop")
    for name, app in APPS.items():
        path = folder / f"{name}.db"
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Database, "now", now)
            served = Served(app, f"sqlite:///{path}", True)
        served.service.database.now = now
        live, pristine = sqlite3.connect(path), sqlite3.connect("")
        live.backup(pristine)
        started[name] = served, live, pristine
    yield started
    for parts in started.values():
        for part in parts:
            part.close()


@pytest.fixture
def shop(_started):
    """The three apps by name, each back at the demo's data."""
    for _, live, pristine in _started.values():
        pristine.backup(live)
    return {name: served for name, (served, *_) in _started.items()}


@pytest.fixture
def customers(shop):
    return shop["customers"].window()


@pytest.fixture
def catalog(shop):
    return shop["catalog"].window()


@pytest.fixture
def cases(shop):
    return shop["cases"].window()


@pytest.fixture
def lin(customers):
    return customers.find("customers", "lin")


@pytest.fixture
def late(catalog):
    """Lin's order #1001: 150.00 USD, three days late."""
    return catalog.find("orders", "1001")


@pytest.fixture
def operator(shop):
    return shop["cases"].window("Kim", role="operator")


@pytest.fixture
def all_late(catalog):
    catalog.call("select_orders", **{"from": catalog.run("search_orders", late=True).search})
    catalog.pick(*(f"#{number}" for number in range(962, 1002)))
    return catalog.settle().result["records"]
