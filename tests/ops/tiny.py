"""The least that is an app, to try what surrounds every one. `python -m tests.ops.tiny PORT` serves it."""

import asyncio
import logging
import sys
from contextlib import nullcontext

from starlette.responses import PlainTextResponse
from starlette.routing import Route
from structlog.contextvars import bound_contextvars

from root_host.launcher.serving import run
from shared_domain.hosting.logs import log
from shared_domain.hosting.settings import Hosted
from shared_domain.hosting.web import application


async def _raise(text):
    raise ValueError(text)


async def _fail(request):
    name = request.path_params["name"]
    with bound_contextvars(run="run-1"):
        logging.getLogger("library").warning("it broke", exc_info=KeyError(name))
    await asyncio.wait([asyncio.create_task(_raise(name))])
    await _raise(name)


async def _slow(_request):
    log.info("begun")
    await asyncio.sleep(0.5)
    return PlainTextResponse("finished")


def create():
    routes = [Route("/fail/{name}", _fail), Route("/slow", _slow)]
    return application(Hosted.read("tiny"), routes, [], dict, lambda _app: nullcontext())


if __name__ == "__main__":
    run("tiny", "tests.ops.tiny:create", "127.0.0.1", int(sys.argv[1]), lambda: log.info("serving"))
