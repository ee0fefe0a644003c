"""Root's every route, socket request, panel and tool: as each role, from another workspace, signed out.

The lists come from the code, so anything new fails here until it has a line in its table. A rule is the
permission that it needs, or OWN when it is aimed at something of one person's, which nobody else may reach.
"""

import json
import re
from html import unescape
from importlib import import_module
from urllib.parse import urlencode

import pytest
from websockets.exceptions import ConnectionClosed

from root_host.app import FEATURES, create_hub
from root_host.desk.handlers import HANDLERS
from root_host.gateway import TOOLS
from root_host.panels import PANELS
from root_host.teams.credentials import reset_link
from shared_domain.claims import Challenge, Parcel, Selection
from shared_domain.erasures import Erasure
from shared_domain.roles import allows
from tests.harness.mcp import token_for
from tests.teams.people import NEW_PASSWORD, Denied, open_socket
from tests.teams.scene import OUTSIDER, PRIVATE, SEARCH, WRITE, Scene, granting

for feature in FEATURES:
    import_module(f"root_host.{feature}.feature")

OWN = "own"
CUSTOMERS, LAB = {"provider": "customers"}, {"provider": "lab"}


@pytest.fixture
def stack(empty):
    return empty


@pytest.fixture
def scene(stack, person):
    return Scene(stack, person)


def requests(scene):
    """Name: rule, body and, where a bare tab cannot carry it through, how it ends for those who may."""
    asked = scene.sealed("challenge", Challenge, key="k", digest="d", title=PRIVATE, lines=[])
    selection = scene.sealed("selection", Selection, entity="customers.customer", id="1", label=PRIVATE)
    parcel, review = scene.sealed("parcel", Parcel, records=[]), {"id": scene.review}
    workspace = {"workspace": scene.owner.account.workspace, "time_zone": "UTC", "currency": "USD"}
    values = {"name": "Kai", "email": "kai@example.org"}
    return {
        "draw-panel": ("read", {"name": "settings"}),
        "gateway": ("read", {"name": "list_providers", "input": "{}", "call": "1"}),
        "launch": ("read", CUSTOMERS),
        "may-exchange": ("read", CUSTOMERS),
        "uses": ("read", {"entity": "cases.case"}),
        "take-control": ("read", CUSTOMERS),
        "hand-back": ("read", CUSTOMERS),
        "closing": ("read", CUSTOMERS),
        "nudge": ("read", CUSTOMERS),
        "stop-everything": ("read", {}),
        "may-save": ("read", {"key": "k"}),
        "layout": ("read", {"layout": {}}),
        "prefer": ("read", {}),
        "greet-window": ("read", CUSTOMERS),
        "apply-profile": ("read", {}),
        "undo-profile": ("read", {}),
        "toggle-lock": ("read", CUSTOMERS | {"setting": "theme"}),
        "open-waits": ("read", {}),
        "awaiting": ("read", CUSTOMERS | {"items": []}),
        "watched-windows": ("read", {}),
        "playbook-titles": ("read", {}),
        "try-it": ("read", {}, "comes with a playbook"),
        "add-site": ("read", {"label": "Mine", "url": "https://mine.example"}),
        "call-question": ("read", LAB),
        "revoke-tools": ("read", LAB),
        "make-token": ("read", {"name": "Mine", "providers": ["customers"]}),
        "change-password": ("read", {"password": NEW_PASSWORD}),
        "begin-passkey": ("read", {"name": "Mine"}),
        "add-passkey": ("read", {"name": "Mine", "challenge": "", "answer": ""}, "Start again"),
        "unlink-identity": ("read", {}),
        "run-tool": ("write", CUSTOMERS | {"tool": "create_customer", "values": values}),
        "grant-tools": ("write", granting("add_note")),
        "invite": ("administer", {"email": "new@example.org", "role": "admin"}),
        "withdraw-invitation": ("administer", {"email": scene.invited}),
        "change-role": ("administer", {"id": scene.member, "role": "admin"}),
        "remove-member": ("administer", {"id": scene.member}),
        "save-workspace": ("administer", workspace),
        "approve": (OWN, CUSTOMERS | {"challenge": asked}),
        "deliver": (OWN, CUSTOMERS | {"owner": "customers", "parcel": parcel}),
        "erased": (
            OWN,
            CUSTOMERS | {"seal": scene.sealed("erasure", Erasure, key="k", records=[], names=[])},
        ),
        "state": (OWN, CUSTOMERS | {"place": "/", "selection": selection}),
        "answer-call": (OWN, {"run": scene.call, "allow": False}),
        "save-playbook": (OWN, {"id": scene.run, "title": "Copy"}, "Only a finished run"),
        "stop-run": (OWN, {"id": scene.run}),
        "run-playbook": (OWN, {"playbook": scene.playbook}),
        "delete-playbook": (OWN, {"playbook": scene.playbook}),
        "test-site": (OWN, {"provider": scene.site}),
        "relist-site": (OWN, {"provider": scene.site}),
        "remove-site": (OWN, {"provider": scene.site}),
        "remove-passkey": (OWN, {"id": scene.owner.account.id}),
        "apply-review": (OWN, review),
        "undo-review": (OWN, review, "cannot be undone"),
        "reject-review": (OWN, review),
        "propose-review": (OWN, {"keys": [scene.entry]}),
        "lock-access": (OWN, {"key": scene.entry, "locked": True}),
        "revoke-token": (OWN, {"id": scene.token}),
    }


def panels(scene):
    plain = "activity playbooks settings waiting interface-profile apps connection agent-tokens sites account"
    return dict.fromkeys([*plain.split(), "access-review"], ("read", {})) | {
        "app-details": ("read", CUSTOMERS),
        "tool-details": ("read", CUSTOMERS | {"tool": "search_customers"}),
        "team": ("administer", {}),
        "workspace": ("administer", {}),
        "member": ("administer", {"id": scene.member}),
        "run-details": (OWN, {"id": scene.run}),
        "playbook": (OWN, {"playbook": scene.playbook}),
        "site": (OWN, {"provider": scene.site}),
        "review": (OWN, {"id": scene.review}),
    }


def tools(scene):
    run = {"workflow_id": scene.run, "wait_seconds": 0}
    plain = dict.fromkeys(["list_providers", "discover_capabilities"], ("read", {}))
    moves = {f"{move}_window": ("read", CUSTOMERS) for move in ("open", "minimize", "maximize", "close")}
    return [
        *(plain | moves).items(),
        ("review_access", ("read", {})),
        ("prepare_workflow", ("read", {"steps": [SEARCH[0] | {"args": {}}]})),
        ("prepare_workflow", ("write", {"steps": WRITE})),
        ("execute_workflow", ("write", {"steps": WRITE, "wait_seconds": 0})),
        ("prepare_workflow", (OWN, {"playbook": scene.playbook})),
        ("review_access", (OWN, {"review_id": scene.review})),
        ("review_access", (OWN, {"remove": [scene.entry]})),
        ("cancel_workflow", (OWN, {"workflow_id": scene.call})),
        ("invoke_granted_tool", (OWN, LAB | {"tool": "read_inbox"})),
        ("inspect_workflow", (OWN, run)),
        ("execute_workflow", (OWN, run)),
        ("cancel_workflow", (OWN, {"workflow_id": scene.run})),
    ]


def attempt(send, who, name, body):
    try:
        return True, str(send(who, name, body))
    except Denied as denied:
        return False, str(denied)


def check(scene, table, send):
    """What is wrong: someone saw or changed what is the owner's, or a line failed one whom it is for."""
    before, wrong = scene.private_rows(), []

    def expect(works, who, name, body, ending=None):
        done, answer = attempt(send, who, name, body)
        if "Root could not" in answer or works != (done or bool(ending and ending in answer)):
            wrong.append(f"{name} as {who}: {answer[:200]}")
        return answer

    for name, (rule, body, *ending) in table:
        for who in scene.others:
            if who == OUTSIDER and rule == "administer":
                # They administer a workspace too, so what counts is that this one is untouched.
                answer = attempt(send, who, name, body)[1]
            else:
                may = rule != OWN and allows(scene.others[who].account.role, rule)
                answer = expect(may, who, name, body, *ending)
            # Members and invitations are the admins' business, and an error may repeat what was sent.
            sees = who == "admin" and (rule == "administer" or ("review" in name and rule != OWN))
            if PRIVATE.lower() in answer.lower() and not sees and PRIVATE.lower() not in str(body).lower():
                wrong.append(f"{name} shows {who} what is private: {answer[:200]}")
        if (after := scene.private_rows()) != before:
            wrong.append(f"{name} changed {after ^ before}")
            before = after
    for name, (rule, body, *ending) in table:
        if rule == OWN:
            expect(True, "owner", name, body, *ending)
    return "\n".join(wrong)


def test_every_socket_request(stack, scene):
    table = requests(scene)
    assert set(table) == set(HANDLERS)

    def send(who, name, body):
        person = scene.others.get(who, scene.owner)
        reply = person.ask(name, **body)
        # A check that came only after the password would count too.
        if who == OUTSIDER and "prove" in str(reply)[:10] and table[name][0] != "read":
            return person.do(name, **body)
        return reply

    with open_socket(stack.origin, "/socket") as signed_out, pytest.raises(ConnectionClosed, match="4002"):
        signed_out.recv(30)
    assert not check(scene, table.items(), send)


def test_every_panel(scene):
    table = panels(scene)
    assert set(table) == set(PANELS)
    assert not check(
        scene, table.items(), lambda who, name, query: scene.others.get(who, scene.owner).panel(name, **query)
    )


def test_every_gateway_tool(stack, scene, stranger):
    table = tools(scene)
    assert {name for name, _ in table} == set(TOOLS)
    people = scene.others | {"owner": scene.owner}
    tokens = {who: token_for(stack, each.account, extras=["review_access"]) for who, each in people.items()}

    def post(web, name, arguments, **headers):
        call = {
            "jsonrpc": "2.0",
            "id": 1,
            "method": "tools/call",
            "params": {"name": name, "arguments": arguments},
        }
        return web.post(
            "/mcp", json=call, headers={"Accept": "application/json, text/event-stream", **headers}
        )

    def send(who, name, arguments):
        events = post(stranger, name, arguments, Authorization=f"Bearer {tokens[who]}").text
        if not (reply := json.loads(events.rpartition("\ndata: ")[2])["result"]["structuredContent"])["ok"]:
            raise Denied(reply["error"]["message"])
        return reply

    for name in TOOLS:
        assert [post(web, name, {}).status_code for web in (stranger, scene.owner.web)] == [401, 401]
    assert not check(scene, table, send)


# The status when signed out, and for each role and another workspace. Requests carry no token or form.
ROUTES = {
    "GET /": (303, 200),
    "GET /runs/{id}/evidence.json": (401, 404),
    "GET /sign-in": (200, 200),
    "POST /sign-in": (401, 401),
    "GET /sign-in/openid": (302, 302),
    "GET /sign-in/openid/return": (401, 401),
    "POST /sign-in/openid/return": (401, 401),
    "GET /demo": (403, 403),
    **{
        f"{method} {path}": (403, 403)
        for method in ("GET", "POST")
        for path in ("/set-up", "/join", "/reset")
    },
    **{f"{method} /mcp": (401, 401) for method in ("GET", "POST", "DELETE")},
    "GET /.well-known/oauth-protected-resource/mcp": (200, 200),
    "GET /.well-known/oauth-authorization-server": (200, 200),
    "POST /oauth/register": (400, 400),
    "GET /oauth/authorize": (400, 400),
    "GET /oauth/consent": (303, 400),
    "POST /oauth/consent": (303, 400),
    "POST /oauth/token": (401, 401),
    "POST /oauth/revoke": (401, 401),
    "POST /sign-out": (303, 303),
}


def served_routes(stack, monkeypatch):
    for name, value in stack.settings.items():
        monkeypatch.setenv(name, value)
    hub = create_hub()
    hub.database.engine.dispose()
    return {
        f"{method} {route.path}" for route in hub.routes for method in getattr(route, "methods", ["SOCKET"])
    }


def test_every_route(stack, scene, stranger, monkeypatch):
    served = {each for each in served_routes(stack, monkeypatch) if not each.startswith("HEAD")}
    assert served == {*ROUTES, "SOCKET /socket"}
    before, seen = scene.private_rows(), {}
    assert PRIVATE in scene.owner.web.get(f"/runs/{scene.run}/evidence.json").text
    for route in ROUTES:
        method, path = route.format(id=scene.run).split()
        replies = [
            web.request(method, path) for web in (stranger, *(each.web for each in scene.others.values()))
        ]
        assert not any(PRIVATE in reply.text for reply in replies), route
        seen[route] = replies[0].status_code, *{reply.status_code for reply in replies[1:]}
    assert seen == ROUTES
    assert scene.private_rows() == before


def test_fetching_any_link_approves_nothing_and_uses_nothing_up(stack, scene, stranger, monkeypatch):
    owner = scene.owner
    client = {"redirect_uris": ["http://localhost/back"], "token_endpoint_auth_method": "none"}
    query = {"response_type": "code", "code_challenge": "c" * 43}
    query["client_id"] = stranger.post("/oauth/register", json=client).json()["client_id"]
    authorize = f"/oauth/authorize?{urlencode(query)}"
    consent = stranger.get(authorize).headers["location"]
    reset = reset_link(stack.origin, stack.sealer("root"), owner.account)
    assert [owner.web.get(link).status_code for link in (consent, reset)] == [200, 200]

    shown = [owner.web.get(path).text for path in ("/", "/sign-in", consent)]
    shown += [owner.panel(name, **query) for name, (_, query) in panels(scene).items()]
    links = {
        unescape(link) for link in re.findall(r'(?:href|action)="(/(?!app/static)[^"]*)"', "".join(shown))
    }
    links |= {route.split()[1].format(id=scene.run) for route in served_routes(stack, monkeypatch)}
    links |= {stack.link, scene.invitation, reset, authorize, consent}
    typed = urlencode({"name": "Scanner", "password": stack.password})
    links |= {f"{link}&{typed}" for link in (scene.invitation, reset, consent)}

    before = scene.rows()
    for link in links:
        for method in ("GET", "HEAD"):
            assert all(web.request(method, link).status_code < 500 for web in (stranger, owner.web)), link
    assert scene.rows() == before
    assert stranger.post(scene.invitation, data={"name": "Noor", "password": NEW_PASSWORD}).status_code == 303
