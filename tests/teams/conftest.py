import secrets
from contextlib import ExitStack

import pytest

from tests.teams.people import Person, browser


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
