import pytest

from providers.catalog.app import app as catalog_app
from providers.customers.app import app as customers_app
from providers.kit.testing import Served
from tests.transfer.importing import Shop


@pytest.fixture(scope="session")
def services(tmp_path_factory):
    folder = tmp_path_factory.mktemp("transfer")
    served = [Served(app, f"sqlite:///{folder / app.id}.db") for app in (customers_app, catalog_app)]
    yield served
    for each in served:
        each.close()


@pytest.fixture
def shop(services):
    """An empty workspace."""
    return Shop(*services)


@pytest.fixture
def shop_on_each_database(database_url):
    served = [Served(app, database_url) for app in (customers_app, catalog_app)]
    yield Shop(*served)
    for each in served:
        each.close()
