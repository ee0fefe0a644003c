"""Questions from one node to another, and their answers."""

import asyncio
import json
import secrets
from collections.abc import Awaitable, Callable, Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import Row, delete, func, insert, or_
from sqlmodel import col

from root_host.chores import spawn
from root_host.cluster import REJOINED, Cluster
from root_host.relay.tables import Letter
from shared_domain.hosting.database import Database
from shared_domain.schemas import Json

CHECK_SECONDS = 0.5
# By then its sender has asked elsewhere or given up, and it must not be acted on.
STALE = timedelta(seconds=10)


class Post:
    def __init__(
        self, cluster: Cluster, database: Database, answer: Callable[[Json], Awaitable[Json]]
    ) -> None:
        self.cluster, self.database, self._answer = cluster, database, answer
        self._awaited: dict[str, asyncio.Future[Json | None]] = {}
        cluster.subscribe(f"letters/{cluster.node}", self._collect)
        cluster.subscribe(REJOINED, self._rejoined)

    def _send(self, id_: str, recipient: str, sender: str, body: Json) -> None:
        letter = {"id": id_, "recipient": recipient, "sender": sender, "body": json.dumps(body)}
        with self.database.engine.begin() as connection:
            # A letter that a crash loses is sent again, so it need not wait for the disk.
            connection.exec_driver_sql("SET LOCAL synchronous_commit = off")
            connection.execute(insert(Letter).values(sent_at=func.now()), letter)
            self.cluster.notify(connection, f"letters/{recipient}")

    def _take(self) -> Sequence[Row[Any, Any, Any, Any]]:
        """This node's letters. Those that no one came for are thrown away on the way."""
        stale = col(Letter.sent_at) < func.now() - STALE
        taken = delete(Letter).where(or_(col(Letter.recipient) == self.cluster.node, stale))
        with self.database.engine.begin() as connection:
            connection.exec_driver_sql("SET LOCAL synchronous_commit = off")
            columns = col(Letter.id), col(Letter.sender), col(Letter.body), stale
            return connection.execute(taken.returning(*columns)).all()

    async def _reply(self, id_: str, sender: str, question: Json) -> None:
        await asyncio.to_thread(self._send, id_, sender, "", await self._answer(question))

    async def _collect(self, _subject: str) -> None:
        for id_, sender, body, is_stale in await asyncio.to_thread(self._take):
            if sender and not is_stale:
                spawn(self._reply(id_, sender, json.loads(body)))
            elif not sender and (awaited := self._awaited.get(id_)) and not awaited.done():
                awaited.set_result(json.loads(body))

    async def _rejoined(self, _subject: str) -> None:
        self.stop_waiting()
        await self._collect("")

    def stop_waiting(self) -> None:
        for awaited in self._awaited.values():
            if not awaited.done():
                awaited.set_result(None)

    async def ask(
        self, node: str, question: Json, worth_waiting: Callable[[], Awaitable[bool]]
    ) -> Json | None:
        """None if no answer will come. The node may have acted on the question all the same."""
        id_ = secrets.token_hex(8)
        answer: asyncio.Future[Json | None] = asyncio.Future()
        self._awaited[id_] = answer
        try:
            await asyncio.to_thread(self._send, id_, node, self.cluster.node, question)
            while not (await asyncio.wait([answer], timeout=CHECK_SECONDS))[0]:
                if not await worth_waiting() and not answer.done():
                    return None
            return answer.result()
        finally:
            del self._awaited[id_]
