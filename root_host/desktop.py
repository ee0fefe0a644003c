"""The desktop's page and its socket."""

from functools import partial
from urllib.parse import urlencode

from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket

from root_host.accounts.sign_ins import signed_in
from root_host.desk.desk import Desk
from root_host.desk.handlers import handle, handler
from root_host.desk.link import ELSEWHERE, SIGNED_OUT, Link
from root_host.gateway import Caller, answer, tools_for
from root_host.hub import hub_of, page
from root_host.store.runs import Fenced
from shared_domain.codes import Code, Refused
from shared_domain.hosting.logs import log_failure
from shared_domain.hosting.web import content_policy
from shared_domain.schemas import Json

PAGE_AGENT = "Browser agent"
_TRY_AGAIN = 1013


class PageCall(BaseModel):
    name: str
    # As text, so that no input can spoil the message around it.
    input: str
    call: str = Field(max_length=64)
    again: bool = False


async def call_gateway(desk: Desk, caller: Caller, name: str, arguments: str | Json) -> Json:
    """A call from the desktop's own tab."""

    async def this_desk() -> Desk:
        if desk.link is desk.leaving is not None:
            raise Refused("The operator has signed out.", Code.AUTH_REQUIRED)
        return desk

    return await answer(this_desk, caller, name, arguments)


@handler
async def gateway(desk: Desk, body: PageCall) -> Json:
    return await call_gateway(
        desk, Caller(PAGE_AGENT, call_id=body.call, again=body.again), body.name, body.input
    )


def greet(desk: Desk) -> Json:
    tools = [
        {
            "name": each.name,
            "title": each.title,
            "description": each.description,
            "inputSchema": each.input_schema,
            "annotations": {"readOnlyHint": each.read_only, "untrustedContentHint": True},
        }
        for each in tools_for(Caller(PAGE_AGENT)).values()
    ]
    return {"tools": tools if desk.hub.common.register_tools else []}


async def desktop(request: Request) -> Response:
    if not (operator := await signed_in(request)):
        then = f"?{urlencode({'then': f'/?{request.url.query}'})}" if request.url.query else ""
        return RedirectResponse(f"/sign-in{then}", 303)
    providers = list((await run_in_threadpool(hub_of(request).registry.of, operator)).values())
    origins = list(dict.fromkeys(provider.origin for provider in providers))
    response = page(request, "desktop.html", operator=operator, providers=providers)
    # The tab probes an origin to tell a server that is down from a page that is slow.
    policy = content_policy(frames=origins or ["'none'"])
    response.headers["Content-Security-Policy"] = " ".join([f"{policy}; connect-src 'self'", *origins])
    response.headers["Permissions-Policy"] = "tools=({})".format(
        " ".join(["self", *map('"{}"'.format, origins)])
    )
    return response


async def socket(websocket: WebSocket) -> None:
    await websocket.accept()
    query = websocket.query_params
    try:
        if not (operator := await signed_in(websocket)):
            return await websocket.close(SIGNED_OUT)
        link = Link(websocket, operator.sign_in)
        desk = await hub_of(websocket).desks.connect(
            operator, link, query.get("tab", "-")[:64], "take" in query
        )
    except Fenced:
        return await websocket.close(ELSEWHERE)
    except Exception as error:
        log_failure(error)
        return await websocket.close(_TRY_AGAIN)
    try:
        await link.serve(partial(handle, desk))
    finally:
        desk.detach(link)


routes: list[BaseRoute] = [Route("/", desktop), WebSocketRoute("/socket", socket)]
