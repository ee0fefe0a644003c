import pytest

from tests.workflow.shop import Desk


@pytest.fixture
def desk():
    return Desk()
