import json
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from root_host.launcher.serving import serve
from shared_domain.hosting.settings import BadSettings, Hosted
from shared_domain.hosting.web import application
from tests.harness.command import rootdesk
from tests.harness.stack import free_ports
from tests.ops.programs import ROOTDESK, get, program
from tests.ops.shop import declared, started


def test_an_app_is_probed_measured_logged_and_stopped_gracefully(own_postgres, tmp_path):
    port, metrics = free_ports(2)
    settings = {
        "ROOTDESK_TINY_ORIGIN": f"http://tiny.localhost:{port}",
        "ROOTDESK_TINY_KEYS": "k" * 32,
        "ROOTDESK_TINY_DATABASE_URL": own_postgres.new_url(),
        "ROOTDESK_TINY_METRICS_PORT": str(metrics),
    }
    with program(tmp_path / "log", [sys.executable, "-m", "tests.ops.tiny", str(port)], settings) as app:
        app.prints("serving")
        assert get(port, "/readyz") == (200, "ok")
        assert get(port, "/slow")[0] == 400
        with own_postgres.stopped():
            assert (get(port, "/healthz")[0], get(port, "/readyz")[0]) == (200, 503)
        assert get(port, "/readyz") == (200, "ok")

        status, reply = get(port, "/fail/Lovelace?query=Lovelace", "tiny.localhost")
        assert status == 503
        assert get(port, "/metrics", "tiny.localhost")[0] == 404
        measured = get(metrics, "/metrics")[1]
        assert 'rootdesk_request_seconds_count{route="/fail/{name}",status="503"} 1' in measured
        assert 'rootdesk_failures_total{kind="internal"} 1' in measured

        with ThreadPoolExecutor() as pool:
            answer = pool.submit(get, port, "/slow", "tiny.localhost")
            app.prints("begun")
            app.terminate()
            assert answer.result() == (200, "finished")
        app.wait(30)

    assert "Lovelace" not in app.output + measured + reply
    lines = {line["event"]: line for line in map(json.loads, app.output.splitlines())}
    assert lines["it broke"].items() >= {"app": "tiny", "run": "run-1", "level": "warning"}.items()
    assert "ValueError" in lines["Task exception was never retrieved"]["error"]
    assert "tiny.py" in lines["failure"]["exception"]
    assert lines["request"].items() >= {"route": "/slow", "status": 200}.items()


@pytest.fixture
def public(monkeypatch, tmp_path):
    """Sets up Cases for a public origin, with changes. Nothing is ever sent to these names."""

    def configure(**changes):
        settings = {
            "ROOT_ORIGIN": "https://desk.example",
            "CASES_ORIGIN": "https://cases.example",
            "CASES_KEYS": "k" * 32,
            "CASES_DATABASE_URL": f"sqlite:///{tmp_path}/cases.sqlite",
        }
        for name, value in (settings | changes).items():
            monkeypatch.setenv(f"ROOTDESK_{name}", value)

    return configure


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"CASES_ORIGIN": "http://cases.example"}, "ROOTDESK_CASES_ORIGIN: .* must use https"),
        ({"ROOT_ORIGIN": "http://desk.example"}, "ROOTDESK_ROOT_ORIGIN: .* must use https"),
        ({"ROOT_ORIGIN": "http://localhost:8000"}, "must use https"),
        ({"CASES_KEYS": ""}, "ROOTDESK_CASES_KEYS: it must be set"),
        ({"CASES_KEYS": "short"}, "ROOTDESK_CASES_KEYS: .* at least 32"),
        ({"DEMO": "1"}, "ROOTDESK_DEMO: the demo runs only on loopback"),
    ],
)
def test_an_app_with_a_public_origin_refuses_to_start(public, changes, cause):
    public(**changes)
    with pytest.raises(BadSettings, match=cause):
        declared("cases").asgi()


def test_a_database_that_once_had_the_demo_is_refused_in_public(public, database_url):
    with started("cases", database_url, demo=True):
        public(CASES_DATABASE_URL=database_url)
    with pytest.raises(BadSettings, match="holds the demo workspace"):
        application(Hosted.read("cases"), [], [], dict, None)


@pytest.mark.parametrize(("scheme", "cause"), [("http", "must use https"), ("https", "only on loopback")])
def test_local_names_are_no_excuse_for_listening_to_the_network(public, monkeypatch, scheme, cause):
    public(ROOT_ORIGIN=f"{scheme}://localhost", CASES_ORIGIN=f"{scheme}://cases.localhost", DEMO="1")
    # Should the guard fail, the test must not open a port.
    monkeypatch.setattr("root_host.launcher.serving.require_free", lambda *_: pytest.fail("it went on"))
    with pytest.raises(BadSettings, match=cause):
        serve("cases", "0.0.0.0", None)


def test_root_alone_on_a_public_origin_keeps_the_owners_link_out_of_its_log(postgres, tmp_path):
    (port,) = free_ports(1)
    settings = {
        "ROOTDESK_ROOT_ORIGIN": "https://desk.example",
        "ROOTDESK_ROOT_KEYS": "k" * 32,
        "ROOTDESK_ROOT_DATABASE_URL": postgres.new_url("root"),
    }
    with program(tmp_path / "log", [*ROOTDESK, "serve", "root", "--port", str(port)], settings) as root:
        root.prints("serving")
        path = rootdesk("link", settings=settings).stdout.strip().removeprefix("https://desk.example")
        assert path.startswith("/set-up?token=")
        assert get(port, path, "desk.example")[0] == 200
        root.terminate()
        root.wait(30)
    assert "token" not in root.output
    assert [json.loads(line)["event"] for line in root.output.splitlines()][-2:] == ["request", "stopping"]
