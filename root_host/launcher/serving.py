"""One app under uvicorn, in this process."""

import socket
from collections.abc import Callable
from pkgutil import resolve_name
from urllib.parse import urlsplit

import uvicorn

from root_host.launcher.ports import require_free
from shared_domain.hosting.settings import ROOT, BadSettings, Known
from shared_domain.manifest import installed

GRACE_SECONDS = 2
WEBSOCKET_BYTES = 8 * 1024 * 1024


def factories() -> dict[str, str]:
    """The apps that can run here, Root first, each with the name of its factory."""
    providers = {name: manifest.app for name, manifest in installed().items() if manifest.app}
    return {ROOT: "root_host.app:create_app"} | providers


def sign_in_link() -> str:
    # Imported late: a provider's process has no use for Root's code.
    link: str = resolve_name("root_host.links:sign_in_link")()
    return link


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, on_listening: Callable[[], None]) -> None:
        super().__init__(config)
        self._on_listening = on_listening

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._on_listening()


def run(factory: str, host: str, port: int, on_listening: Callable[[], None] = lambda: None) -> None:
    config = uvicorn.Config(
        # Built before uvicorn takes over the signals, so that a long seeding can be interrupted.
        resolve_name(factory)(),
        host=host,
        port=port,
        # URLs hold search text and tokens, and at "info" uvicorn logs those of WebSockets regardless.
        access_log=False,
        log_level="warning",
        server_header=False,
        ws_max_size=WEBSOCKET_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
    _Server(config, on_listening).run()


def serve(name: str, host: str, port: int | None) -> None:
    apps = factories()
    if name not in apps:
        raise BadSettings(f"No app is called {name!r}. Installed: {', '.join(apps)}.")
    origin = Known.read(name).origin
    chosen = port or urlsplit(origin).port or 8000
    require_free(name, chosen, host)

    def announce() -> None:
        print(f"Serving {name} for {origin} on {host}, port {chosen}.", flush=True)
        if name == ROOT:
            print(f"Sign in: {sign_in_link()}", flush=True)

    run(apps[name], host, chosen, announce)
