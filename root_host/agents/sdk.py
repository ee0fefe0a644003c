"""Everything that needs the MCP SDK, as one app: /mcp, and OAuth for it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from mcp.server.auth.handlers.metadata import MetadataHandler, ProtectedResourceMetadataHandler
from mcp.server.auth.handlers.register import RegistrationHandler
from mcp.server.auth.handlers.revoke import RevocationHandler
from mcp.server.auth.handlers.token import TokenHandler
from mcp.server.auth.middleware.client_auth import ClientAuthenticator
from mcp.server.auth.routes import build_metadata
from mcp.server.auth.settings import ClientRegistrationOptions, RevocationOptions
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.shared.auth import OAuthMetadata, ProtectedResourceMetadata
from pydantic import AnyHttpUrl
from starlette.datastructures import Headers
from starlette.routing import request_response
from starlette.types import ASGIApp, Receive, Scope, Send

from root_host.agents import consent, oauth, tokens
from root_host.agents.server import create_server
from root_host.gateway import Caller
from root_host.hub import Hub
from shared_domain.codes import Code, fault
from shared_domain.hosting.web import refusal

_RESOURCE = "/.well-known/oauth-protected-resource/mcp"


def _oauth(hub: Hub) -> dict[str, ASGIApp]:
    origin, provider = hub.settings.origin, oauth.Provider(hub)
    clients, open_to_all = ClientAuthenticator(provider), ClientRegistrationOptions(enabled=True)
    endpoints = build_metadata(
        AnyHttpUrl(f"{origin}/oauth"), None, open_to_all, RevocationOptions(enabled=True)
    )
    server = OAuthMetadata.model_validate(
        endpoints.model_dump() | {"issuer": origin, "authorization_response_iss_parameter_supported": True}
    )
    resource = ProtectedResourceMetadata.model_validate(
        {"resource": f"{origin}/mcp", "authorization_servers": [origin], "resource_name": "Root"}
    )
    return {
        _RESOURCE: request_response(ProtectedResourceMetadataHandler(resource).handle),
        "/.well-known/oauth-authorization-server": request_response(MetadataHandler(server).handle),
        "/oauth/register": request_response(RegistrationHandler(provider, open_to_all).handle),
        "/oauth/authorize": request_response(consent.authorize),
        "/oauth/consent": request_response(consent.consent),
        "/oauth/token": request_response(TokenHandler(provider, clients).handle),
        "/oauth/revoke": request_response(RevocationHandler(provider, clients).handle),
    }


@asynccontextmanager
async def serving(hub: Hub) -> AsyncIterator[dict[str, ASGIApp]]:
    """What answers at each of `feature.PATHS`."""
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
            why = 'error="invalid_token", ' if secret else ""
            response.headers["WWW-Authenticate"] = (
                f'Bearer {why}resource_metadata="{hub.settings.origin}{_RESOURCE}"'
            )
            return await response(scope, receive, send)
        token, operator = found
        providers = None if token.providers is None else frozenset(token.providers)
        scope["user"] = operator, Caller(token.name, providers, token.read_only, frozenset(token.extras))
        return await manager.handle_request(scope, receive, send)

    async with manager.run():
        yield {"/mcp": mcp} | _oauth(hub)
