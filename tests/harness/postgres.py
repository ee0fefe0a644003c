"""A throwaway PostgreSQL, started when a test first needs it and shared by all xdist workers.

This is a pytest plugin. `database_url` runs a test on both databases; `postgres` is the server.
"""

import fcntl
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pytest

from root_host.upkeep.provision import provision

SHARED = "ROOTDESK_TEST_POSTGRES_FOLDER"
LEFT_OUT = "PostgreSQL is not installed"


@cache
def programs():
    """The folder of the server's programs. Debian keeps them off PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    initdb = shutil.which("initdb") or (debian and debian[-1])
    return Path(initdb).resolve().parent if initdb else None


def require(found, reason):
    """Leave the test out if a program is missing, except in CI, which leaves nothing out."""
    if not found:
        (pytest.fail if os.environ.get("ROOTDESK_TEST_EVERYTHING") else pytest.skip)(reason)


class Postgres:
    """A server on loopback. As a context manager it is a test's own, to stop and start at will."""

    def __init__(self, folder=None):
        # Not under pytest's folder, which the postgres user cannot enter.
        self.folder = Path(folder or tempfile.mkdtemp(prefix="rootdesk-postgres-"))

    def __enter__(self):
        return self.ensure_running()

    def __exit__(self, *_):
        if (self.folder / "data/postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self.folder)

    def _run(self, program, *arguments):
        user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        if user:
            shutil.chown(self.folder, user)
        command = [programs() / program, "--pgdata", "data", *arguments]
        done = subprocess.run(command, cwd=self.folder, user=user, capture_output=True, text=True)
        log = self.folder / "log"
        assert done.returncode == 0, done.stderr + (log.read_text()[-2000:] if log.exists() else "")

    def _create(self):
        password = self.folder / "password"
        password.write_text(secrets.token_hex(16))
        password.chmod(0o644)  # The folder is private.
        options = "--username postgres --auth scram-sha-256 --encoding UTF8 --no-locale --no-sync"
        self._run("initdb", *options.split(), "--pwfile", password)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        with (self.folder / "data/postgresql.conf").open("a") as settings:
            settings.write(f"port = {port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\n")
            settings.write("fsync = off\nmax_connections = 300\n")
        self.start()
        (self.folder / "port").write_text(str(port))

    def ensure_running(self):
        require(programs(), LEFT_OUT)
        with (self.folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (self.folder / "port").exists():
                self._create()
        self.port = int((self.folder / "port").read_text())
        self.admin_url = self.url("postgres", (self.folder / "password").read_text(), "postgres")
        return self

    def start(self):
        self._run("pg_ctl", "start", "--log", "log")

    def stop(self):
        """As in a crash: connections are cut, and the next start recovers from the log."""
        self._run("pg_ctl", "stop", "--mode", "immediate")

    @contextmanager
    def stopped(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    def restart(self):
        self.stop()
        self.start()

    def url(self, role, password, database):
        return f"postgresql://{role}:{password}@127.0.0.1:{self.port}/{database}"

    def new_url(self, app="app", own_database=False):
        """An empty place with a role of its own: a schema, which is quick, or a whole database."""
        name = f"{app}_{secrets.token_hex(4)}"
        url = self.url(name, secrets.token_hex(16), name if own_database else "postgres")
        with (self.folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            provision(self.admin_url, url)
        return url


def pytest_configure(config):
    if not hasattr(config, "workerinput"):
        server = Postgres()
        os.environ[SHARED] = str(server.folder)
        config.add_cleanup(server.__exit__)


def pytest_terminal_summary(terminalreporter):
    reasons = [report.longrepr[2] for report in terminalreporter.stats.get("skipped", ())]
    for reason in sorted(set(reasons)):
        line = f"LEFT OUT: {reasons.count(reason)} tests. {reason.removeprefix('Skipped: ')}."
        terminalreporter.write_line(line, yellow=True, bold=True)


@pytest.fixture(scope="session")
def postgres():
    return Postgres(os.environ[SHARED]).ensure_running()


@pytest.fixture(scope="session")
def own_postgres():
    """This worker's alone, for tests that stop it."""
    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """An empty database of each kind. Dispose of the engine when done, or psycopg warns."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'app.sqlite'}"
    return request.getfixturevalue("postgres").new_url()
