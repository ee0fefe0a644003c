"""What the SDK's OAuth 2.1 handlers ask of Root.

A connection is one agent token. Its code and each of its refresh tokens are a sealed `Turn`, and the
row knows only the latest. An earlier one coming back means that two parties hold it, which ends the
connection.
"""

import asyncio
import secrets
from contextlib import suppress
from datetime import timedelta
from urllib.parse import urlencode

from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    AuthorizationParams,
    AuthorizeError,
    OAuthAuthorizationServerProvider,
    RefreshToken,
    TokenError,
)
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken
from pydantic import BaseModel, Field
from sqlmodel import col, delete, update

from root_host.accounts.sign_ins import fingerprint
from root_host.accounts.tables import now
from root_host.agents import clients, tokens
from root_host.agents.tables import AgentToken, OAuthClient
from root_host.hub import Hub
from shared_domain.seals import BadSeal

CONSENT_SECONDS, CODE_SECONDS, ACCESS_SECONDS = 15 * 60, 60, 3600


class Asked(BaseModel):
    client: str
    name: str
    params: AuthorizationParams


class Turn(BaseModel):
    token: str
    client: str
    nonce: str = Field(default_factory=secrets.token_urlsafe)
    # Only in a code.
    params: AuthorizationParams | None = None


class Grant(AuthorizationCode):
    turn: Turn


class Renewal(RefreshToken):
    turn: Turn


def allow(hub: Hub, account: str, asked: Asked, terms: tokens.Terms) -> str:
    """Make the token that the operator consented to, and give the code that collects it."""
    with hub.database.write("tokens") as session:
        token, _unused = tokens.add(session, account, terms)
        turn = Turn(token=token.id, client=asked.client, params=asked.params.model_copy(update={"state": ""}))
        token.client, token.refresh_hash = asked.client, fingerprint(turn.nonce)
        session.exec(update(OAuthClient).where(col(OAuthClient.id) == asked.client).values(approved=True))
    return hub.sealer.seal("authorization code", turn, CODE_SECONDS)


class Provider(OAuthAuthorizationServerProvider[Grant, Renewal, AccessToken]):
    def __init__(self, hub: Hub) -> None:
        self.hub = hub

    async def get_client(self, client_id: str) -> OAuthClientInformationFull | None:
        return await asyncio.to_thread(clients.find, self.hub.database, client_id)

    async def register_client(self, client_info: OAuthClientInformationFull) -> None:
        await asyncio.to_thread(clients.register, self.hub.database, client_info)

    async def authorize(self, client: OAuthClientInformationFull, params: AuthorizationParams) -> str:
        origin = self.hub.settings.origin
        if params.resource and params.resource.rstrip("/").lower() not in (origin, f"{origin}/mcp"):
            raise AuthorizeError("invalid_target", f"The only resource here is {origin}/mcp.")
        name = "".join(filter(str.isprintable, client.client_name or ""))[:60] or "Unnamed agent"
        params = params.model_copy(update={"state": params.state or "", "scopes": []})
        asked = self.hub.sealer.seal(
            "request", Asked(client=client.client_id, name=name, params=params), CONSENT_SECONDS
        )
        return f"{origin}/oauth/consent?{urlencode({'request': asked})}"

    def _turn(self, purpose: str, sealed: str) -> Turn | None:
        with suppress(BadSeal):
            return self.hub.sealer.unseal(purpose, sealed, Turn)
        return None

    async def load_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: str
    ) -> Grant | None:
        if not (turn := self._turn("authorization code", authorization_code)) or not turn.params:
            return None
        # The seal has checked its age.
        own = {"code": authorization_code, "expires_at": float("inf"), "client_id": turn.client, "turn": turn}
        return Grant.model_validate(turn.params.model_dump() | own)

    async def load_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: str
    ) -> Renewal | None:
        turn = self._turn("refresh token", refresh_token)
        return Renewal(token=refresh_token, client_id=turn.client, scopes=[], turn=turn) if turn else None

    def _take(self, turn: Turn) -> OAuthToken:
        secret, following = tokens.new_secret(), Turn(token=turn.token, client=turn.client)
        with self.hub.database.write("tokens") as session:
            token = session.get(AgentToken, turn.token)
            if token and token.refresh_hash == fingerprint(turn.nonce) and token.expires_at > now():
                token.secret_hash, token.refresh_hash = fingerprint(secret), fingerprint(following.nonce)
                token.secret_expires_at = now() + timedelta(seconds=ACCESS_SECONDS)
            elif token:
                session.delete(token)
                token = None
        if not token:
            raise TokenError("invalid_grant", "It has expired, was revoked, or was used before.")
        renewal = self.hub.sealer.seal("refresh token", following, (token.expires_at - now()).total_seconds())
        return OAuthToken(access_token=secret, expires_in=ACCESS_SECONDS, refresh_token=renewal)

    async def exchange_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: Grant
    ) -> OAuthToken:
        return await asyncio.to_thread(self._take, authorization_code.turn)

    async def exchange_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: Renewal, scopes: list[str]
    ) -> OAuthToken:
        return await asyncio.to_thread(self._take, refresh_token.turn)

    async def load_access_token(self, token: str) -> AccessToken | None:
        found = await asyncio.to_thread(tokens.holder, self.hub.database, token, self.hub.common.demo)
        return found and AccessToken(token=token, client_id=found[0].client or "", scopes=[])

    async def revoke_token(self, token: AccessToken | Renewal) -> None:
        which = (
            col(AgentToken.id) == token.turn.token
            if isinstance(token, Renewal)
            else col(AgentToken.secret_hash) == fingerprint(token.token)
        )

        def remove() -> None:
            with self.hub.database.write("tokens") as session:
                session.exec(delete(AgentToken).where(which))

        await asyncio.to_thread(remove)
