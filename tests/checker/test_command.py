"""The command around the checks: finding the key, Playwright and a browser, and reporting."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest
from typer.testing import CliRunner

from root_host.checker.target import locate
from root_host.cli import app
from tests.checker.faulty import Faulty, served
from tests.harness.desktop import browser_path

KEY = "k" * 32


def rootdesk(*words):
    """In a thread, since the main one may already have a Playwright."""
    with ThreadPoolExecutor() as pool:
        return pool.submit(CliRunner().invoke, app, words).result()


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with mock.patch.dict(os.environ, XDG_DATA_HOME=str(tmp_path)):
        yield


def test_a_key_goes_only_to_the_origin_that_it_is_for(tmp_path):
    (tmp_path / ".env").write_text(
        "HTTPS_PROXY_OF_THE_APP=x\nROOTDESK_ROOT_ORIGIN=http://localhost:9000\n"
        f"ROOTDESK_MY_APP_ORIGIN=http://my-app.localhost:9100\nROOTDESK_MY_APP_KEYS={KEY}\n"
    )
    provider, root = locate("My-App.localhost:9100/start", None, None)
    assert (provider.id, provider.keys, provider.path) == ("my_app", (KEY,), "/start")
    assert root == "http://localhost:9000"
    assert not locate("http://my-app.localhost:9101", None, None)[0].keys
    assert "HTTPS_PROXY_OF_THE_APP" not in os.environ


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["not a url"], "not a web address"),
        (["localhost:8000"], "Root's own origin"),
        (["app.localhost:1", "--data-dir", "nowhere"], "no installation"),
        (["app.localhost:1", "--samples", "none.json"], "none.json"),
    ],
)
def test_bad_input_is_named(words, message):
    result = rootdesk("check", *words)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_json_is_all_that_is_printed_and_the_status_tells_of_a_failure():
    provider = Faulty(["unframeable"], "http://localhost:1")
    with served(provider.app) as port:
        words = ["check", f"memos.localhost:{port}", "--json", "--root", provider.root, "--timeout", "60"]
        result = rootdesk(*words, "--browser", browser_path())
    report = json.loads(result.stdout)
    assert (result.exit_code, report["ok"]) == (1, False)
    ((seen, fix),) = map(dict.values, report["checks"][0]["problems"])
    assert "X-Frame-Options DENY" in seen
    assert "frame-ancestors http://localhost:1" in fix


def test_without_playwright_it_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright", None)
    result = rootdesk("check", "app.localhost:1")
    assert result.exit_code == 2
    assert "rootdesk[check]" in result.stderr
    assert sys.executable in result.stderr


def test_without_a_browser_it_says_how_to_get_one():
    result = rootdesk("check", "app.localhost:1", "--browser", "no-such-chrome")
    assert result.exit_code == 2
    assert "no-such-chrome is not a program" in result.stderr
    assert "-m playwright install" in result.stderr
