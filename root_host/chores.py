"""Work in the background: once, or again and again for as long as Root runs."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from shared_domain.hosting.logs import log_failure

Result = TypeVar("Result")

_tasks: set[asyncio.Task[Any]] = set()


def spawn(work: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
    """Run in the background. The loop itself holds its tasks only weakly."""

    def done(task: asyncio.Task[Any]) -> None:
        _tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log_failure(error)

    _tasks.add(task := asyncio.create_task(work))
    task.add_done_callback(done)
    return task


@asynccontextmanager
async def repeating(work: Callable[[], Awaitable[object]], seconds: float) -> AsyncIterator[None]:
    """At once, and then after each pause. A failure is logged, and waits for the next turn."""

    async def repeat() -> None:
        while True:
            try:
                await work()
            except Exception as error:
                log_failure(error)
            await asyncio.sleep(seconds)

    chore = asyncio.create_task(repeat())
    try:
        yield
    finally:
        chore.cancel()
