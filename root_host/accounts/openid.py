"""Signing in with OpenID Connect. An account is found by issuer and subject, and never by an email."""

from pydantic import Field, ValidationInfo, field_validator
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.sessions import SessionMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from root_host.accounts import sign_ins
from root_host.accounts.forms import typed_into
from root_host.accounts.pages import by_password, sign_in_page
from root_host.accounts.tables import Identity
from root_host.hub import Hub
from shared_domain.codes import Refused
from shared_domain.contracts import digest
from shared_domain.hosting.logs import log_failure
from shared_domain.hosting.settings import ROOT, FromEnvironment, is_loopback

START, RETURN = "/sign-in/openid", "/sign-in/openid/return"
_LINKING = "accounts/link_identity.html"
_SECONDS = 600


class OpenIdSettings(FromEnvironment):
    """`ROOTDESK_ROOT_*`."""

    oidc_issuer: str = ""
    oidc_client_id: str = Field("", validate_default=True)
    oidc_client_secret: str = Field("", repr=False)
    oidc_label: str = "single sign-on"

    @field_validator("oidc_issuer")
    @classmethod
    def _secure(cls, issuer: str) -> str:
        if issuer and not issuer.startswith(("https://", "http://") if is_loopback(issuer) else "https://"):
            raise ValueError("an issuer is a URL, and outside loopback it must use https")
        return issuer

    @field_validator("oidc_client_id")
    @classmethod
    def _given(cls, client_id: str, given: ValidationInfo) -> str:
        if given.data.get("oidc_issuer") and not client_id:
            raise ValueError("it must be set when an issuer is")
        return client_id


class OpenId:
    """Between its requests, a sign-in's state is in a signed cookie, so any node can serve each."""

    def __init__(self, hub: Hub, settings: OpenIdSettings) -> None:
        # Most installations have no issuer, and need not wait for this.
        from authlib.integrations.starlette_client import OAuth

        self.hub, self.label = hub, settings.oidc_label
        self.client = OAuth().register(
            "issuer",
            client_id=settings.oidc_client_id,
            client_secret=settings.oidc_client_secret or None,
            server_metadata_url=f"{settings.oidc_issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={"scope": "openid email", "code_challenge_method": "S256", "timeout": 10},
        )

    def _failed(self, request: Request, reason: str) -> Response:
        return sign_in_page(request, Refused(f"Signing in with {self.label} failed: {reason}."))

    async def start(self, request: Request) -> Response:
        request.session.clear()
        request.session["then"] = request.query_params.get("then", "/")
        try:
            response: Response = await self.client.authorize_redirect(
                request, self.hub.settings.origin + RETURN
            )
        except Exception as error:
            log_failure(error)
            return self._failed(request, "it cannot be reached, or is not set up rightly")
        return response

    def _linked(self, issuer: str, subject: str) -> Identity | None:
        with self.hub.database.read() as session:
            return session.get(Identity, (issuer, subject))

    async def returned(self, request: Request) -> Response:
        if "error" in request.query_params:
            return self._failed(request, "it was cancelled or refused there")
        try:
            claims = (await self.client.authorize_access_token(request))["userinfo"]
        except Exception as error:
            log_failure(error)
            return self._failed(request, "its answer was late, or was not accepted. Try again")
        if identity := await run_in_threadpool(self._linked, claims["iss"], claims["sub"]):
            return await sign_ins.begin(request, identity.account, request.session.pop("then", "/"))
        request.session["identity"] = claims["iss"], claims["sub"]
        return sign_in_page(request, email=claims.get("email") or "", template=_LINKING)

    def _link(self, issuer: str, subject: str, typed: dict[str, str]) -> str:
        account = by_password(self.hub, typed)
        with self.hub.database.write("accounts") as session:
            session.merge(Identity(issuer=issuer, subject=subject, account=account))
        return account

    async def link(self, request: Request) -> Response:
        """The first time, the person's password says which account is theirs."""
        if not (identity := request.session.get("identity")):
            return self._failed(request, "it took too long. Try again")
        typed = await typed_into(request)
        try:
            account = await run_in_threadpool(self._link, identity[0], identity[1], typed)
        except Refused as refusal:
            return sign_in_page(request, refusal, typed.get("email", ""), _LINKING)
        del request.session["identity"]
        return await sign_ins.begin(request, account, request.session.pop("then", "/"))


def install(hub: Hub) -> None:
    settings = OpenIdSettings.read(ROOT)
    hub.templates.globals["openid"] = settings.oidc_issuer and settings.oidc_label
    if not settings.oidc_issuer:
        return
    openid = OpenId(hub, settings)
    cookie = Middleware(
        SessionMiddleware,
        secret_key=digest(["openid", hub.settings.keys[-1]]),
        session_cookie=f"{sign_ins.cookie_name(hub)}-openid",
        max_age=_SECONDS,
        https_only=hub.settings.origin.startswith("https:"),
    )
    hub.routes += [
        Route(START, openid.start, middleware=[cookie]),
        Route(RETURN, openid.returned, middleware=[cookie]),
        Route(RETURN, openid.link, methods=["POST"], middleware=[cookie]),
    ]
