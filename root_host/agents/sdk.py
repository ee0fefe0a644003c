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
from mcp_types import INTERNAL_ERROR, INVALID_REQUEST
from pydantic import AnyHttpUrl
from sqlalchemy.exc import DBAPIError
from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.routing import request_response
from starlette.types import ASGIApp, Receive, Scope, Send

from root_host.agents import consent, oauth, tokens
from root_host.agents.server import create_server
from root_host.gateway import Caller
from root_host.hub import Hub
from shared_domain.codes import Code, Fault, fault
from shared_domain.hosting.logs import log_failure

_RESOURCE = "/.well-known/oauth-protected-resource/mcp"


def _refusal(status: int, reason: Fault) -> Response:
    """As a JSON-RPC error, whose message a client shows."""
    code = INTERNAL_ERROR if status >= 500 else INVALID_REQUEST
    error = {"code": code, "message": f"{reason.code}: {reason.message} {reason.recovery}"}
    return JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, status)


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
        secret = secret.strip() if scheme.lower() == "bearer" else ""
        try:
            found = await asyncio.to_thread(tokens.holder, hub.database, secret, hub.common.demo)
        except DBAPIError as error:
            message = f"Root could not check the token: {log_failure(error)}. Nothing was done."
            return await _refusal(503, fault(Code.ROOT_UNAVAILABLE, message))(scope, receive, send)
        if not found:
            recovery = "Ask the operator for a token, from Settings or `rootdesk token create`."
            response = _refusal(
                401, fault(Code.AUTH_REQUIRED, "The token is missing, expired or revoked.", recovery)
            )
            why = 'error="invalid_token", ' if secret else ""
            metadata = f'resource_metadata="{hub.settings.origin}{_RESOURCE}"'
            response.headers["WWW-Authenticate"] = f"Bearer {why}{metadata}"
            return await response(scope, receive, send)
        token, operator = found
        providers = None if token.providers is None else frozenset(token.providers)
        scope["user"] = operator, Caller(token.name, providers, token.read_only, frozenset(token.extras))
        return await manager.handle_request(scope, receive, send)

    async with manager.run():
        yield {"/mcp": mcp} | _oauth(hub)
