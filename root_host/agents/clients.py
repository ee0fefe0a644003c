"""The OAuth clients that have registered. Anyone may, so what is kept of them is bounded."""

from mcp.server.auth.provider import RegistrationError
from mcp.shared.auth import OAuthClientInformationFull
from pydantic import AnyUrl
from sqlmodel import col, delete, not_, select

from root_host.agents.tables import OAuthClient
from shared_domain.hosting.database import Database
from shared_domain.hosting.settings import is_loopback

MAX_BYTES = 8000
MAX_UNAPPROVED = 1000
# A browser would carry these out itself, instead of handing them to an app.
_BROWSERS_OWN = ("about", "blob", "data", "file", "filesystem", "ftp", "javascript", "vbscript", "ws", "wss")


def _is_local(uri: AnyUrl) -> bool:
    return uri.scheme == "http" and is_loopback(str(uri))


def destination(uri: AnyUrl) -> str:
    """Who receives the access, as a person can judge it."""
    if _is_local(uri):
        return "a program on this computer"
    return uri.host or "" if uri.scheme == "https" else f"the app that opens {uri.scheme}: links"


class Client(OAuthClientInformationFull):
    def validate_scope(self, requested_scope: str | None) -> None:
        """The operator sets the terms on the consent page, whatever was asked for."""

    def validate_redirect_uri(self, redirect_uri: AnyUrl | None) -> AnyUrl:
        # A local program listens on whichever port is free (RFC 8252, section 7.3).
        local = [
            (each.host, each.path, each.query, None) for each in self.redirect_uris or () if _is_local(each)
        ]
        if (
            (uri := redirect_uri)
            and _is_local(uri)
            and (uri.host, uri.path, uri.query, uri.fragment) in local
        ):
            return uri
        return super().validate_redirect_uri(redirect_uri)


def register(database: Database, client: OAuthClientInformationFull) -> None:
    registration = client.model_dump_json(exclude_none=True)
    if len(registration) > MAX_BYTES:
        raise RegistrationError("invalid_client_metadata", f"The limit is {MAX_BYTES} characters.")
    for uri in client.redirect_uris or ():
        if uri.fragment or uri.scheme in _BROWSERS_OWN or (uri.scheme == "http" and not _is_local(uri)):
            reason = "A redirect URI uses https, loopback or an app's own scheme, and has no fragment."
            raise RegistrationError("invalid_redirect_uri", reason)
    unapproved = select(OAuthClient.id).where(not_(OAuthClient.approved))
    oldest = unapproved.order_by(col(OAuthClient.created_at).desc()).offset(MAX_UNAPPROVED - 1)
    with database.write("tokens") as session:
        session.exec(delete(OAuthClient).where(col(OAuthClient.id).in_(oldest)))
        session.add(OAuthClient(id=client.client_id, registration=registration))


def find(database: Database, client_id: str) -> Client | None:
    with database.read() as session:
        row = session.get(OAuthClient, client_id) if client_id.isprintable() else None
    return Client.model_validate_json(row.registration) if row else None
