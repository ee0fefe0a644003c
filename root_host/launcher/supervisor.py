"""Keeps one process running for each app."""

import multiprocessing
import os
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from multiprocessing.connection import Connection, Pipe
from multiprocessing.process import BaseProcess
from typing import Any

from root_host.launcher import child
from shared_domain.hosting.settings import BadSettings

# The pause before each restart in a row. An app that fails to start this many times is given up.
PAUSES = (0.1, 0.5, 1, 2, 4, 8)
STEADY_SECONDS = 10
NOTICE_SECONDS = 15

# For a caller that cannot itself be forked, a clean process does the importing and the forking.
multiprocessing.set_forkserver_preload(["root_host.launcher.preload"])


def _report(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


@cache
def _lifeline() -> Connection:
    theirs, ours = Pipe(duplex=False)
    os.register_at_fork(after_in_child=ours.close)
    return theirs


@dataclass
class Child:
    name: str
    factory: str
    port: int
    environment: Mapping[str, str] = field(repr=False)
    pauses: Sequence[float] = PAUSES
    start_method: str = "forkserver"
    # A function to call in the app's process when it first listens, and what that returned.
    greeter: str = ""
    greeting: str = field(default="", repr=False)
    process: BaseProcess | None = None
    answering: bool = False
    _ever_answered: bool = False
    _failed_starts: int = 0
    _deaths: int = 0
    _start_at: float = 0
    _notice_at: float = 0

    def tend(self) -> None:
        """Do whatever is due: start the process, see whether it answers yet, or deal with its end."""
        if self.process is None:
            if time.monotonic() >= self._start_at:
                self._start()
        elif (status := self.process.exitcode) is not None:
            self._ended(status)
        elif not self.answering:
            self._listen()

    def _start(self) -> None:
        self._ready, theirs = Pipe(duplex=False)
        greeter = "" if self._ever_answered else self.greeter
        arguments = (self.name, self.factory, self.port, dict(self.environment), greeter, theirs, _lifeline())
        context: Any = multiprocessing.get_context(self.start_method)
        with theirs:
            process = context.Process(target=child.main, args=arguments, name=self.name, daemon=True)
            process.start()
        self.process, self._start_at = process, time.monotonic()
        self._notice_at = self._start_at + NOTICE_SECONDS

    def _listen(self) -> None:
        if self._ready.poll():
            with suppress(EOFError):  # It is ending, and its status will say how.
                self.greeting = self._ready.recv() or self.greeting
                if self._ever_answered:
                    _report(f"{self.name} is running again.")
                self.answering = self._ever_answered = True
                self._failed_starts = 0
        elif time.monotonic() >= self._notice_at:
            self._notice_at += NOTICE_SECONDS
            _report(f"Still waiting for {self.name}.")

    def _ended(self, status: int) -> None:
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        if not self._ever_answered:
            raise BadSettings(f"{self.name} could not start: it {how}.")
        if not self.answering:
            self._failed_starts += 1
            if self._failed_starts == len(self.pauses):
                raise BadSettings(f"Giving up: {self.name} failed to start {len(self.pauses)} times running.")
        elif time.monotonic() - self._start_at > STEADY_SECONDS:
            self._deaths = 0
        pause = self.pauses[min(self._deaths, len(self.pauses) - 1)]
        _report(f"{self.name} {how}. Restarting it in {pause:g} s.")
        self._deaths += 1
        self._start_at = time.monotonic() + pause
        self.process, self.answering = None, False


def tend(children: Sequence[Child]) -> None:
    for each in children:
        each.tend()
    time.sleep(0.25 if all(each.answering for each in children) else 0.02)


def wait_until_answering(children: Sequence[Child]) -> None:
    while not all(each.answering for each in children):
        tend(children)


@contextmanager
def running(children: Sequence[Child]) -> Iterator[None]:
    """Start the apps side by side, enter once all answer, and leave no process behind."""
    try:
        wait_until_answering(children)
        yield
    finally:
        processes = [each.process for each in children if each.process]
        deadline = time.monotonic() + child.GRACE_SECONDS + 2
        try:
            for process in processes:
                process.terminate()
            for process in processes:
                process.join(max(0, deadline - time.monotonic()))
        finally:
            for process in processes:
                process.kill()
                process.join()
