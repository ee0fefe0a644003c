"""Drives one operator's runs. Call `pump` after anything that touches the engine."""

import asyncio
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from math import inf
from typing import Any
from weakref import WeakValueDictionary

from root_host.accounts.operators import Operator
from root_host.chores import spawn
from root_host.desk.exchange import exchange
from root_host.desk.journal import Journal
from root_host.desk.link import ELSEWHERE, RECONNECT, Link
from root_host.desk.marks import Marks
from root_host.desk.windows import Window
from root_host.hub import Hub
from root_host.registry import Registered
from root_host.store import runs
from shared_domain.codes import Code, Fault, Refused
from workflow.engine import Engine
from workflow.run import Run


class Desk:
    def __init__(self, hub: Hub, operator: Operator, claim: runs.Claim) -> None:
        self.hub, self.operator, self.kept = hub, operator, claim.kept
        self.engine = Engine(hub.common.answer_seconds, hub.common.person_seconds)
        self.journal = Journal(self, claim.epoch)
        self.marks = Marks(self)
        self.windows: dict[str, Window] = {}
        self.link: Link | None = None
        # The link whose sign-in has ended, while its forms are taken back.
        self.leaving: Link | None = None
        self.retired = False
        # Gateway calls: when the allowance is next full, and how many are under way.
        self.rested_at, self.calls = 0.0, 0
        self._runs = WeakValueDictionary({run.id: run for run in claim.runs})
        self._waiters: dict[asyncio.Future[None], Callable[[], bool]] = {}
        self._timer: asyncio.TimerHandle | None = None
        self.engine.controlled = set(self.kept.get("controlled", ()))
        self.engine.disconnect(time.time())
        for run in claim.runs:
            self.engine.start(run, time.time())

    def set_providers(self, providers: Mapping[str, Registered]) -> None:
        self.windows = {id_: self.windows.get(id_) or Window(each) for id_, each in providers.items()}
        for id_, provider in providers.items():
            self.windows[id_].provider = provider

    @property
    def origins(self) -> dict[str, str]:
        return {id_: window.provider.origin for id_, window in self.windows.items()}

    def window(self, provider: str) -> Window:
        if provider not in self.windows:
            raise Refused(f"There is no provider {provider[:60]}.", Code.UNKNOWN_PROVIDER)
        return self.windows[provider]

    def keep(self, name: str, value: Any) -> None:
        """Store something with the desktop. Await `journal.flush` if it must be durable at once."""
        if self.kept.get(name) != value:
            self.kept[name], self.journal.kept_changed = value, True
            self.journal.soon()

    def attach(self, link: Link) -> None:
        if self.link:
            # A connection that the tab gave up on can arrive after its next one, which then only reconnects.
            self.link.close(RECONNECT if self.link.tab == link.tab else ELSEWHERE)
        self.link = link
        welcome = {name: self.kept.get(name, {}) for name in ("layout", "places")}
        for greeter in self.hub.greeters:
            welcome |= greeter(self)
        plain = [id_ for id_, window in self.windows.items() if not window.provider.keys]
        link.tell(
            "welcome", **welcome, plain=plain, origins=self.origins, patience=self.engine.answer_seconds
        )
        for window in self.windows.values():
            window.revision = window.selection = None
        self.engine.connect(time.time())
        self.pump()
        self.marks.show(afresh=True)

    def detach(self, link: Link) -> None:
        if self.link is link:
            self.link = None
            self.engine.disconnect(time.time())
            self.pump()

    def retire(self) -> None:
        """Stop driving: another process does now, or nothing is left to do."""
        self.retired = True
        if self.link:
            # The tab reconnects, and learns then whether it still has the desktop.
            self.link.close()
        self.pump()

    def connected(self) -> Link:
        if not self.link:
            recovery = f"Ask the operator to open {self.hub.settings.origin}/"
            raise Refused("The operator's desktop is not open.", Code.DESKTOP_OFFLINE, recovery)
        return self.link

    def tell(self, name: str, /, **data: Any) -> None:
        if self.link:
            self.link.tell(name, **data)

    async def ask(self, name: str, /, **data: Any) -> Any:
        return await self.connected().ask(name, self.engine.answer_seconds, **data)

    async def discover(self, window: Window) -> None:
        """Read the live document's tools, loading its window minimised if need be."""
        if listing := await self.ask("list", provider=window.provider.id, revision=window.revision):
            window.take(listing)

    async def find(self, run_id: str) -> Run | None:
        if run := self._runs.get(run_id):
            return run
        run = await asyncio.to_thread(runs.read, self.hub.database, self.operator.id, run_id)
        return run and self._runs.setdefault(run_id, run)

    def drop_copies(self, run_ids: list[str]) -> None:
        """These runs were rewritten in the journal, so read them from there."""
        if stale := [id_ for id_ in run_ids if (run := self._runs.get(id_)) and not run.live]:
            for id_ in stale:
                self._runs.pop(id_, None)
            self.marks.redraw()

    def add(self, run: Run, request: str = "") -> None:
        self._runs[run.id] = run
        self.journal.add(run, request)

    def start(self, run: Run) -> None:
        # A plan that was prepared long ago may have been pruned since it was read.
        self.add(run)
        self.engine.start(run, time.time())
        used = dict.fromkeys(step.provider for step in run.steps.values())
        self.tell("arrange", providers=[id_ for id_ in used if id_ not in self.engine.controlled])
        self.pump()

    def end(self, reason: Fault, *ending: Run) -> None:
        for run in ending:
            self.engine.end(run, reason, time.time())
        self.pump()

    async def until(self, condition: Callable[[], bool], seconds: float) -> None:
        """Wait for a state of the engine, but no longer than this."""
        if self.retired or condition():
            return
        met = asyncio.get_running_loop().create_future()
        self._waiters[met] = condition
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await met
        finally:
            del self._waiters[met]

    def pump(self) -> None:
        if self._timer:
            self._timer.cancel()
        if not self.retired:
            now, loop = time.time(), asyncio.get_running_loop()
            for request in self.engine.tick(now):
                carry = self.hub.carry_granted if request.step.run.plan.granted else exchange
                spawn(carry(self, request))
            if (wake_at := self.engine.wake_at()) < inf:
                self._timer = loop.call_later(max(wake_at - now, 0.001), self.pump)
            self.marks.soon()
            self.journal.soon()
        for met, condition in self._waiters.items():
            if not met.done() and (self.retired or condition()):
                met.set_result(None)
