"""Each check fails on a provider that has its fault, and on no other."""

import re
from dataclasses import replace

import pytest
from flask import Flask

from root_host.checker.checks import CHECKS, run
from root_host.checker.commands import exit_status, print_report
from root_host.checker.gate_check import save_gate
from root_host.checker.target import Target
from root_host.registry import Registered
from shared_domain.hosting.settings import BadSettings
from tests.checker.faulty import Faulty, served
from tests.harness.stack import free_ports

# Faults that can be had together, each with the checks that must then fail and their words.
CARELESS = {
    "any-framer": {"framing": "other than Root may frame"},
    "no-health": {"launch": "/healthz"},
    "lax-cookie": {"cookies": "csrf lacks Secure, SameSite=None, Partitioned"},
    "overexposed": {"exposed_to": "exposed to http://memos"},
    "two-lists": {"get_tools": "disagree on search_memos"},
    "wordy": {"budgets": "too long description: add_memo, search_memos"},
    "loose": {"schemas": "Any arguments fit"},
    "trusting": {"tickets": "has no ticket.*forged.*expired.*someone else's.*another tool.*older contract"},
    "unvalidated": {"malformed": "search_memos does not refuse an object.*add_memo does not"},
    "reopening": {"repeated": "opens again after.*arrives after its withdrawal"},
    "wide": {"phone": "needs 908 px"},
    "no-sign-in": {"signed_out": "still runs after sign-out"},
    "needs-webmcp": {"without_webmcp": "With no WebMCP, it could not start"},
}
RECKLESS = {
    "no-tools-policy": {"delegation": r"tools=\(\)", "get_tools": "NotAllowedError"},
    "unexposed": {"exposed_to": "Not exposed to Root: search_memos"},
    "ungated": {"save_gate": "add_memo does not look up its step's operation"},
    "reused-launch": {"signed_out": "signs in twice"},
}


@pytest.fixture(scope="module")
def bystander():
    """Listens where Root is said to be, and where the provider's page gets a picture."""
    app = Flask(__name__)
    app.asked = []
    app.before_request(lambda: app.asked.append(1))
    with served(app) as app.port:
        yield app


@pytest.fixture
def checked(chromium, bystander):
    def check(faults, test_data=None, **options):
        root, picture = f"http://localhost:{bystander.port}", f"http://cdn.localhost:{bystander.port}/a.png"
        provider = Faulty(faults, root, picture)
        with served(provider.app) as port:
            target = provider.target(port, samples={"add_memo": {"text": "A sample"}}, test_data=test_data)
            report = run(chromium, replace(target, provider=replace(target.provider, **options)))
        assert not bystander.asked
        return provider, report

    return check


def having(report, status):
    return {
        each.id: " ".join(problem.seen for problem in each.problems)
        for each in report.checks
        if each.status == status
    }


def test_there_is_a_fault_for_every_check():
    covered = {name for fails in (CARELESS | RECKLESS).values() for name in fails}
    assert covered == {check.__name__ for check, _, _ in CHECKS}


@pytest.mark.parametrize("faults", [CARELESS, RECKLESS], ids=["careless", "reckless"])
def test_each_fault_fails_its_check_and_nothing_is_saved(checked, bystander, capsys, faults):
    provider, report = checked(faults)

    expected = {name: words for fails in faults.values() for name, words in fails.items()}
    failed = having(report, "fail")
    assert failed.keys() == expected.keys(), failed
    for name, words in expected.items():
        assert re.search(words, failed[name])
    assert not having(report, "skip")
    assert exit_status(report) == 1
    assert not provider.memos
    assert set(provider.operations.values()) == {"withdrawn"}
    assert report.blocked == [f"http://cdn.localhost:{bystander.port}"]
    print_report(report)
    assert len(re.findall(r"(?m)^FAIL .*\n .+\n +Fix: .+", capsys.readouterr().out)) == len(expected)


@pytest.fixture
def gate_alone(monkeypatch):
    monkeypatch.setattr("root_host.checker.checks.CHECKS", [each for each in CHECKS if each[0] is save_gate])


@pytest.mark.parametrize(
    ("fault", "words"), [("saves-at-once", "saved though nobody"), ("saves-quietly", "said that it waits")]
)
def test_a_write_that_only_seems_gated_saves_once_and_that_is_said(checked, gate_alone, fault, words):
    provider, report = checked([fault])
    assert re.search(f"{words}.*workspace rootdesk-check", having(report, "fail")["save_gate"])
    assert provider.memos == ["A sample"]


def test_an_app_on_another_machine_is_sent_nothing_that_it_could_save(checked, gate_alone, monkeypatch):
    monkeypatch.setattr("root_host.checker.gate_check.is_loopback", lambda _origin: False)
    provider, report = checked(["saves-at-once"])
    assert "not on this machine" in having(report, "skip")["save_gate"]
    assert not provider.memos


def test_an_apps_own_records_are_used_only_as_test_data(checked, gate_alone):
    provider, report = checked(["edits-quietly"])
    assert (report.checks[0].note, provider.version) == ("tried on 1 of 2 writes, not pin_memo", 1)
    _, report = checked(["edits-quietly"], test_data="trial")
    assert re.search("pin_memo said that it waits.*workspace trial", having(report, "fail")["save_gate"])


@pytest.mark.parametrize(
    ("fault", "seen"),
    [
        ("another-root", "It refuses to be framed: frame-ancestors http://other.localhost."),
        ("redirecting", "It answers a frame's request with a redirect to another origin."),
    ],
)
def test_a_page_that_stays_out_of_the_frame_fails_once(checked, fault, seen):
    _, report = checked([fault])
    assert having(report, "fail") == {"framing": seen}
    assert not having(report, "pass")


@pytest.mark.parametrize(
    ("keys", "status", "words"), [((), 3, "No settings give a key"), (("x" * 32,), 1, "altered")]
)
def test_without_the_right_key_nothing_counts_as_checked(checked, keys, status, words):
    _, report = checked([], keys=keys)
    assert words in (having(report, "fail") | having(report, "skip"))["launch"]
    assert having(report, "pass").keys() == {"framing", "delegation"}
    assert exit_status(report) == status


def test_a_provider_that_is_not_running(chromium):
    root, port = free_ports(2)
    target = Target(Registered("", "", f"http://memos.localhost:{port}"), f"http://localhost:{root}")
    with pytest.raises(BadSettings, match=r"CONNECTION_REFUSED.*Is it running"):
        run(chromium, target)
