"""Real Root and provider processes on separate origins, each with its own database."""

import os
import secrets
import socket
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection

from argon2 import PasswordHasher
from sqlalchemy import text

from root_host.accounts.sign_ins import fingerprint
from root_host.accounts.tables import Account, SignIn, Workspace
from root_host.launcher.environment import Installation, variable
from root_host.launcher.folder import DataFolder
from root_host.launcher.serving import SIGN_IN_LINK, factories
from root_host.launcher.supervisor import Child, running, wait_until_answering
from shared_domain.hosting.database import Database
from shared_domain.hosting.settings import ROOT
from shared_domain.manifest import DEMO_WORKSPACE
from shared_domain.seals import Sealer
from tests.harness.postgres import SHARED, Postgres
from tests.harness.proxy import proxy, require_caddy


def free_ports(count):
    """In a row, and below those given to outgoing connections, so a restarted app finds its own free."""
    while True:
        ports = range(first := 10_000 + secrets.randbelow(20_000), first + count)
        with suppress(OSError), ExitStack() as probes:
            for port in ports:
                probes.enter_context(socket.create_server(("127.0.0.1", port)))
            return list(ports)


class Stack:
    """`apps` maps a name to its factory, Root included. `settings` are `ROOTDESK_*` variables.

    `postgres` is a server from `tests.harness.postgres` to keep the data on. With it, `nodes=2` runs two
    processes of each app (or `{"root": 2}`, of some) behind Caddy; the second child of root is "root2".
    `tls` serves HTTPS through Caddy, on one port and under one domain.
    """

    def __init__(
        self, folder, *, apps=None, settings=None, demo=True, rows=0, same_site=False,
        postgres=None, nodes=1, tls=False,
    ):  # fmt: skip
        apps = apps or factories()
        counts = dict.fromkeys(apps, nodes) if isinstance(nodes, int) else dict.fromkeys(apps, 1) | nodes
        self.nodes = {app: [app, *(f"{app}{n}" for n in range(2, counts[app] + 1))] for app in apps}
        self.proxied = tls or nodes != 1
        if self.proxied:
            require_caddy()
        spare = iter(free_ports(len(apps) + 2 * sum(counts.values()) * self.proxied))
        self.ports = {app: next(spare) for app in apps}
        hosts = {app: f"{app}.corp.localhost" if same_site else f"{app}.localhost" for app in apps}
        hosts[ROOT] = hosts[ROOT] if same_site else "localhost"
        self.origins = {app: f"http://{hosts[app]}:{self.ports[app]}" for app in apps}
        if tls:
            domain = f"desk.localhost:{self.ports[ROOT]}"
            self.origins = {app: f"https://{app}.{domain}" for app in apps} | {ROOT: f"https://{domain}"}
        given = {"ROOTDESK_ROOT_CALLS_PER_MINUTE": "1000000", "ROOTDESK_LOG_LEVEL": "warning"}
        if not postgres and os.environ.get("ROOTDESK_TEST_ON_POSTGRESQL"):
            postgres = Postgres(os.environ[SHARED]).ensure_running()
        if postgres:
            given |= {variable(app, "DATABASE_URL"): postgres.new_url(app) for app in apps}
        installation = Installation(
            origins=self.origins, demo=demo, rows=rows, given=given | (settings or {})
        )
        self.folder = DataFolder(folder)
        self._exits = ExitStack()
        self._exits.enter_context(self.folder.claimed())
        installation.remember(self.folder)
        self.settings = installation.settings(self.folder)
        self.password = self.settings.get("ROOTDESK_DEMO_PASSWORD", "a password for tests")
        self.children, self.metrics_ports = {}, {}
        for app, environment in installation.environments(self.folder).items():
            for name in self.nodes[app]:
                port, own = self.ports[app], {}
                if self.proxied:
                    port, self.metrics_ports[name] = next(spare), next(spare)
                    own[variable(app, "METRICS_PORT")] = str(self.metrics_ports[name])
                self.children[name] = Child(app, apps[app], port, environment | own, (0,) * 9)
        self.children[ROOT].greeter = SIGN_IN_LINK
        self._databases = {}

    def __enter__(self):
        with ExitStack() as on_failure:
            on_failure.push(self)
            self._exits.enter_context(running(list(self.children.values())))
            if self.proxied:
                ports = {
                    app: [self.children[name].port for name in names] for app, names in self.nodes.items()
                }
                self._exits.enter_context(proxy(self.folder.path / "proxy", self.origins, ports))
            on_failure.pop_all()
        self.origin, self.link = self.origins[ROOT], self.children[ROOT].greeting
        return self

    def __exit__(self, *_):
        self._exits.close()

    def kill(self, child):
        self.children[child].process.kill()
        self.children[child].process.join()

    def revive(self, child):
        self.children[child].tend()
        wait_until_answering([self.children[child]])

    def metrics(self, child):
        with closing(HTTPConnection("127.0.0.1", self.metrics_ports[child], timeout=30)) as connection:
            connection.request("GET", "/metrics")
            return connection.getresponse().read().decode()

    def socket_holders(self):
        """With several nodes: those of Root's living children to which a desktop is connected."""
        living = [name for name in self.nodes[ROOT] if self.children[name].process.is_alive()]
        return [name for name in living if "\nrootdesk_open_sockets 0.0" not in self.metrics(name)]

    def sealer(self, app):
        return Sealer(app, self.settings[variable(app, "KEYS")].split(","))

    def database(self, app):
        if app not in self._databases:
            self._databases[app] = Database(self.settings[variable(app, "DATABASE_URL")])
            self._exits.callback(self._databases[app].engine.dispose)
        return self._databases[app]

    def sql(self, app, statement, **values):
        with self.database(app).engine.begin() as connection:
            result = connection.execute(text(statement), values)
            return result.all() if result.returns_rows else None

    def account(self, role="admin", workspace=DEMO_WORKSPACE, name="Sam Rivera"):
        """A new person with an untouched desktop, whose password is `self.password`."""
        with self.database(ROOT).write("accounts") as session:
            if not session.get(Workspace, workspace):
                session.add(Workspace(id=workspace, name=workspace))
            # A hash names its own cost, so checking this one is quick.
            password_hash = PasswordHasher(time_cost=1, memory_cost=8, parallelism=1).hash(self.password)
            email = f"{secrets.token_hex(4)}@example.com"
            account = Account(
                workspace=workspace, name=name, email=email, role=role, password_hash=password_hash
            )
            session.add(account)
        return account

    def cookie(self, account):
        """A new sign-in, as Playwright takes a cookie."""
        secret = secrets.token_urlsafe()
        with self.database(ROOT).write("sign-ins") as session:
            session.add(SignIn(id=fingerprint(secret), account=account.id, browser="Tests", locale="en-US"))
        prefix = "__Host-" if self.origin.startswith("https:") else ""
        return {"name": f"{prefix}root{self.ports[ROOT]}", "value": secret, "url": self.origin}
