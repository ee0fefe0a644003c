"""The routes that carry files, which are too large to go as one of the page's requests."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from tempfile import TemporaryFile
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from providers.kit.declaring.context import Context
from providers.kit.serving.service import Service
from providers.kit.transfer import exports, jobs, limits, page, requests, uploads  # noqa: F401  It registers them.
from shared_domain.claims import Launch
from shared_domain.roles import require


def _download(chunks: Iterator[bytes]) -> Response:
    return StreamingResponse(chunks, media_type="text/csv", headers={"Content-Disposition": "attachment"})


def routes(service: Service, visitor_of: Callable[[Request], Launch]) -> list[Route]:
    def contexts(request: Request) -> Callable[[], AbstractContextManager[Context]]:
        require((person := visitor_of(request)).role, "read")
        return partial(service.context, person)

    async def upload(request: Request) -> Response:
        opened, key = contexts(request), request.path_params["key"]

        def run(work: Callable[..., Any], *more: Any) -> None:
            with opened() as context:
                work(context, key, *more)

        await run_in_threadpool(run, uploads.expecting)
        # It has no name, and lasts only as long as this request.
        with TemporaryFile() as file:
            try:
                async for chunk in request.stream():
                    await run_in_threadpool(file.write, chunk)
            except ClientDisconnect:
                await run_in_threadpool(run, jobs.discard)
                raise
            await run_in_threadpool(run, uploads.receive, file)
        return JSONResponse({})

    async def export(request: Request) -> Response:
        opened = contexts(request)
        return _download(exports.export(page.sheet_named(service.app, request.path_params["plural"]), opened))

    async def notes(request: Request) -> Response:
        return _download(exports.notes(request.path_params["key"], contexts(request)))

    return [
        Route("/app/import/{key}", upload, methods=["POST"], max_body_size=limits.MAX_BYTES),
        Route("/app/import/{key}/notes", notes, methods=["POST"]),
        Route("/app/export/{plural}", export, methods=["POST"]),
    ]
