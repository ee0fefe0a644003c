"""The sample operator."""

import secrets
from typing import Any

from root_host.accounts import passwords
from root_host.accounts.tables import Account, Workspace
from root_host.hub import Hub
from shared_domain.manifest import DEMO_WORKSPACE

OPERATOR = "demo-operator"


def load(hub: Hub) -> None:
    password_hash = passwords.hashed(hub.common.demo_password or secrets.token_urlsafe())
    with hub.database.write("accounts") as session:
        if account := session.get(Account, OPERATOR):
            account.password_hash = password_hash
            return
        session.add(Workspace(id=DEMO_WORKSPACE, name="Sample shop"))
        person: dict[str, Any] = {"name": "Sam Rivera", "email": "sam@example.com", "role": "admin"}
        session.add(Account(id=OPERATOR, workspace=DEMO_WORKSPACE, password_hash=password_hash, **person))
