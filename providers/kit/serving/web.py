"""Serves a provider with Starlette."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.resources import files

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket

from providers.kit.core import Token, cookie_header, cookie_name
from providers.kit.declaring.provider import Provider
from providers.kit.serving.live import Watcher
from providers.kit.serving.requests import handle
from providers.kit.serving.screens import place_with
from providers.kit.serving.service import Service
from providers.kit.transfer.web import routes as transfer_routes
from shared_domain.claims import VISIT_SECONDS, Launch
from shared_domain.hosting.database import Database
from shared_domain.hosting.settings import Common, Hosted
from shared_domain.hosting.web import application, body_of, content_policy


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


def visitor_of(request: Request) -> Launch:
    return service_of(request).visitor(request.cookies.get(request.app.state.cookie, ""))


def _with_cookie(request: Request, value: str, seconds: int) -> Response:
    return JSONResponse({}, headers=cookie_header(request.app.state.cookie, value, seconds))


async def _launch(request: Request) -> Response:
    token = (await body_of(request, Token)).token
    return _with_cookie(request, await run_in_threadpool(service_of(request).launch, token), VISIT_SECONDS)


async def _leave(request: Request) -> Response:
    return _with_cookie(request, "", 0)


async def _request(request: Request) -> Response:
    person, name = visitor_of(request), request.path_params["name"]
    return JSONResponse(
        await run_in_threadpool(handle, service_of(request), person, name, await request.body())
    )


async def _shell(request: Request) -> Response:
    """The one document of a window. It holds no data, so it needs no sign-in."""
    service, common = service_of(request), request.app.state.common
    if request.headers.get("sec-fetch-dest") != "iframe":
        place = request.url.path + (f"?{request.url.query}" if request.url.query else "")
        return RedirectResponse(
            place_with(f"{common.root_origin}/", {"open": service.app.id, "at": place}), 303
        )
    static = files(service.app.package) / "static"
    own = {"has_style": (static / "app.css").is_file(), "has_script": (static / "app.js").is_file()}
    return HTMLResponse(service.views.templates.get_template("kit/shell.html").render(common=common, **own))


def application_for(app: Provider) -> Starlette:
    common, settings = Common.read(), Hosted.read(app.id)
    service = Service(app, Database(settings.database_url), settings.keys)
    service.start(common.demo, common.rows)
    headers = {"Content-Security-Policy": content_policy(ancestors=common.root_origin)}

    @asynccontextmanager
    async def lifespan(_app: Starlette) -> AsyncIterator[None]:
        yield
        service.database.engine.dispose()

    watcher = Watcher(service)

    async def live(socket: WebSocket) -> None:
        await watcher.serve(socket, socket.cookies.get(socket.app.state.cookie, ""))

    routes = [
        WebSocketRoute("/app/live", live),
        Route("/app/launch", _launch, methods=["POST"]),
        Route("/app/leave", _leave, methods=["POST"]),
        *transfer_routes(service, visitor_of),
        Route("/app/{name}", _request, methods=["POST"]),
        Route("/{place:path}", _shell),
    ]
    served = application(settings, routes, [app.package, "providers.kit"], lambda: headers, lifespan)
    served.state.service, served.state.common = service, common
    served.state.cookie = cookie_name(settings.origin)
    return served
