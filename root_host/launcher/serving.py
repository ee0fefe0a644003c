"""One app under uvicorn, in this process."""

import gc
import socket
from collections.abc import Callable
from pkgutil import resolve_name
from urllib.parse import urlsplit

import uvicorn
from prometheus_client import start_http_server

from root_host.launcher.ports import require_free
from shared_domain.hosting.exposure import require_fit_for_network
from shared_domain.hosting.logs import log, start_logging
from shared_domain.hosting.monitor import before_shutdown
from shared_domain.hosting.settings import ROOT, BadSettings, Hosted, Process, is_loopback
from shared_domain.manifest import installed

WEBSOCKET_BYTES = 8 * 1024 * 1024
# By name, since a provider's process has no use for Root's code.
SIGN_IN_LINK = "root_host.links:sign_in_link"


def factories() -> dict[str, str]:
    """The apps that can run here, Root first, each with the name of its factory."""
    providers = {name: manifest.app for name, manifest in installed().items() if manifest.app}
    return {ROOT: "root_host.app:create_app"} | providers


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, on_listening: Callable[[], None]) -> None:
        super().__init__(config)
        self._on_listening = on_listening

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._on_listening()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        log.info("stopping")
        # First, so that a tab which is sent away cannot come straight back.
        for server in self.servers:
            server.close()
        for prepare in before_shutdown:
            await prepare()
        await super().shutdown(sockets)


def _serve_metrics(host: str, port: int) -> None:
    """On a port of their own, which the proxy knows nothing of."""
    try:
        start_http_server(port, host)
    except OSError as error:
        raise BadSettings(f"Cannot serve metrics on {host}, port {port}: {error.strerror}.") from None


def run(name: str, factory: str, host: str, port: int, on_listening: Callable[[], None]) -> None:
    process, settings = Process.read(), Hosted.read(name)
    start_logging(name, process)
    if settings.metrics_port:
        _serve_metrics(process.metrics_host, settings.metrics_port)
    # Built before uvicorn takes over the signals, so that a long seeding can be interrupted.
    app = resolve_name(factory)()
    # What exists now lasts as long as the process, and going over it would stall a request.
    gc.freeze()
    config = uvicorn.Config(
        app,
        host=host,
        port=port,
        # URLs hold search text and tokens, and at "info" uvicorn logs those of WebSockets regardless.
        access_log=False,
        log_config=None,
        log_level="warning",
        server_header=False,
        # Longer than a proxy keeps an idle connection, or it would now and then send into a closing one.
        timeout_keep_alive=130,
        ws_max_size=WEBSOCKET_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=process.shutdown_seconds,
    )
    _Server(config, on_listening).run()


def serve(name: str, host: str, port: int | None) -> None:
    apps = factories()
    if name not in apps:
        raise BadSettings(f"No app is called {name!r}. Installed: {', '.join(apps)}.")
    settings = Hosted.read(name)
    listens_on_loopback = is_loopback(f"//[{host}]" if ":" in host else f"//{host}")
    if not listens_on_loopback:
        require_fit_for_network(settings)
    chosen = port or urlsplit(settings.origin).port or 8000
    require_free(name, chosen, host)

    def announce() -> None:
        log.info("serving", origin=settings.origin, host=host, port=chosen)
        # A server's output is kept as its log, which is no place for the link: there, `rootdesk link`.
        if name == ROOT and listens_on_loopback and settings.origin.startswith("http:"):
            print(f"Sign in: {resolve_name(SIGN_IN_LINK)()}", flush=True)

    run(name, apps[name], host, chosen, announce)
