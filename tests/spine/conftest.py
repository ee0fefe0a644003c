import pytest

from root_host.launcher.serving import factories
from tests.harness.stack import Stack


@pytest.fixture(scope="session")
def odd_stack(tmp_path_factory):
    """Root and a faulty Customers on same-site hosts, with little patience for people."""
    apps = {"root": factories()["root"], "customers": "tests.spine.variants:faulty"}
    settings = {"ROOTDESK_PERSON_SECONDS": "1.5"}
    with Stack(tmp_path_factory.mktemp("odd"), apps=apps, settings=settings, same_site=True) as stack:
        yield stack
