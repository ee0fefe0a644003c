"""What whoever runs an app sees of it: two probes, and a log line and a timing for each request."""

import time
from collections.abc import Awaitable, Callable

from sqlalchemy.exc import DBAPIError
from starlette.concurrency import run_in_threadpool
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from shared_domain.hosting.database import Database, trouble
from shared_domain.hosting.logs import log
from shared_domain.hosting.metrics import REQUESTS, SOCKETS

# Run when the process is told to stop, before it waits for the requests under way.
before_shutdown: list[Callable[[], Awaitable[None]]] = []


class Monitor:
    """Outside the host check, since a load balancer probes a node by its address."""

    def __init__(self, app: ASGIApp, database_url: str) -> None:
        # A pool of its own, so that a busy node is not taken for a broken one.
        self.app, self.database = app, Database(database_url)

    def _readiness(self) -> Response:
        try:
            with self.database.engine.connect() as connection:
                connection.exec_driver_sql("SELECT 1")
        except DBAPIError as error:
            log.warning("not ready", error=trouble(error))
            return PlainTextResponse("the database does not answer", 503)
        return PlainTextResponse("ok")

    async def _timed(self, scope: Scope, receive: Receive, send: Send) -> None:
        began, status = time.perf_counter(), 0

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self.app(scope, receive, noting_status)
        finally:
            # The route's pattern: the path itself may hold a token or what someone searched for.
            route = scope.get("root_path") or getattr(scope.get("route"), "path", "none")
            seconds = time.perf_counter() - began
            REQUESTS.labels(route, status).observe(seconds)
            log.info("request", route=route, status=status, ms=round(seconds * 1000, 1))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            try:
                await self.app(scope, receive, send)
            finally:
                self.database.engine.dispose()
        elif scope["type"] == "websocket":
            with SOCKETS.track_inprogress():
                await self.app(scope, receive, send)
        elif scope["path"] == "/healthz":
            # Root's page reads it, to tell the app from a proxy's error page.
            await PlainTextResponse("ok", headers={"Access-Control-Allow-Origin": "*"})(scope, receive, send)
        elif scope["path"] == "/readyz":
            await (await run_in_threadpool(self._readiness))(scope, receive, send)
        else:
            await self._timed(scope, receive, send)
