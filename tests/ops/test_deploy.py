"""The files in deploy/, run as far as they can be without a container engine."""

import re
import shutil
import stat
import subprocess

import pytest
import yaml
from playwright.sync_api import expect

from root_host.launcher.serving import factories
from shared_domain.hosting.exposure import require_fit_for_network
from shared_domain.hosting.settings import Hosted
from tests.faults.breaking import PLAIN
from tests.harness.command import rootdesk
from tests.harness.desktop import reference_pass
from tests.harness.proxy import require_caddy
from tests.harness.stack import Stack
from tests.ops.programs import CHECKOUT

DEPLOY = CHECKOUT / "deploy"


def pairs(file):
    return dict(re.findall(r"(?m)^(\w+)=(.*)$", file.read_text()))


def services(domain, folder):
    """The Compose file's, with the values that deploy/make-env generates."""
    subprocess.run([DEPLOY / "make-env", domain, folder / "env"], check=True, capture_output=True)
    values = pairs(folder / "env")
    text = re.sub(r"\$\{(\w+)[^}]*\}", lambda match: values[match[1]], (DEPLOY / "compose.yaml").read_text())
    return yaml.safe_load(text)["services"]


def test_each_service_holds_only_its_own_secrets(tmp_path):
    found = services("desk.example", tmp_path)
    assert found.keys() == {*factories(), "postgres", "upkeep", "caddy"}
    assert [name for name, service in found.items() if "ports" in service] == ["caddy"]
    for app in factories():
        holders = {
            kind: {name for name, each in found.items() if value in str(each["environment"])}
            for kind in ("KEYS", "PASSWORD")
            for value in [pairs(tmp_path / "env")[f"{app.upper()}_{kind}"]]
        }
        assert holders == {"KEYS": {app, "root"}, "PASSWORD": {app, "upkeep"}}
        assert found[app]["command"][:2] == ["serve", app]
    assert stat.S_IMODE((tmp_path / "env").stat().st_mode) == 0o600
    with pytest.raises(subprocess.CalledProcessError):
        services("desk.example", tmp_path)


def test_the_pass_runs_over_https_with_the_settings_of_the_compose_file(postgres, open_desktop, tmp_path):
    stack = Stack(tmp_path / "data", tls=True)
    port = stack.ports["root"]
    settings = {
        name: {
            key: value.replace("@postgres/", f"@127.0.0.1:{postgres.port}/") for key, value in given.items()
        }
        for name, service in services(f"desk.localhost:{port}", tmp_path).items()
        for given in [service["environment"]]
    }
    assert set(stack.origins.values()) == set(settings["caddy"].values())
    upkeep = settings["upkeep"] | {"ROOTDESK_ADMIN_DATABASE_URL": postgres.admin_url, "TMPDIR": str(tmp_path)}
    assert rootdesk("provision", settings=upkeep).stdout.startswith("Ready: root")
    for app, child in stack.children.items():
        child.environment = settings[app] | {"ROOTDESK_DEMO": "1"}
        stack.settings |= settings[app]

    with stack:
        desktop = open_desktop(stack, ignore_https_errors=True, **PLAIN)
        run = desktop.start(reference_pass("Over TLS"))
        desktop.waiting(run, "customers")
        desktop.press("Customers", "Pick Ada Okafor")
        desktop.waiting(run, "cases")
        desktop.press("Cases", "Save")
        assert desktop.ended(run)["status"] == "passed"
        expect(desktop.app("Cases").get_by_text("Over TLS").first).to_be_visible()
        assert stack.sql("cases", "SELECT count(*) FROM support_case WHERE subject = 'Over TLS'") == [(1,)]
        assert desktop.errors == []


def test_the_recipe_for_one_provider_is_fit_for_a_network(tmp_path, monkeypatch):
    given = pairs(DEPLOY / "provider/cases.env")
    here = {
        "ROOTDESK_CASES_KEYS": "k" * 64,
        "ROOTDESK_CASES_DATABASE_URL": f"sqlite:///{tmp_path}/cases.sqlite",
    }
    assert here.keys() <= given.keys()
    for name, value in (given | here).items():
        monkeypatch.setenv(name, value)
    require_fit_for_network(settings := Hosted.read("cases"))

    require_caddy()
    command = [shutil.which("caddy"), "adapt", "--config", DEPLOY / "provider/Caddyfile"]
    adapted = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert settings.origin.removeprefix("https://") in adapted
