"""An agent on the MCP SDK's own client, for synchronous tests."""

from contextlib import asynccontextmanager, contextmanager
from functools import partial

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from root_host.agents import tokens
from tests.harness.desktop import Desktop


def token_for(stack, account, name="Test agent", **terms):
    """`terms` are providers, read_only, extras and days."""
    return tokens.create(stack.database("root"), account.id, tokens.Terms(name=name, **terms))


class Agent:
    """It has the same gateway calls as a `Desktop`. `use` calls any method of the SDK's client."""

    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def use(self, method, *arguments, **options):
        return self.portal.call(partial(getattr(self.client, method), *arguments, **options))

    def call(self, name, **arguments):
        return self.use("call_tool", name, arguments).structured_content

    result, run, start, report = Desktop.result, Desktop.run, Desktop.start, Desktop.report
    ended, until, waiting = Desktop.ended, Desktop.until, Desktop.waiting


@contextmanager
def connect(origin, token=None, *, mode="auto", headers=(), **http):
    """`mode="legacy"` speaks revision 2025-11-25. `http` goes to the HTTP client, such as `verify`."""

    @asynccontextmanager
    async def connected():
        sent = dict(headers) | ({"Authorization": f"Bearer {token}"} if token else {})
        async with (
            httpx2.AsyncClient(**{"headers": sent, "timeout": 30, "trust_env": False} | http) as web,
            Client(streamable_http_client(f"{origin}/mcp", http_client=web), mode=mode) as client,
        ):
            yield client

    with start_blocking_portal() as portal, portal.wrap_async_context_manager(connected()) as client:
        yield Agent(portal, client)
