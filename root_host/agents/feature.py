"""Adds this feature to Root."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module

from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from root_host.agents import tables  # noqa: F401
from root_host.desk.link import spawn
from root_host.hub import Hub


class _OnDemand:
    """Importing the SDK takes longer than the rest of Root's start, so its first request does it."""

    def __init__(self, hub: Hub) -> None:
        self.hub = hub
        self.app: asyncio.Future[ASGIApp] | None = None
        self.stopping = asyncio.Event()

    async def _serve(self, app: asyncio.Future[ASGIApp]) -> None:
        try:
            sdk = await asyncio.to_thread(import_module, "root_host.agents.sdk")
            async with sdk.serving(self.hub) as served:
                app.set_result(served)
                await self.stopping.wait()
        except Exception as error:
            self.app = None
            app.set_exception(error)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not self.app:
            self.app = asyncio.get_running_loop().create_future()
            spawn(self._serve(self.app))
        await (await asyncio.shield(self.app))(scope, receive, send)

    @asynccontextmanager
    async def lifespan(self) -> AsyncIterator[None]:
        yield
        self.stopping.set()


def install(hub: Hub) -> None:
    sdk = _OnDemand(hub)
    hub.lifespans.append(sdk.lifespan)
    hub.routes.append(Route("/mcp", sdk, methods=["GET", "POST", "DELETE"]))
