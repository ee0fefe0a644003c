"""The desks that this process drives."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import Any
from weakref import WeakValueDictionary

from sqlalchemy.exc import SQLAlchemyError
from sqlmodel import col, select

from root_host.accounts import sign_ins
from root_host.accounts.operators import Operator
from root_host.chores import repeating, spawn
from root_host.cluster import REJOINED
from root_host.desk.control import WITHDRAW_SECONDS
from root_host.desk.desk import Desk
from root_host.desk.link import SIGNED_OUT, Link
from root_host.gateway import Caller
from root_host.hub import Hub
from root_host.relay.routing import Router
from root_host.store import runs
from root_host.store.tables import Desktop
from shared_domain.codes import Code, Refused, fault
from shared_domain.hosting.monitor import before_shutdown
from shared_domain.schemas import Json

SWEEP_SECONDS = 20
EPOCH_SECONDS = 2


class Desks:
    def __init__(self, hub: Hub) -> None:
        self.hub = hub
        self.held: dict[str, Desk] = {}
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self.draining = False
        self._router = Router(self)
        hub.cluster.subscribe(REJOINED, self._catch_up)
        hub.cluster.subscribe("desk", self._check_epochs)
        hub.cluster.subscribe("access", self._access_changed)
        hub.cluster.subscribe("providers", self._providers_changed)
        hub.lifespans.append(self._tended)

    def current(self, operator: str) -> Desk | None:
        desk = self.held.get(operator)
        return desk if desk and not desk.retired else None

    async def _claim(self, operator: Operator, tab: str | None = None, take: bool = False) -> Desk:
        hub = self.hub
        async with self._locks.setdefault(operator.id, asyncio.Lock()):
            providers = await asyncio.to_thread(hub.registry.of, operator)
            while True:
                if self.draining:
                    raise Refused("Root is restarting.", Code.ROOT_UNAVAILABLE, "Call again shortly.")
                desk = self.current(operator.id)
                epoch = desk.journal.epoch if desk else None
                claim = await asyncio.to_thread(
                    runs.claim, hub.database, operator, hub.cluster.node, epoch, tab, take
                )
                # A desk that retired meanwhile needs a new epoch, and its runs read afresh.
                if not (desk and desk.retired and claim.epoch == epoch):
                    break
            if not desk or claim.epoch != epoch:
                if desk:
                    desk.retire()
                desk = self.held[operator.id] = Desk(hub, operator, claim)
                spawn(hub.cluster.tell_others("desk", operator.id))
            desk.set_providers(providers)
            desk.pump()
            return desk

    async def connect(self, operator: Operator, link: Link, tab: str, take: bool) -> Desk:
        desk = await self._claim(operator, tab, take)
        desk.operator = operator
        desk.attach(link)
        return desk

    async def desk_for(self, operator: Operator) -> Desk:
        """Takes the desk from any other node, so gateway calls use `call`, which goes to it instead."""
        desk = self.current(operator.id) or await self._claim(operator)
        desk.operator = replace(desk.operator, role=operator.role)
        return desk

    async def call(self, operator: Operator, caller: Caller, name: str, arguments: Any) -> Json:
        """A gateway call that did not come over the desktop's own socket. Any node may take it."""
        return await self._router.call(operator, caller, name, arguments)

    async def _check_epochs(self, operator: str = "") -> None:
        """Let go of desks that another node or a restore has taken. An empty subject means all."""
        desks = {id_: desk for id_, desk in self.held.items() if operator in ("", id_) and not desk.retired}

        def ours() -> set[tuple[str, int]]:
            query = select(Desktop.operator, Desktop.epoch).where(col(Desktop.operator).in_(desks))
            with self.hub.database.read() as session:
                return {(id_, epoch) for id_, epoch in session.exec(query)}

        still = await asyncio.to_thread(ours) if desks else set()
        for id_, desk in desks.items():
            if (id_, desk.journal.epoch) not in still:
                desk.retire()

    async def _sign_out(self, desk: Desk, link: Link) -> None:
        desk.leaving = link
        # A request that waits on a colleague needs no desktop.
        theirs = [
            run for run in desk.engine.runs if not any(step.progress.colleague for step in run.steps.values())
        ]
        desk.end(fault(Code.STOPPED_BY_USER, "The operator signed out."), *theirs)
        await desk.until(lambda: not desk.engine.withdrawing, WITHDRAW_SECONDS)
        with suppress(Refused):
            await link.ask("leave", WITHDRAW_SECONDS)
        link.close(SIGNED_OUT)

    async def _check_sign_ins(self, desks: list[Desk]) -> None:
        links = {desk: desk.link for desk in desks if desk.link and desk.link is not desk.leaving}
        current = await asyncio.to_thread(
            sign_ins.current, self.hub, [link.sign_in for link in links.values()]
        )
        for desk, link in links.items():
            if desk.link is not link:
                continue
            if link.sign_in in current:
                desk.operator = current[link.sign_in]
            else:
                spawn(self._sign_out(desk, link))

    async def _access_changed(self, operator: str) -> None:
        if desk := self.current(operator):
            await self._check_sign_ins([desk])

    async def _providers_changed(self, operator: str) -> None:
        """An empty subject means all. A tab reloads if its origins differ, as its headers list them."""
        for desk in [each for id_, each in self.held.items() if operator in ("", id_)]:
            desk.set_providers(await asyncio.to_thread(self.hub.registry.of, desk.operator))
            desk.tell("origins", origins=desk.origins)

    async def _catch_up(self, _subject: str) -> None:
        await self._check_epochs()
        await self._check_sign_ins(list(self.held.values()))
        await self._providers_changed("")

    async def _watch_epochs(self) -> None:
        with suppress(SQLAlchemyError):  # The journal and the sweep report a database that is down.
            await self._check_epochs()

    async def _sweep(self) -> None:
        for id_, desk in list(self.held.items()):
            busy = desk.link or desk.calls or desk.engine.runs or desk.journal.behind
            # A desk also remembers how much of its allowance of calls is spent.
            if desk.retired or not (busy or id_ in self._locks or desk.rested_at > time.monotonic()):
                self.held.pop(id_).retire()
        await self._check_sign_ins(list(self.held.values()))

    async def _drain(self) -> None:
        """Write everything down and let go, so that waiting calls report now and tabs go to another node."""
        self.draining = True
        self.hub.cluster.sign_off()
        self._router.post.stop_waiting()

        async def let_go(desk: Desk) -> None:
            with suppress(Refused):
                await desk.journal.flush()
            desk.retire()

        await asyncio.gather(*map(let_go, self.held.values()))

    @asynccontextmanager
    async def _tended(self) -> AsyncIterator[None]:
        async with self.hub.cluster.joined(self.hub.database):
            async with repeating(self._sweep, SWEEP_SECONDS), repeating(self._watch_epochs, EPOCH_SECONDS):
                before_shutdown.append(self._drain)
                yield
                before_shutdown.remove(self._drain)
            await self._drain()
