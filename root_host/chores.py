"""Work that repeats for as long as Root runs."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from shared_domain.hosting.logs import log_failure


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
