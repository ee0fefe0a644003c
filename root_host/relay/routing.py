"""Finds the desk for a gateway call, here or on another node, and follows it if it moves.

A call that is cut off is made again under the same id, as the page does with its own, so it starts one run.
"""

import asyncio
import secrets
import time
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter
from sqlalchemy import select
from sqlalchemy.exc import DBAPIError
from sqlmodel import col

from root_host.accounts.operators import Operator
from root_host.desk.desk import Desk
from root_host.gateway import TOOLS, Caller, answer
from root_host.gateway.workflows import MAX_WAIT_SECONDS
from root_host.relay.post import Post
from root_host.store.tables import Desktop
from shared_domain.codes import Code, Refused
from shared_domain.hosting.logs import log_failure
from shared_domain.schemas import Json

if TYPE_CHECKING:
    from root_host.desks import Desks

# How long the tab of a node that has died is given to connect to another, and the database to come back.
HANDOVER_SECONDS = 3
OUTAGE_SECONDS = 5
PAUSE_SECONDS = 0.05

_WHO = TypeAdapter(tuple[Operator, Caller])


def _waiting_less(name: str, arguments: Any, spent: float) -> Any:
    """So that a call that is made again still ends when it was asked to."""
    field = TOOLS[name].input.model_fields.get("wait_seconds") if name in TOOLS else None
    if spent < PAUSE_SECONDS or not field or not isinstance(arguments, dict):
        return arguments
    wait = field.default if arguments.get("wait_seconds") is None else arguments["wait_seconds"]
    if type(wait) not in (int, float) or not 0 <= wait <= MAX_WAIT_SECONDS:
        return arguments
    return arguments | {"wait_seconds": max(0, min(wait, MAX_WAIT_SECONDS - 0.5) - spent)}


class Router:
    def __init__(self, desks: "Desks") -> None:
        self.desks, self.hub = desks, desks.hub
        self.post = Post(self.hub.cluster, self.hub.database, self._relayed)

    async def _holder(self, operator: Operator) -> tuple[str, bool]:
        """The other node that last drove this desk, if any, and whether it is alive."""
        cluster = self.hub.cluster

        def look_up() -> tuple[str, bool]:
            with self.hub.database.engine.connect() as connection:
                node = connection.scalar(
                    select(col(Desktop.node)).where(col(Desktop.operator) == operator.id)
                )
                return (
                    (node, cluster.is_alive(connection, node))
                    if node not in (None, cluster.node)
                    else ("", False)
                )

        desk = self.desks.current(operator.id)
        return ("", False) if not cluster.shared or (desk and desk.link) else await asyncio.to_thread(look_up)

    async def _here(self, operator: Operator, caller: Caller, name: str, arguments: Any) -> Json | None:
        """None if the desk has moved on meanwhile."""
        used: list[Desk] = []

        async def desk() -> Desk:
            used.append(await self.desks.desk_for(operator))
            return used[0]

        reply = await answer(desk, caller, name, arguments)
        return None if used and used[0].retired and not self.desks.draining else reply

    async def _relayed(self, question: Json) -> Json:
        """Never passed on again: the node that asked looks for the desk anew."""
        operator, caller = _WHO.validate_python(question["who"])
        reply = None
        if not self.desks.draining and not (await self._holder(operator))[0]:
            reply = await self._here(operator, caller, question["name"], question["arguments"])
        return {"reply": None if self.desks.draining else reply}

    async def _there(
        self, node: str, operator: Operator, caller: Caller, name: str, arguments: Any
    ) -> Json | None:
        give_up_at = time.monotonic() + max(MAX_WAIT_SECONDS, 2 * self.hub.common.answer_seconds)

        async def worth_waiting() -> bool:
            return time.monotonic() < give_up_at and await self._holder(operator) == (node, True)

        who = _WHO.dump_python((operator, caller), mode="json")
        answered = await self.post.ask(
            node, {"who": who, "name": name, "arguments": arguments}, worth_waiting
        )
        return answered and answered["reply"]

    async def _settled_holder(self, operator: Operator) -> str:
        """The living node to ask, or nothing for this one. Waits out a handover or a short outage."""
        outage_ends, handover_ends = time.monotonic() + OUTAGE_SECONDS, None
        while True:
            try:
                node, alive = await self._holder(operator)
            except DBAPIError:
                if time.monotonic() > outage_ends:
                    raise
            else:
                handover_ends = handover_ends or time.monotonic() + HANDOVER_SECONDS
                if alive or not node or time.monotonic() > handover_ends:
                    return node if alive else ""
            await asyncio.sleep(PAUSE_SECONDS)

    async def call(self, operator: Operator, caller: Caller, name: str, arguments: Any) -> Json:
        caller = replace(caller, call_id=caller.call_id or secrets.token_hex(16))
        began = time.monotonic()
        try:
            while time.monotonic() < began + MAX_WAIT_SECONDS + HANDOVER_SECONDS:
                node = await self._settled_holder(operator)
                if self.desks.draining and not node:
                    break
                spent = MAX_WAIT_SECONDS if self.desks.draining else time.monotonic() - began
                asked = (operator, caller, name, _waiting_less(name, arguments, spent))
                caller = replace(caller, again=True)
                with suppress(DBAPIError):
                    if reply := await (self._there(node, *asked) if node else self._here(*asked)):
                        return reply
                await asyncio.sleep(PAUSE_SECONDS)
        except DBAPIError as error:
            log_failure(error)

        async def unreachable() -> Desk:
            message = "Root is restarting, or cannot reach its database."
            unsure = (
                "It may have been carried out. Repeat it only by workflow_id or with the same request_id."
            )
            raise Refused(message, Code.ROOT_UNAVAILABLE, unsure if caller.again else "Call again shortly.")

        return await answer(unreachable, caller, name, arguments)
