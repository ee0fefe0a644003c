"""`rootdesk provider`, against a Root that is running."""

import os
from time import monotonic
from unittest import mock

import pytest
from typer.testing import CliRunner

from root_host.cli import app
from root_host.launcher.serving import factories
from tests.grants.outside import code
from tests.harness.desktop import PATIENCE, step
from tests.harness.stack import Stack

SEARCH = [step("found", "customers.search_customers", query="ada")]


@pytest.fixture(scope="module")
def apart(tmp_path_factory):
    """Customers runs, but Root's settings do not name it."""
    apps = {name: factories()[name] for name in ("root", "customers", "lab")}
    with Stack(tmp_path_factory.mktemp("apart"), apps=apps, settings={"ROOTDESK_PROVIDERS": "lab"}) as stack:
        yield stack


@pytest.fixture
def provider(apart):
    def run(*words):
        with mock.patch.dict(os.environ):
            return CliRunner().invoke(app, ["provider", *words, "--data-dir", str(apart.folder.path)])

    return run


def settings_in(result):
    assert result.exit_code == 0, result.output
    return dict(line.split("=", 1) for line in result.stdout.splitlines())


def restart(stack, settings):
    stack.kill("customers")
    stack.children["customers"].environment.update(settings)
    stack.revive("customers")


def eventually(condition):
    deadline = monotonic() + PATIENCE
    while not condition():
        assert monotonic() < deadline


def test_a_provider_is_added_limited_rekeyed_and_removed_with_no_restart_of_root(
    apart, provider, open_desktop
):
    desktop = open_desktop(apart)
    assert code(desktop.call("execute_workflow", steps=SEARCH)) == "UNKNOWN_PROVIDER"
    with desktop.page.expect_event("load"):
        printed = settings_in(provider("add", "customers", apart.origins["customers"], "--icon", "users"))
    old = printed["ROOTDESK_CUSTOMERS_KEYS"]
    assert printed["ROOTDESK_ROOT_ORIGIN"] == apart.origin

    both = settings_in(provider("rotate", "customers"))
    assert settings_in(provider("rotate", "customers")) == both
    first, new = both["ROOTDESK_CUSTOMERS_KEYS"].split(",")
    assert first == old != new
    restart(apart, both)

    def refusal():
        return desktop.call("prepare_workflow", steps=SEARCH).get("error", {}).get("code")

    provider("disable", "customers.search_customers")
    desktop.connected()
    eventually(lambda: refusal() == "TOOL_NOT_ALLOWED")
    listed = provider("list").stdout
    assert f"customers\tCustomers\t{apart.origins['customers']}\ttrusted\tadded" in listed
    assert "disabled: search_customers" in listed
    assert "by grant" in listed
    assert old not in listed
    assert desktop.run([step("notes", "customers.search_notes")])["status"] == "passed"

    assert settings_in(provider("rotate", "customers", "--finish")) == {"ROOTDESK_CUSTOMERS_KEYS": new}
    restart(apart, {"ROOTDESK_CUSTOMERS_KEYS": new})
    provider("enable", "customers.search_customers")
    eventually(lambda: refusal() is None)
    assert desktop.run(SEARCH)["status"] == "passed"

    with desktop.page.expect_event("load"):
        provider("remove", "customers")
    assert code(desktop.connected().call("execute_workflow", steps=SEARCH)) == "UNKNOWN_PROVIDER"


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("add My-App https://a.example", "lower-case"),
        ("add selection https://a.example", "reserved"),
        ("add lab https://a.example", "already a provider"),
        ("add rooms http://a.example", "https"),
        ("add rooms https://a.example/rooms", "no path"),
        ("add rooms http://localhost:9000", "host of Root"),
        ("add rooms http://lab.localhost:9000", "host of Lab"),
        ("add rooms https://a.example --icon nonesuch", "no icon"),
        ("add rooms https://a.example --label LAB", "taken"),
        ("remove lab", "ROOTDESK_PROVIDERS"),
        ("rotate rooms", "no provider"),
        ("disable lab", "provider.tool"),
        ("disable lab.settle", "cannot be disabled"),
        ("enable lab.echo", "not disabled"),
    ],
)
def test_mistakes_are_named(provider, words, reason):
    result = provider(*words.split())
    assert (result.exit_code, result.stdout) == (1, "")
    assert reason in result.stderr
