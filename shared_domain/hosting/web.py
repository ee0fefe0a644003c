"""What every app's Starlette application has: guards, headers, static files and error replies."""

from collections.abc import Callable, Mapping, Sequence
from importlib.resources import files
from typing import Any, TypeVar
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Lifespan, Message, Receive, Scope, Send

from shared_domain.codes import Code, Fault, Refused, explain, fault
from shared_domain.hosting.exposure import require_fit_for_network
from shared_domain.hosting.logs import log_failure
from shared_domain.hosting.monitor import Monitor
from shared_domain.hosting.settings import Hosted, is_loopback

MAX_BODY_BYTES = 4_000_000

_STATUS = {Code.AUTH_REQUIRED: 401, Code.FORBIDDEN: 403, Code.NOT_FOUND: 404, Code.PROVIDER_UNAVAILABLE: 503}

Body = TypeVar("Body", bound=BaseModel)


def content_policy(*, frames: Sequence[str] = ("'none'",), ancestors: str = "'none'") -> str:
    return (
        "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; "
        f"frame-src {' '.join(frames)}; frame-ancestors {ancestors}"
    )


def refusal(error: Fault) -> Response:
    return JSONResponse(
        {"error": error.model_dump(mode="json", exclude_none=True)}, _STATUS.get(error.code, 400)
    )


async def body_of(request: Request, model: type[Body]) -> Body:
    try:
        return model.model_validate_json(await request.body())
    except ValidationError as error:
        raise Refused(explain(error), Code.INVALID_INPUT) from None


class _Guard:
    """Refuses what another site sent, adds the headers, and answers for a crash."""

    def __init__(self, app: ASGIApp, settings: Hosted, headers: Callable[[], Mapping[str, str]]) -> None:
        self.app, self.origin, self.headers = app, settings.origin, headers
        self.fixed = {
            # Without it, removing a same-site frame during a tool call can crash the tab.
            "Origin-Agent-Cluster": "?1",
            "Referrer-Policy": "same-origin",
            "X-Content-Type-Options": "nosniff",
        }
        if settings.origin_trial:
            self.fixed["Origin-Trial"] = settings.origin_trial
        if settings.origin.startswith("https:"):
            self.fixed["Strict-Transport-Security"] = "max-age=31536000"

    def _is_foreign(self, scope: Scope) -> bool:
        if scope.get("method") in ("GET", "HEAD"):
            return False
        # Browsers always name the origin here. Other clients need not, unless they lean on a cookie.
        headers = Headers(scope=scope)
        return headers.get("origin", None if "cookie" in headers else self.origin) != self.origin

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        if scope["type"] == "websocket":
            if self._is_foreign(scope):
                return await send({"type": "websocket.close", "code": 1008})
            return await self.app(scope, receive, send)
        started = False

        async def send_with_headers(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                headers = MutableHeaders(scope=message)
                headers.update({**self.fixed, **self.headers()})
                headers.setdefault("Cache-Control", "no-cache" if "etag" in headers else "no-store")
            await send(message)

        app = self.app
        if self._is_foreign(scope):
            app = refusal(fault(Code.FORBIDDEN, "This request did not come from the app's own page."))
        try:
            await app(scope, receive, send_with_headers)
        except ClientDisconnect:
            pass
        except Exception as error:
            reason = fault(
                Code.PROVIDER_UNAVAILABLE, f"The request was not carried out: {log_failure(error)}."
            )
            if not started:
                await refusal(reason)(scope, receive, send_with_headers)
        return None


async def _refused(_request: Request, error: Any) -> Response:
    return refusal(error.fault)


def application(
    settings: Hosted,
    routes: Sequence[BaseRoute],
    packages: Sequence[str],
    headers: Callable[[], Mapping[str, str]],
    lifespan: Lifespan[Starlette],
) -> Starlette:
    """The packages' `static` folders are laid over the shared one, so all modules are siblings."""
    if not is_loopback(settings.origin):
        require_fit_for_network(settings)
    folders: list[Any] = [
        name for name in (*packages, "shared_domain.hosting") if (files(name) / "static").is_dir()
    ]
    static = StaticFiles(packages=[(name, "static") for name in folders])
    hosts = [urlsplit(settings.origin).hostname or ""]
    return Starlette(
        routes=[Mount("/app/static", static), *routes],
        middleware=[
            Middleware(Monitor, settings.database_url),
            Middleware(TrustedHostMiddleware, allowed_hosts=hosts, www_redirect=False),
            Middleware(_Guard, settings, headers),
        ],
        exception_handlers={Refused: _refused},
        lifespan=lifespan,
        max_body_size=MAX_BODY_BYTES,
    )
