import time

import pytest
from starlette.applications import Starlette
from starlette.routing import WebSocketRoute
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from providers.kit.serving.live import Watcher
from providers.kit.serving.service import Service
from shared_domain.hosting.database import Database


@pytest.fixture
def listen(served, monkeypatch):
    """Connects to another node, which shares nothing with `served` but the database."""
    monkeypatch.setattr("providers.kit.serving.live.POLL_SECONDS", 0.01)
    ours = served.service
    database = Database(ours.database.address.render_as_string(hide_password=False))
    watcher = Watcher(Service(ours.app, database, ours.sealer.keys))

    async def live(socket):
        await watcher.serve(socket, socket.query_params["cookie"])

    with TestClient(Starlette(routes=[WebSocketRoute("/", live)])) as client:
        yield lambda cookie: client.websocket_connect(f"/?cookie={cookie}")
    database.engine.dispose()


def cookie_of(window):
    return window.service.sealer.seal("visit", window.person, 90)


def test_a_window_hears_of_its_own_workspaces_saves_from_any_node(sam, kim, window, listen):
    with listen(cookie_of(sam)) as socket:
        assert socket.receive_text() == "0"
        for title in ("Dune", "Emma"):
            window(workspace=f"{sam.person.workspace}-other").run("create_book", title=title)
        kim.call("create_book", title="Emma")
        kim.enter(title="Dune")
        kim.save()
        assert int(socket.receive_text()) == sam.request("view")["beat"] == 1


def test_nobody_listens_without_a_current_sign_in(sam, listen, monkeypatch):
    with pytest.raises(WebSocketDisconnect), listen("none"):
        pass
    with listen(cookie_of(sam)) as socket:
        socket.receive_text()
        now = time.time()
        monkeypatch.setattr(time, "time", lambda: now + 125)
        sam.run("create_book", title="Dune")
        with pytest.raises(WebSocketDisconnect):
            socket.receive_text()
