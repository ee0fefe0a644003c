"""Real Root and provider processes on separate origins, each with its own database."""

import secrets
import socket
from contextlib import ExitStack, closing

from sqlalchemy import text

from root_host.accounts import demo, passwords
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


def free_ports(count):
    """Below those that the system gives to outgoing connections, so a restarted app finds its own free."""
    ports = set()
    while len(ports) < count:
        port = 10_000 + secrets.randbelow(20_000)
        with closing(socket.socket()) as probe:
            if probe.connect_ex(("127.0.0.1", port)):
                ports.add(port)
    return list(ports)


class Stack:
    """`apps` maps a name to its factory, Root included. `settings` are `ROOTDESK_*` variables."""

    def __init__(self, folder, *, apps=None, settings=None, demo=True, rows=0, same_site=False):
        apps = apps or factories()
        self.ports = dict(zip(apps, free_ports(len(apps)), strict=True))
        hosts = {app: f"{app}.corp.localhost" if same_site else f"{app}.localhost" for app in apps}
        hosts[ROOT] = hosts[ROOT] if same_site else "localhost"
        self.origins = {app: f"http://{hosts[app]}:{self.ports[app]}" for app in apps}
        given = {"ROOTDESK_ROOT_CALLS_PER_MINUTE": "1000000", "ROOTDESK_LOG_LEVEL": "warning"} | (
            settings or {}
        )
        installation = Installation(origins=self.origins, demo=demo, rows=rows, given=given)
        self.folder = DataFolder(folder)
        self._exits = ExitStack()
        self._exits.enter_context(self.folder.claimed())
        installation.remember(self.folder)
        self.settings = installation.settings(self.folder)
        self.password = self.settings.get("ROOTDESK_DEMO_PASSWORD", "a password for tests")
        environments = installation.environments(self.folder)
        self.children = {
            app: Child(app, apps[app], self.ports[app], environments[app], (0,) * 9) for app in apps
        }
        self.children[ROOT].greeter = SIGN_IN_LINK
        self._databases = {}

    def __enter__(self):
        self._exits.enter_context(running(list(self.children.values())))
        self.origin, self.link = self.origins[ROOT], self.children[ROOT].greeting
        return self

    def __exit__(self, *_):
        self._exits.close()

    def kill(self, app):
        self.children[app].process.kill()
        self.children[app].process.join()

    def revive(self, app):
        self.children[app].tend()
        wait_until_answering([self.children[app]])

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
            sample = session.get(Account, demo.OPERATOR)
            if not session.get(Workspace, workspace):
                session.add(Workspace(id=workspace, name=workspace))
            password_hash = sample.password_hash if sample else passwords.hashed(self.password)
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
        return {"name": f"root{self.ports[ROOT]}", "value": secret, "url": self.origin}
