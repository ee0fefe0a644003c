"""News that every Root process must hear."""

import secrets
from collections import defaultdict
from collections.abc import Awaitable, Callable

Listener = Callable[[str], Awaitable[None]]


class Cluster:
    """A topic's subject is an id, never contents: listeners read the database."""

    def __init__(self) -> None:
        self.node = secrets.token_hex(6)
        self._listeners: dict[str, list[Listener]] = defaultdict(list)

    def subscribe(self, topic: str, listener: Listener) -> None:
        self._listeners[topic].append(listener)

    async def publish(self, topic: str, subject: str) -> None:
        for listener in self._listeners[topic]:
            await listener(subject)
