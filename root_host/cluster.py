"""News that every Root process must hear, and which of them are alive. On SQLite there is only this one.

A node keeps one connection on which it listens and holds a lock in its own name. PostgreSQL frees the lock
when that connection ends or falls silent, so the lock is the node's sign of life.
"""

import asyncio
import secrets
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from pydantic import TypeAdapter, ValidationError
from sqlalchemy import Connection, func, select
from sqlalchemy.exc import DBAPIError

from root_host.chores import spawn
from shared_domain.hosting.database import Database, libpq, lock_key
from shared_domain.hosting.logs import log, log_failure

Listener = Callable[[str], Awaitable[None]]

# Published within a node each time that it starts to listen, since it may have missed anything.
REJOINED = "rejoined"
HEARTBEAT_SECONDS = 1
SILENCE_SECONDS = 6
RETRY_SECONDS = 0.2

_NOTICE = TypeAdapter(tuple[str, str, str])


class Cluster:
    """A topic's subject is an id, never contents: listeners read the database."""

    def __init__(self) -> None:
        self.node = secrets.token_hex(6)
        self.shared: Database | None = None
        self._listeners: dict[str, list[Listener]] = defaultdict(list)
        self._channel = ""
        self._joined = asyncio.Event()
        self._signed_off = False

    def subscribe(self, topic: str, listener: Listener) -> None:
        self._listeners[topic].append(listener)

    async def publish(self, topic: str, subject: str) -> None:
        """Returns once this node's listeners have run. The others' follow within moments."""
        await self.tell_others(topic, subject)
        for listener in self._listeners[topic]:
            await listener(subject)

    async def tell_others(self, topic: str, subject: str) -> None:
        def send(database: Database) -> None:
            with database.engine.begin() as connection:
                self.notify(connection, topic, subject)

        if self.shared:
            try:
                await asyncio.to_thread(send, self.shared)
            except DBAPIError as error:
                # The others have lost the database too, and catch up when they rejoin.
                log_failure(error)

    def notify(self, connection: Connection, topic: str, subject: str = "") -> None:
        """The other nodes hear it when the transaction commits."""
        notice = _NOTICE.dump_json((self.node, topic, subject)).decode()
        connection.execute(select(func.pg_notify(self._channel, notice)))

    def is_alive(self, connection: Connection, node: str) -> bool:
        return not connection.scalar(select(func.pg_try_advisory_xact_lock_shared(lock_key(f"node/{node}"))))

    def sign_off(self) -> None:
        """Count as gone from now on, but keep listening for the answers that are still due."""
        self._signed_off = True

    def _hear(self, topic: str, subject: str) -> None:
        async def tell(listener: Listener) -> None:
            await listener(subject)

        for listener in self._listeners.get(topic, ()):
            spawn(tell(listener))

    async def _listen(self, database: Database, lock: int) -> None:
        from psycopg import AsyncConnection, sql

        async with await AsyncConnection.connect(libpq(database.address), autocommit=True) as line:
            await line.execute(f"SET idle_session_timeout = '{SILENCE_SECONDS}s'")
            await line.execute("SELECT pg_advisory_lock(%s)", [lock])
            await line.execute(sql.SQL("LISTEN {}").format(sql.Identifier(self._channel)))
            self._joined.set()
            log.info("joined", node=self.node)
            self._hear(REJOINED, "")
            while True:
                await line.execute("SELECT pg_advisory_unlock_all()" if self._signed_off else "SELECT 1")
                async for notice in line.notifies(timeout=HEARTBEAT_SECONDS):
                    with suppress(ValidationError):
                        sender, topic, subject = _NOTICE.validate_json(notice.payload)
                        if sender != self.node:
                            self._hear(topic, subject)

    async def _stay(self, database: Database, lock: int) -> None:
        from psycopg import Error

        while True:
            try:
                await self._listen(database, lock)
            except Error as error:
                if self._joined.is_set():
                    log.warning("lost the database", node=self.node, error=str(error).partition("\n")[0])
                self._joined.clear()
            await asyncio.sleep(RETRY_SECONDS)

    @asynccontextmanager
    async def joined(self, database: Database) -> AsyncIterator[None]:
        if database.is_sqlite:
            yield
            return
        with database.engine.connect() as connection:
            names = select(func.current_schema(), lock_key(f"node/{self.node}"))
            schema, lock = connection.execute(names).one()
        self.shared, self._channel = database, f"rootdesk/{schema}"[:63]
        staying = asyncio.create_task(self._stay(database, lock))
        try:
            await asyncio.wait_for(self._joined.wait(), SILENCE_SECONDS * 5)
            yield
        finally:
            staying.cancel()
            await asyncio.wait([staying])
