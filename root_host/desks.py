"""The desks that this process drives."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import Any
from weakref import WeakValueDictionary

from root_host.accounts import sign_ins
from root_host.accounts.operators import Operator
from root_host.desk.control import WITHDRAW_SECONDS
from root_host.desk.desk import Desk
from root_host.desk.link import SIGNED_OUT, Link, spawn
from root_host.gateway import Caller, answer
from root_host.hub import Hub
from root_host.store import runs
from shared_domain.codes import Code, Refused, fault
from shared_domain.hosting.logs import log_failure
from shared_domain.schemas import Json

SWEEP_SECONDS = 20


class Desks:
    def __init__(self, hub: Hub) -> None:
        self.hub = hub
        self.held: dict[str, Desk] = {}
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        hub.cluster.subscribe("access", self._access_changed)
        hub.cluster.subscribe("providers", self._providers_changed)
        hub.lifespans.append(self._tended)

    def _current(self, operator: str) -> Desk | None:
        desk = self.held.get(operator)
        return desk if desk and not desk.retired else None

    async def _claim(self, operator: Operator, tab: str | None = None, take: bool = False) -> Desk:
        hub = self.hub
        async with self._locks.setdefault(operator.id, asyncio.Lock()):
            providers = await asyncio.to_thread(hub.registry.of, operator)
            desk = self._current(operator.id)
            epoch = desk.journal.epoch if desk else None
            claim = await asyncio.to_thread(
                runs.claim, hub.database, operator, hub.cluster.node, epoch, tab, take
            )
            if desk and desk.retired and claim.epoch == epoch:
                raise runs.Fenced
            if not desk or claim.epoch != epoch:
                if desk:
                    desk.retire()
                desk = self.held[operator.id] = Desk(hub, operator, claim)
            desk.set_providers(providers)
            desk.pump()
            return desk

    async def connect(self, operator: Operator, link: Link, tab: str, take: bool) -> Desk:
        desk = await self._claim(operator, tab, take)
        desk.operator = operator
        desk.attach(link)
        return desk

    async def call(self, operator: Operator, caller: Caller, name: str, arguments: Any) -> Json:
        """A gateway call that did not come over the desktop's own socket."""

        async def desk() -> Desk:
            found = self._current(operator.id) or await self._claim(operator)
            found.operator = replace(found.operator, role=operator.role)
            return found

        return await answer(desk, caller, name, arguments)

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
        if desk := self._current(operator):
            await self._check_sign_ins([desk])

    async def _providers_changed(self, operator: str) -> None:
        """An empty subject means all. A tab reloads if its origins differ, as its headers list them."""
        for desk in [each for id_, each in self.held.items() if operator in ("", id_)]:
            desk.set_providers(await asyncio.to_thread(self.hub.registry.of, desk.operator))
            desk.tell("origins", origins=desk.origins)

    async def _sweep(self) -> None:
        while True:
            await asyncio.sleep(SWEEP_SECONDS)
            for id_, desk in list(self.held.items()):
                busy = (
                    desk.link or desk.calls or desk.engine.runs or desk.journal.behind or id_ in self._locks
                )
                if desk.retired or not busy:
                    self.held.pop(id_).retire()
            try:
                await self._check_sign_ins(list(self.held.values()))
            except Exception as error:
                log_failure(error)

    @asynccontextmanager
    async def _tended(self) -> AsyncIterator[None]:
        sweeper = asyncio.create_task(self._sweep())
        yield
        sweeper.cancel()
        await asyncio.gather(*(desk.journal.flush() for desk in self.held.values()), return_exceptions=True)
