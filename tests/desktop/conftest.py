from functools import partial

import pytest

from tests.harness.stack import Stack


@pytest.fixture(scope="session")
def own_stack(tmp_path_factory):
    """A demo that may be used up, with tool registration off and an origin trial token for two apps."""
    settings = {
        "ROOTDESK_REGISTER_TOOLS": "0",
        "ROOTDESK_ROOT_ORIGIN_TRIAL": "cm9vdA==",
        "ROOTDESK_CASES_ORIGIN_TRIAL": "Y2FzZXM=",
    }
    with Stack(tmp_path_factory.mktemp("desktop"), settings=settings) as started:
        yield started


@pytest.fixture
def own_desktop(open_desktop, own_stack):
    return partial(open_desktop, own_stack)
