"""Tells open windows of a change, whichever process made it.

A process asks the database once a second, however many windows it serves, and not at all with none.
They listen on WebSockets, which do not use up a browser's six connections to an origin.
"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy.exc import SQLAlchemyError
from starlette.concurrency import run_in_threadpool
from starlette.websockets import WebSocket, WebSocketDisconnect

from providers.kit.serving import pulse
from providers.kit.serving.service import Service
from shared_domain.codes import Refused

POLL_SECONDS = 1.0


@dataclass
class _Listener:
    cookie: str
    workspace: str
    beat: int | None = None


class Watcher:
    def __init__(self, service: Service) -> None:
        self.service = service
        self._listeners: dict[WebSocket, _Listener] = {}
        self._polling: asyncio.Task[None] | None = None

    async def serve(self, socket: WebSocket, cookie: str) -> None:
        try:
            workspace = self.service.visitor(cookie).workspace
        except Refused:
            return await socket.close(1008)
        await socket.accept()
        self._listeners[socket] = _Listener(cookie, workspace)
        if not self._polling or self._polling.done():
            self._polling = asyncio.create_task(self._poll())
        try:
            await socket.receive()
        finally:
            self._listeners.pop(socket, None)
        return None

    def _beats(self, workspaces: set[str]) -> dict[str, int]:
        with self.service.database.read() as session:
            return pulse.beats(session, workspaces)

    async def _poll(self) -> None:
        while listeners := dict(self._listeners):
            with suppress(SQLAlchemyError):
                beats = await run_in_threadpool(self._beats, {each.workspace for each in listeners.values()})
                for socket, listener in listeners.items():
                    if (beat := beats.get(listener.workspace, 0)) != listener.beat:
                        listener.beat = beat
                        with suppress(WebSocketDisconnect, RuntimeError):
                            await self._tell(socket, listener)
            await asyncio.sleep(POLL_SECONDS)

    async def _tell(self, socket: WebSocket, listener: _Listener) -> None:
        try:
            self.service.visitor(listener.cookie)
        except Refused:
            # The page signs in afresh and listens again, if Root still lets it.
            await socket.close(1008)
        else:
            await socket.send_text(str(listener.beat))
