"""Keeps one process running for each app."""

import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from root_host.launcher.environment import variable
from root_host.launcher.ports import health
from root_host.launcher.serving import GRACE_SECONDS
from shared_domain.hosting.settings import BadSettings

# The pause before each restart in a row. An app that fails to start this many times is given up.
PAUSES = (0.1, 0.5, 1, 2, 4, 8)
STEADY_SECONDS = 10
NOTICE_SECONDS = 15


def _report(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


@dataclass
class Child:
    name: str
    factory: str
    port: int
    environment: Mapping[str, str] = field(repr=False)
    pauses: Sequence[float] = PAUSES
    process: subprocess.Popen[bytes] | None = None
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
        elif (status := self.process.poll()) is not None:
            self.dismiss()
            self._ended(status)
        elif not self.answering:
            self._probe()

    def dismiss(self) -> None:
        if self.process and self.process.stdin:
            self.process.stdin.close()

    def _start(self) -> None:
        # -P: a file in the current folder must not shadow a module.
        command = ["-P", "-m", "root_host.launcher.child", self.name, self.factory, str(self.port)]
        # In a session of its own, Ctrl-C reaches only `up`, which then stops the apps quietly.
        self.process = subprocess.Popen(
            [sys.executable, *command], env=self.environment, stdin=subprocess.PIPE, start_new_session=True
        )
        self._start_at = time.monotonic()
        self._notice_at = self._start_at + NOTICE_SECONDS

    def _probe(self) -> None:
        status = health(self.port, self.environment[variable(self.name, "ORIGIN")])
        if status == 200:
            if self._ever_answered:
                _report(f"{self.name} is running again.")
            self.answering = self._ever_answered = True
            self._failed_starts = 0
        elif time.monotonic() >= self._notice_at:
            self._notice_at += NOTICE_SECONDS
            _report(f"Still waiting for {self.name}" + (f": /healthz answers {status}." if status else "."))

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
    for child in children:
        child.tend()
    time.sleep(0.25 if all(child.answering for child in children) else 0.03)


@contextmanager
def running(children: Sequence[Child]) -> Iterator[None]:
    """Start the apps side by side, enter once all answer, and leave no process behind."""
    try:
        while not all(child.answering for child in children):
            tend(children)
        yield
    finally:
        for child in children:
            child.dismiss()
        deadline = time.monotonic() + GRACE_SECONDS + 2
        for process in filter(None, (child.process for child in children)):
            try:
                process.wait(deadline - time.monotonic())
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
