"""The server's end of a desktop's socket: requests and notices both ways, as in `peer.js`."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import count
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json
from starlette.websockets import WebSocket, WebSocketDisconnect

from root_host.chores import spawn
from shared_domain.codes import Code, Refused
from shared_domain.hosting.logs import log_failure

RECONNECT = 1000
# Close codes after which a tab does not reconnect.
ELSEWHERE, SIGNED_OUT = 4001, 4002
MAX_UNSENT = 1000


class Unanswered(Refused):
    """The message is a clause, such as "it did not answer in time"."""

    def __init__(self, trouble: str) -> None:
        super().__init__(trouble, Code.PROVIDER_UNAVAILABLE)


class _Message(BaseModel):
    name: str = ""
    id: int | None = None
    re: int | None = None
    data: Any = None
    error: str | None = None


class Link:
    def __init__(self, socket: WebSocket, sign_in: str) -> None:
        self.socket, self.sign_in = socket, sign_in
        self.tab = socket.query_params.get("tab")
        self.closed = False
        self._ids = count(1)
        self._answers: dict[int, asyncio.Future[_Message]] = {}
        self._unsent: asyncio.Queue[str | int] = asyncio.Queue()

    def _send(self, **message: Any) -> None:
        if self._unsent.qsize() > MAX_UNSENT:
            self.close()
        if not self.closed:
            self._unsent.put_nowait(to_json(message).decode())

    def tell(self, name: str, /, **data: Any) -> None:
        self._send(name=name, data=data)

    async def ask(self, name: str, seconds: float, /, **data: Any) -> Any:
        if self.closed:
            raise Unanswered("the desktop went away")
        id_ = next(self._ids)
        answer = self._answers[id_] = asyncio.get_running_loop().create_future()
        self._send(name=name, id=id_, data=data)
        try:
            async with asyncio.timeout(seconds):
                reply = await answer
        except TimeoutError:
            raise Unanswered(f"it did not answer within {seconds:g} s") from None
        finally:
            del self._answers[id_]
        if reply.error is not None:
            raise Unanswered(reply.error[:300].rstrip("."))
        return reply.data

    def close(self, code: int = RECONNECT) -> None:
        if not self.closed:
            self.closed = True
            self._unsent.put_nowait(code)
        for answer in self._answers.values():
            if not answer.done():
                answer.set_result(_Message(error="the desktop went away"))

    async def _write(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):
            while isinstance(item := await self._unsent.get(), str):
                await self.socket.send_text(item)
            await self.socket.close(item)

    async def _handle(self, message: _Message, handle: Callable[[str, Any], Awaitable[Any]]) -> None:
        try:
            reply = {"data": await handle(message.name, message.data)}
        except Refused as refusal:
            reply = {"error": refusal.fault.message}
        except Exception as error:
            reply = {"error": f"Root could not do that: {log_failure(error)}."}
        if message.id is not None:
            self._send(re=message.id, **reply)

    async def serve(self, handle: Callable[[str, Any], Awaitable[Any]]) -> None:
        """Until either side closes. Handlers start in the order of their messages."""
        spawn(self._write())
        try:
            while (event := await self.socket.receive())["type"] == "websocket.receive" and not self.closed:
                try:
                    message = _Message.model_validate_json(event.get("text") or "")
                except ValidationError:
                    continue
                if message.name == "ping":
                    self.tell("pong")
                elif message.re is None:
                    spawn(self._handle(message, handle))
                elif (answer := self._answers.get(message.re)) and not answer.done():
                    answer.set_result(message)
        finally:
            self.close()
