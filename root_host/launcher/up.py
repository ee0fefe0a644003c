"""`rootdesk up`: every installed app on this machine's loopback, until interrupted."""

import os
import signal
import sys
import threading
import webbrowser
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import root_host.launcher.preload  # noqa: F401
from root_host.launcher.environment import Installation, given_settings
from root_host.launcher.folder import DataFolder
from root_host.launcher.ports import require_free
from root_host.launcher.serving import SIGN_IN_LINK, factories
from root_host.launcher.supervisor import Child, running, tend
from shared_domain.hosting.settings import ROOT, Common

# macOS does not let a process that has used its frameworks fork.
START_METHOD = "fork" if sys.platform == "linux" else "forkserver"


@contextmanager
def _environment(values: Mapping[str, str]) -> Iterator[None]:
    """Root's settings for a moment only, so that the browser does not inherit its keys."""
    before = dict(os.environ)
    os.environ.update(values)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def _local_origin(app: str, port: int) -> str:
    # Cookies ignore ports, so each app has a host name of its own.
    return f"http://localhost:{port}" if app == ROOT else f"http://{app}.localhost:{port}"


def up(*, demo: bool, rows: int, port: int, data_dir: Path | None, browser: bool) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    apps = factories()
    ports = {app: port + offset for offset, app in enumerate(apps)}
    origins = {app: _local_origin(app, ports[app]) for app in apps}
    # These are kept in the data folder, which is no place for the password of PostgreSQL's administrator.
    given = {name: value for name, value in given_settings().items() if name != "ROOTDESK_ADMIN_DATABASE_URL"}
    installation = Installation(origins=origins, demo=demo, rows=rows, given=given)
    folder = DataFolder(data_dir)

    with suppress(KeyboardInterrupt), folder.claimed():
        environments = installation.environments(folder)
        with _environment(environments[ROOT]):
            common = Common.read()
        children = [
            Child(app, factory, ports[app], environments[app], start_method=START_METHOD)
            for app, factory in apps.items()
            if app == ROOT or app in common.providers
        ]
        for child in children:
            require_free(child.name, child.port)
        children[0].greeter = SIGN_IN_LINK
        installation.remember(folder)
        print(f"Starting {', '.join(child.name for child in children)}. Data: {folder.path}", flush=True)

        with running(children):
            link = children[0].greeting
            password = f"Password: {common.demo_password}\n" if common.demo and common.demo_password else ""
            print(f"Sign in: {link}\n{password}Press Ctrl-C to stop.", flush=True)
            if browser:
                # Some browsers' commands return only when they are closed.
                threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
            while True:
                tend(children)
