"""The process that `up` starts for one app."""

import os
import signal
import sys
import threading
import time
from collections.abc import Mapping
from multiprocessing.connection import Connection
from pkgutil import resolve_name

from root_host.launcher.ports import LOOPBACK
from root_host.launcher.serving import run
from shared_domain.hosting.settings import BadSettings

GRACE_SECONDS = 2
# Someone is reading this terminal, and wants to hear only of trouble.
_AT_A_TERMINAL = {
    "ROOTDESK_LOG_LEVEL": "warning",
    "ROOTDESK_LOG_FORMAT": "text",
    "ROOTDESK_SHUTDOWN_SECONDS": str(GRACE_SECONDS),
}


def _end_with_parent(lifeline: Connection) -> None:
    """Only `up` holds the other end, and the system closes it however `up` ends, kill -9 included."""
    lifeline.poll(None)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(GRACE_SECONDS + 1)
    os._exit(1)


def main(
    name: str,
    factory: str,
    port: int,
    environment: Mapping[str, str],
    greeter: str,
    ready: Connection,
    lifeline: Connection,
) -> None:
    """Once listening, send on `ready` what the function that `greeter` names returns."""
    os.setsid()  # Ctrl-C then reaches only `up`, which stops the apps quietly.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, args=(lifeline,), daemon=True).start()
    os.umask(0o077)  # The databases are as private as the keys.
    os.environ.clear()
    os.environ.update({**_AT_A_TERMINAL, **environment})
    try:
        run(name, factory, LOOPBACK, port, lambda: ready.send(greeter and resolve_name(greeter)()))
    except BadSettings as problem:
        sys.exit(f"{name}: {problem}")
