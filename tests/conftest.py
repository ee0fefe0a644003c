import pytest
from playwright.sync_api import sync_playwright

from tests.harness import desktop as desktops
from tests.harness.stack import Stack


@pytest.fixture(scope="session")
def playwright():
    """It keeps an event loop running in the main thread, so tests run coroutines through an anyio portal."""
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="session")
def chromium(playwright):
    return desktops.launch(playwright)


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    """The demo, shared by all tests: give what you write a name of its own, and leave the samples alone."""
    with Stack(tmp_path_factory.mktemp("demo")) as started:
        yield started


@pytest.fixture
def open_desktop(chromium):
    opened = []

    def open_(stack, account=None, *, browser=chromium, **options):
        opened.append(desktops.open_desktop(browser, stack, account, **options))
        return opened[-1]

    yield open_
    for each in opened:
        each.page.context.close()


@pytest.fixture
def desktop(open_desktop, stack):
    """A new admin's desktop on the shared demo."""
    return open_desktop(stack)
