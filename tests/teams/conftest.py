import secrets
from contextlib import ExitStack

import pytest

from root_host.launcher.serving import factories
from tests.harness.stack import Stack
from tests.teams.issuer import serving
from tests.teams.people import Person, browser


@pytest.fixture(scope="session")
def issuer():
    with serving() as origin:
        yield origin


@pytest.fixture(scope="session")
def _installed(tmp_path_factory, issuer):
    given = {"ISSUER": issuer, "CLIENT_ID": "root", "CLIENT_SECRET": "a secret", "LABEL": "Acme ID"}
    settings = {f"ROOTDESK_ROOT_OIDC_{name}": value for name, value in given.items()}
    apps = {name: factories()[name] for name in ("root", "customers", "lab")}
    with Stack(tmp_path_factory.mktemp("empty"), apps=apps, settings=settings, demo=False) as started:
        yield started


@pytest.fixture
def empty(_installed):
    """An installation with single sign-on, and with no demo and no owner."""
    for table in ("account", "workspace", "identity"):
        _installed.sql("root", f"DELETE FROM {table}")
    return _installed


@pytest.fixture
def workspace():
    return f"shop-{secrets.token_hex(4)}"


@pytest.fixture
def person(stack, workspace):
    """Makes members of this test's own workspace, each with their desktop's socket open."""
    with ExitStack() as exits:

        def make(role="admin", name="Sam Rivera", workspace=workspace):
            return exits.enter_context(Person(stack, stack.account(role, workspace, name)))

        yield make


@pytest.fixture
def admin(person):
    return person()


@pytest.fixture
def stranger(stack):
    with browser(stack.origin) as web:
        yield web


@pytest.fixture
def email():
    return f"{secrets.token_hex(4)}@example.org"
