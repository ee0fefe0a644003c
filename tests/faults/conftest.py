import secrets

import pytest
from playwright.sync_api import expect

from root_host.launcher.serving import factories
from tests.faults.breaking import open_breakable
from tests.faults.chaos import stack_for
from tests.harness.desktop import PATIENCE, bind, step
from tests.harness.stack import Stack


@pytest.fixture(scope="session")
def fragile(tmp_path_factory):
    """To kill and revive. Customers' clock is 20 s fast."""
    variants = {"customers": "tests.faults.variants:customers_fast"}
    with stack_for(tmp_path_factory.mktemp("fragile"), variants) as stack:
        yield stack


@pytest.fixture(scope="session")
def hasty(tmp_path_factory):
    """On same-site hosts, with short time-outs, and providers whose clocks are 20 s slow."""
    apps = {app: f"tests.faults.variants:{app}_slow" for app in ("customers", "cases")}
    settings = {"ROOTDESK_ANSWER_SECONDS": "6", "ROOTDESK_PERSON_SECONDS": "3"}
    folder = tmp_path_factory.mktemp("hasty")
    with Stack(folder, apps={"root": factories()["root"]} | apps, settings=settings, same_site=True) as stack:
        yield stack


class Scene:
    """A run that adds a note to a customer."""

    def __init__(self, desktop):
        self.desktop, self.stack, self.text = desktop, desktop.stack, secrets.token_hex(4)

    def steps(self, query="okafor"):
        return [
            step("people", "customers.search_customers", query=query),
            step("who", "customers.select_customer", from_=bind("people")),
            step("note", "customers.add_note", customer=bind("who"), text=self.text),
        ]

    def start(self, query="okafor"):
        self.run = self.desktop.start(self.steps(query))

    @property
    def field(self):
        return self.desktop.app("Customers").locator("form.write [name=text]")

    def reach_form(self):
        self.start()
        self.desktop.waiting(self.run, "customers")
        expect(self.field).to_have_value(self.text)

    def save(self):
        self.desktop.press("Customers", "Save")

    def discard(self):
        """The draft that a form leaves when it ends under the person's hands."""
        self.desktop.press("Customers", "Discard")
        expect(self.field).to_have_count(0)

    def hold(self, path, containing=""):
        """Keeps the next such request of Customers from leaving. The function returned waits for it."""
        held, page = [], self.desktop.page

        def handle(route):
            if held or containing not in route.request.post_data:
                return route.fallback()
            held.append(route)
            return page.evaluate("globalThis.held = true")

        def wait():
            page.wait_for_function("() => globalThis.held", polling=20, timeout=PATIENCE * 1000)
            return held[0]

        page.evaluate("globalThis.held = false")
        page.route(f"{self.stack.origins['customers']}{path}", handle)
        return wait

    def notes(self):
        rows = self.stack.sql(
            "customers", "SELECT text FROM customer_note WHERE text LIKE :text", text=f"{self.text}%"
        )
        return [text for (text,) in rows]

    def state(self):
        """The write's, as the provider has it."""
        rows = self.stack.sql(
            "customers", "SELECT state FROM operation WHERE key = :key", key=f"{self.run}-2"
        )
        return rows[0][0] if rows else None

    def assert_saved(self, text=None):
        report = self.desktop.ended(self.run)
        assert (report["status"], report["saved"], self.state()) == ("passed", ["note"], "saved")
        assert self.notes() == [text or self.text]

    def assert_unsaved(self, code):
        report = self.desktop.ended(self.run)
        assert (report["error"]["code"], report.keys() & {"saved", "unknown"}) == (code, set())
        assert self.notes() == []


@pytest.fixture(scope="module")
def desktops():
    """Opening one is most of a test's cost, so a module's tests share them."""
    opened = {}
    yield opened
    for each in opened.values():
        each.page.context.close()


@pytest.fixture
def scene_on(desktops, chromium):
    def scene(stack, person=0):
        if desktop := desktops.get((stack, person)):
            desktop.page.unroute_all(behavior="ignoreErrors")
            desktop.ask("stop-everything")
        else:
            desktop = desktops[stack, person] = open_breakable(chromium, stack)
        return Scene(desktop)

    return scene


@pytest.fixture
def scene(scene_on, fragile):
    return scene_on(fragile)
