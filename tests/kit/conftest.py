import secrets
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest

from providers.kit.testing import Served
from tests.kit.library import app


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def served(request, tmp_path_factory):
    """One library for all tests, each of which has a workspace of its own."""
    if request.param == "sqlite":
        url = f"sqlite:///{tmp_path_factory.mktemp('kit') / 'library.db'}"
    else:
        url = request.getfixturevalue("postgres").new_url("library")
    served = Served(app, url)
    yield served
    served.close()


@pytest.fixture
def window(served):
    return partial(served.window, workspace=secrets.token_hex(6))


@pytest.fixture
def sam(window):
    return window("Sam")


@pytest.fixture
def kim(window):
    return window("Kim")


@pytest.fixture
def book(sam):
    return sam.run("create_book", title="Dune", author="Frank Herbert").record


@pytest.fixture
def later(served, monkeypatch):
    """Sets the database's clock ahead."""

    def advance(**span):
        monkeypatch.setattr(served.service.database, "now", lambda _: datetime.now(UTC) + timedelta(**span))

    return advance


@pytest.fixture
def donor():
    return {
        "provider": "town",
        "entity": "town.donor",
        "id": "7",
        "version": 1,
        "label": "Zofia Quill",
        "fields": {"name": "Zofia Quill"},
        "taken_at": "2027-01-01T09:00:00Z",
    }
