"""Everything that the MCP SDK serves, as one app."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from root_host.agents import tokens
from root_host.agents.server import create_server
from root_host.gateway import Caller
from root_host.hub import Hub
from shared_domain.codes import Code, fault
from shared_domain.hosting.web import refusal


@asynccontextmanager
async def serving(hub: Hub) -> AsyncIterator[ASGIApp]:
    # The app's own guards check Host and Origin.
    manager = StreamableHTTPSessionManager(create_server(hub), stateless=True)

    async def mcp(scope: Scope, receive: Receive, send: Send) -> None:
        scheme, _, secret = Headers(scope=scope).get("authorization", "").partition(" ")
        found = scheme.lower() == "bearer" and await asyncio.to_thread(
            tokens.holder, hub.database, secret.strip(), hub.common.demo
        )
        if not found:
            recovery = "Ask the operator for a token, from Settings or `rootdesk token create`."
            response = refusal(
                fault(Code.AUTH_REQUIRED, "The token is missing, expired or revoked.", recovery)
            )
            response.headers["WWW-Authenticate"] = "Bearer"
            return await response(scope, receive, send)
        token, operator = found
        providers = None if token.providers is None else frozenset(token.providers)
        scope["user"] = operator, Caller(token.name, providers, token.read_only, frozenset(token.extras))
        return await manager.handle_request(scope, receive, send)

    async with manager.run():
        yield mcp
