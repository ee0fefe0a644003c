"""Adds this feature to Root."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module

from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from root_host.agents import panel  # noqa: F401  Importing it declares its handlers.
from root_host.chores import spawn
from root_host.hub import Hub

PATHS = {
    "/mcp": ["GET", "POST", "DELETE"],
    "/.well-known/oauth-protected-resource/mcp": ["GET"],
    "/.well-known/oauth-authorization-server": ["GET"],
    "/oauth/register": ["POST"],
    "/oauth/authorize": ["GET"],
    "/oauth/consent": ["GET", "POST"],
    "/oauth/token": ["POST"],
    "/oauth/revoke": ["POST"],
}


class _OnDemand:
    """Importing the SDK takes longer than the rest of Root's start, so its first request does it."""

    def __init__(self, hub: Hub) -> None:
        self.hub = hub
        self.apps: asyncio.Future[dict[str, ASGIApp]] | None = None
        self.stopping = asyncio.Event()

    async def _serve(self, apps: asyncio.Future[dict[str, ASGIApp]]) -> None:
        try:
            sdk = await asyncio.to_thread(import_module, "root_host.agents.sdk")
            async with sdk.serving(self.hub) as served:
                apps.set_result(served)
                await self.stopping.wait()
        except Exception as error:
            self.apps = None
            apps.set_exception(error)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not self.apps:
            self.apps = asyncio.get_running_loop().create_future()
            spawn(self._serve(self.apps))
        apps = await asyncio.shield(self.apps)
        await apps[scope["route"].path](scope, receive, send)

    @asynccontextmanager
    async def lifespan(self) -> AsyncIterator[None]:
        yield
        self.stopping.set()


def install(hub: Hub) -> None:
    sdk = _OnDemand(hub)
    hub.lifespans.append(sdk.lifespan)
    hub.routes += [Route(path, sdk, methods=methods) for path, methods in PATHS.items()]
