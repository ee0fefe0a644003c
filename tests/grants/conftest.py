import pytest

from tests.grants.outside import Sites


@pytest.fixture
def sites():
    with Sites() as server:
        yield server
        server.shutdown()
