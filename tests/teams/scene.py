"""One admin who has one of everything that Root keeps, all marked as private, and the people around them."""

import json

from sqlmodel import select

from providers.customers.app import app as customers
from providers.lab.app import app as lab
from root_host import playbooks
from root_host.accounts.operators import Operator
from root_host.accounts.tables import Passkey
from root_host.agents.tables import AgentToken
from root_host.grants import terms
from root_host.teams import access
from shared_domain.contracts import Contract
from shared_domain.roles import ROLES
from tests.harness.desktop import step
from tests.harness.mcp import token_for
from tests.teams.people import rows_of
from workflow.playbooks import Playbook

PRIVATE = "Zanzibar"
OUTSIDER = "another workspace"
SEARCH = [step("found", "customers.search_customers", query=PRIVATE)]
WRITE = [step("new", "customers.create_customer", name="Kai", email="kai@example.org")]


def _contracts(app):
    return {
        tool.name: Contract(**dict(tool.contract) | {"read_only": tool.kind != "write"})
        for tool in app.tools.values()
        if tool.offered
    }


CONTRACTS = {"customers": _contracts(customers), "lab": _contracts(lab)}


def _listing(asked):
    tools = [each.model_dump() for each in CONTRACTS.get(asked["provider"], {}).values()]
    return {"revision": "1", "transport": "channel", "tools": json.dumps(tools)}


def granting(tool, asking="always"):
    return {"provider": "lab", "tools": [terms.fingerprint(CONTRACTS["lab"][tool])], "asking": asking}


def gateway(person, tool, /, **arguments):
    return person.ask("gateway", name=tool, input=json.dumps(arguments), call="")["result"]


class Scene:
    def __init__(self, stack, person):
        self.stack, self.owner = stack, person()
        self.others = {role: person(role) for role in ROLES} | {OUTSIDER: person(workspace="elsewhere")}
        for each in (self.owner, *self.others.values()):
            each.answers |= {
                "list": _listing,
                "window-states": lambda _: {},
                "move-window": lambda _: dict.fromkeys(("before", "after", "draft"), ""),
            }
            each.panel("app-details", provider="lab")
        owner, account = self.owner, self.owner.account
        self.address = {"workspace": account.workspace, "operator": account.id}
        self.member = stack.account("viewer", account.workspace, f"Member {PRIVATE}").id
        self.invited = f"{PRIVATE.lower()}@example.org"
        self.invitation = owner.invite(self.invited)
        self.run = gateway(owner, "prepare_workflow", title=PRIVATE, steps=SEARCH)["workflow_id"]
        operator = Operator(account.id, account.workspace, "", "", "admin", "UTC", "USD")
        playbook = Playbook(name="mine", title=PRIVATE, description=PRIVATE, steps=SEARCH)
        self.playbook = playbooks.save(stack.database("root"), operator, playbook)
        # Only a browser would fetch it, and there is none.
        self.site = owner.ask("add-site", label=f"Site {PRIVATE}", url="https://site.example")["id"]
        owner.do("grant-tools", **granting("read_inbox"))
        self.call = gateway(owner, "invoke_granted_tool", provider="lab", tool="read_inbox")["workflow_id"]
        token_for(stack, account, PRIVATE)
        with stack.database("root").write("tests") as session:
            session.add(Passkey(id=account.id, account=account.id, name=PRIVATE, public_key="", sign_count=0))
            self.token = session.exec(select(AgentToken.id).filter_by(account=account.id)).one()
            entries = access.entries(session, operator)
        self.entry = next(each.key for each in entries if each.kind == "token")
        self.review = owner.ask("propose-review", keys=[self.entry])["query"]["id"]

    def sealed(self, purpose, model, **claims):
        """As a provider would seal it for the owner."""
        return self.stack.sealer("customers").seal(purpose, model(**self.address, **claims), 3600)

    def rows(self):
        """Without the tables that Root also writes in its own time."""
        return rows_of(self.stack.database("root"), skipping=["step", "desktop", "run_entry"])

    def private_rows(self):
        marks = self.owner.account.id, self.member, f"workspace ('{self.owner.account.workspace}'"
        return {row for row in self.rows() if any(mark in row for mark in marks)}
