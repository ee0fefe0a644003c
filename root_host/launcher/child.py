"""The process that `up` starts for one app. It ends when its standard input closes.

Only `up` holds the other end of that pipe, and the system closes it however `up` ends, kill -9 included.
"""

import os
import signal
import sys
import threading
import time

from root_host.launcher.ports import LOOPBACK
from root_host.launcher.serving import GRACE_SECONDS, run
from shared_domain.hosting.settings import BadSettings


def _end_with_parent() -> None:
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(GRACE_SECONDS + 1)
    os._exit(1)


def main(name: str, factory: str, port: str) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os.umask(0o077)  # The databases are as private as the keys.
    try:
        run(factory, LOOPBACK, int(port))
    except BadSettings as problem:
        sys.exit(f"{name}: {problem}")


if __name__ == "__main__":
    main(*sys.argv[1:])
