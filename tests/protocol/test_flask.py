"""The Flask example, served where Starlette cannot be imported."""

import sys
from contextlib import closing
from http.client import HTTPConnection

import pytest
from playwright.sync_api import expect

from root_host.checker import checks
from root_host.checker.target import Target
from root_host.launcher.serving import factories
from root_host.registry import Registered
from shared_domain.manifest import DEMO_WORKSPACE
from tests.harness.desktop import bind, step
from tests.harness.stack import Stack, free_ports
from tests.ops.programs import program

KEY = "k" * 32
FLASK = "import sys; sys.modules['starlette'] = None; from flask.cli import main; main()"


@pytest.fixture(scope="module")
def visitors(tmp_path_factory):
    folder, (port,) = tmp_path_factory.mktemp("visitors"), free_ports(1)
    origin = f"http://visitors.localhost:{port}"
    known = {"ROOTDESK_VISITORS_ORIGIN": origin, "ROOTDESK_VISITORS_KEYS": KEY}
    apps, listed = {"root": factories()["root"]}, {"ROOTDESK_PROVIDERS": "visitors"}
    with Stack(folder / "root", apps=apps, settings=known | listed) as stack:
        own = {
            "ROOTDESK_ROOT_ORIGIN": stack.origin,
            "ROOTDESK_VISITORS_DATABASE_URL": f"sqlite:///{folder}/db",
        }
        command = [sys.executable, "-c", FLASK, "--app", "examples.visitors.app", "run", "--port", str(port)]
        with program(folder / "log", command, known | own) as flask:
            flask.prints("Running on")
            stack.ports["visitors"], stack.origins["visitors"] = port, origin
            yield stack


def test_another_window_cannot_post_to_it(visitors):
    with closing(HTTPConnection("127.0.0.1", visitors.ports["visitors"])) as connection:
        connection.request("POST", "/app/save", "{}", {"Origin": visitors.origin})
        assert b"FORBIDDEN" in connection.getresponse().read()


def test_it_works_by_hand_and_in_a_pass_and_passes_the_check(chromium, open_desktop, visitors):
    desktop = open_desktop(visitors)
    page = desktop.show("Visitors")
    desktop.press("Visitors", "Sign in a visitor")
    page.get_by_label("Name").fill("Ines <b>Moreau")
    desktop.press("Visitors", "Save")
    expect(page.get_by_role("heading", name="Ines <b>Moreau")).to_be_visible()

    run = desktop.start(
        [
            step("new", "visitors.sign_in_visitor", name="Ines Okoro"),
            step("found", "visitors.search_visitors", query="ines"),
            step("who", "visitors.select_visitor", from_=bind("found")),
            step("out", "visitors.sign_out_visitor", visitor=bind("who")),
        ]
    )
    page.get_by_label("Company").fill("Northwind")
    desktop.press("Visitors", "Save")
    desktop.press("Visitors", "Pick Ines <b>Moreau")
    desktop.press("Visitors", "Save")

    assert desktop.ended(run)["status"] == "passed"

    provider = Registered("visitors", "Visitors", visitors.origins["visitors"], keys=(KEY,))
    report = checks.run(chromium, Target(provider, visitors.origin, patience=60, test_data=DEMO_WORKSPACE))
    assert report.ok, [each for each in report.checks if each.problems]
    assert "tried on 2 of 2 writes" in [each.note for each in report.checks]

    page.get_by_role("link", name="Visitor book").click()
    expect(page.get_by_role("listitem")).to_have_text(["Ines Okoro Northwind On site", "Ines <b>Moreau Left"])
    assert not desktop.errors
