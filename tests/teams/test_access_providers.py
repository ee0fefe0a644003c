"""Every route, request and tool of each provider: as each role, from another workspace, and signed out.

The lists come from the code. A tool's arguments are generated, and must make a real change for an admin, so
a new tool is covered at once or fails here.
"""

import re
import sqlite3
from contextlib import ExitStack, closing, suppress
from importlib import import_module
from importlib.metadata import entry_points
from itertools import product

import pytest
from websockets.exceptions import InvalidStatus

from providers.kit.serving.requests import REQUESTS
from providers.kit.serving.web import application_for
from providers.kit.testing import Served
from shared_domain.claims import Parcel
from shared_domain.codes import Refused
from shared_domain.manifest import DEMO_WORKSPACE
from shared_domain.roles import ROLES, allows
from tests.teams.people import browser, open_socket, rows_of

APPS = {
    each.name: import_module(f"{each.module}.app").app for each in entry_points(group="rootdesk.providers")
}
every_app = pytest.mark.parametrize("name", sorted(APPS))

# Stated here, not read from the tools. Any other write needs "write", and everything else "read".
MONEY = ("request_credit", "request_credits", "request_refund", "reverse_entry")
NEEDS = {"edit_policy": "administer"} | dict.fromkeys(
    (*MONEY, "approve_request", "decline_request"), "approve"
)
SAMPLES = {
    "integer": "1",
    "decimal": "2",
    "date": "2031-01-02",
    "email": "kai@example.org",
    "boolean": "true",
}
BOOKKEEPING = ("operation", "pulse")
PRIVATE = "Zanzibar"


class Bench:
    """A provider with the demo's data, to which it can be put back."""

    def __init__(self, app, path, exits):
        self.app, self.served = app, exits.enter_context(closing(Served(app, f"sqlite:///{path}", demo=True)))
        self.live, self.kept = (exits.enter_context(closing(sqlite3.connect(each))) for each in (path, ""))
        self.live.execute("PRAGMA synchronous=OFF")
        self.undoable, self.records = "", {}

    def keep(self):
        with self.served.service.context(self.served.window().person) as context:
            for entity in self.app.entities.values():
                self.records[entity.type] = [
                    entity.snapshot(context, row) for row in context.all(entity.model)
                ]
        self.live.backup(self.kept)
        self.data = self.rows()

    def reset(self):
        self.kept.backup(self.live)

    def rows(self, skipping=BOOKKEEPING):
        return {
            row for row in rows_of(self.served.service.database, skipping) if f"'{DEMO_WORKSPACE}'" in row
        }

    def changed(self):
        """The tables that differ from what was kept. Lab logs even a call that it refuses."""
        rows = self.rows()
        added = {row for row in rows - self.data if not row.startswith("lab_call ")}
        return {row.split()[0] for row in added | (self.data - rows)}

    def outsider(self):
        """An admin elsewhere who even has the same id."""
        return self.served.window(workspace="elsewhere")

    def shown(self, text, sent):
        """The names of this workspace's records that are in the text, though they were not sent."""
        labels = {each.label for records in self.records.values() for each in records} | {PRIVATE}
        # Order numbers are left out, since every workspace counts from the same one.
        return [each for each in labels if each[0] != "#" and each in text and each not in str(sent)]


@pytest.fixture(scope="module")
def benches(tmp_path_factory):
    with ExitStack() as exits:
        folder = tmp_path_factory.mktemp("benches")
        made = {name: Bench(app, folder / f"{name}.db", exits) for name, app in APPS.items()}
        order = made["catalog"].served.window().find("orders", "1001")
        asking = made["cases"].served.window(role="operator")
        asking.begin("request_refund", order=order, amount="1", reason=PRIVATE)
        asking.save()
        made["lab"].served.window().run("answer_task", task=1, answer=PRIVATE)
        for bench in made.values():
            bench.keep()
        for bench in made.values():
            bench.simple = next(tool for tool in bench.app.tools.values() if tool.undoable)
            bench.values = working_values(made, bench, bench.simple)
            window = bench.served.window()
            window.begin(bench.simple.name, **bench.values)
            window.save()
            bench.undoable = window.saved
            bench.keep()
        yield made


def candidates(benches, bench, tool):
    """The required fields, with each record in turn; then the same with one more field."""
    records = {type_: found for each in benches.values() for type_, found in each.records.items()}

    def value(slot, turn):
        if slot.is_record:
            found = records[tool.type_of(slot).removesuffix("[]")]
            return [found[-turn % len(found)]] if slot.many else found[-turn % len(found)]
        special = {"currency": "USD", "entry": bench.undoable, "sku": "NEW-1"}
        if slot.name in special or slot.widget != "select":
            return special.get(slot.name) or SAMPLES.get(slot.widget, "Something new")
        return slot.schema["enum"][-1]

    optional = [name for name, slot in tool.slots.items() if not slot.required and not slot.is_record]
    turns = range(100 if any(slot.is_record for slot in tool.slots.values()) else 1)
    for turn, extra in product(turns, [None, *optional] if tool.edits else [None]):
        yield {name: value(slot, turn) for name, slot in tool.slots.items() if slot.required or name == extra}


def working_values(benches, bench, tool):
    for values in candidates(benches, bench, tool):
        window = bench.served.window()
        with suppress(Refused):
            window.begin(tool.name, **values)
            window.save()
        if not window.key and bench.changed():
            bench.reset()
            return values
    pytest.fail(f"No generated arguments make {tool.name} change anything. Teach `candidates` about it.")


def by_tool(window, tool, values):
    if window.call(tool.name, **values).state == "waiting":
        window.save()


def by_hand(window, tool, values):
    window.begin(tool.name, **values)
    window.save()


def opened_as_admin(window, tool, values):
    person, window.person = (
        window.person,
        window.person.model_copy(update={"role": "admin", "workspace": DEMO_WORKSPACE}),
    )
    window.begin(tool.name, **values)
    window.person, window.html = person, " ".join(re.findall('data-basis="[^"]*"', window.html))
    window.save()


@every_app
def test_every_write(benches, name):
    bench, wrong = benches[name], []
    for tool in [each for each in bench.app.tools.values() if each.kind == "write"]:
        values, needs = working_values(benches, bench, tool), NEEDS.get(tool.name, "write")
        ways = [by_tool, by_hand, opened_as_admin]
        for who, way in product([*ROLES, "outsider"], ways):
            reaches = tool.offered or way is not by_tool
            may = reaches and allows(who, needs)
            # Each way is tried by everyone who may not; those who may, try one.
            if may and way is not ways[0 if tool.offered else 1]:
                continue
            window, said = bench.outsider() if who == "outsider" else bench.served.window(role=who), ""
            try:
                way(window, tool, values)
            except Refused as refusal:
                said = str(refusal)
            changed = bench.changed()
            effect = "asks" if tool.name in MONEY and changed == {"kit_request"} else bool(changed)
            if effect != ("asks" if tool.name in MONEY and who == "operator" and reaches else may):
                wrong.append(f"{tool.name} as {who}, {way.__name__}: changed {changed}. {said}")
            if who == "outsider" and (seen := bench.shown(window.html + said, values)):
                wrong.append(f"{tool.name}, {way.__name__}, shows another workspace {seen}")
            if changed or who == "outsider":
                bench.reset()
    assert not wrong, "\n".join(wrong)


@every_app
def test_every_tool_that_reads(benches, name):
    bench, wrong = benches[name], []
    for tool in [each for each in bench.app.tools.values() if each.kind != "write"]:
        if tool.kind == "select":
            values = {"from": bench.served.window().run(f"search_{tool.entity.plural}").search}
        else:
            values = next(candidates(benches, bench, tool))
        for role in ROLES:
            window = bench.served.window(role=role)
            if (outcome := window.call(tool.name, **values)).error:
                wrong.append(f"{tool.name} as {role}: {outcome.error.message}")
            window.settle(withdraw=True)
        before, outsider = bench.rows(), bench.outsider()
        outcome = outsider.call(tool.name, **values)
        own = any(slot.own for slot in tool.slots.values() if slot.required)
        if (
            bench.shown(f"{outcome} {outsider.html}", values)
            or bench.rows() != before
            or (own and not outcome.error)
        ):
            wrong.append(f"{tool.name} serves another workspace: {outcome}")
    bench.reset()
    assert not wrong, "\n".join(wrong)


def requests_of(bench):
    """Name: the permission needed, and a body aimed at what one admin has open."""
    owner, entity = bench.served.window(), next(iter(bench.app.entities.values()), None)
    owner.begin(bench.simple.name, **bench.values)
    owner.enter(**{name: PRIVATE for name, value in bench.values.items() if isinstance(value, str)})
    form, place = {"key": owner.key}, owner.place
    sheet = next(iter(bench.app.sheets), "")
    job = {
        "entity": sheet,
        "key": sheet and owner.request("import_begin", entity=sheet, field=PRIVATE)["key"],
    }
    record = {"entity": entity.type, "ids": [bench.records[entity.type][0].id]} if entity else {}
    ticket = owner.ticket("settle", form | {"withdraw": True}, owner.key)
    return {
        "tools": ("read", {}),
        "view": ("read", {"place": place}),
        "find": ("read", {"query": "a"}),
        "awaiting": ("read", {}),
        "forgotten": ("read", {}),
        "parcel": ("read", record),
        "match": ("read", record | {"field": "email", "ids": ["lin.chen@example.com"]}),
        "call": ("read", {"tool": "settle", "arguments": {"_ticket": ticket}}),
        "begin": ("write", {"tool": bench.simple.name}),
        "enter": ("read", form | {"texts": dict.fromkeys(bench.simple.slots, "1")}),
        "put": ("read", form | {"field": next(iter(bench.simple.slots))}),
        "pick": ("read", form),
        "save": ("read", form),
        "reject": ("read", form),
        "import_begin": ("write", job | {"field": "mine.csv"}),
        "import_step": ("write", job),
        "import_choose": ("write", job),
        "import_save": ("write", job),
        "import_discard": ("read", job),
    }


@every_app
def test_every_request_and_page(benches, name):
    bench, wrong = benches[name], []
    table = requests_of(bench)
    assert sorted(table) == sorted(REQUESTS)
    places = [f"/{each}" for each in (*bench.app.pages, *bench.app.entities)]
    places += [f"/{each.plural}/{bench.records[each.type][0].id}" for each in bench.app.entities.values()]
    lines = [*table.items(), *(("view", ("read", {"place": place})) for place in places)]
    windows = {role: bench.served.window("Noor", role) for role in ROLES} | {"outsider": bench.outsider()}
    before = bench.rows(skipping=["pulse"])
    for index, ((request, (needs, body)), (who, window)) in enumerate(product(lines, windows.items())):
        try:
            said = str(reply := window.request(request, **body))
            if "parcel" in reply:
                said = str(window.service.sealer.unseal("parcel", reply["parcel"], Parcel))
        except Refused as refusal:
            said = str(refusal)
        if ("role may not" in said[:40]) == allows(window.person.role, needs):
            wrong.append(f"{request} as {who}: {said[:200]}")
        # Colleagues share records, but not a form or an import.
        personal = index < len(table) * len(windows) and request not in ("find", "awaiting")
        if bench.shown(said, body) if who == "outsider" else personal and PRIVATE in said:
            wrong.append(f"{request} {body} shows {who} too much: {bench.shown(said, body)}")
    lost = before - bench.rows(skipping=["pulse"])
    bench.reset()
    assert (wrong, lost) == ([], set())


# The permission that each needs, if any.
ROUTES = {
    "GET /{place:path}": None,
    "POST /app/leave": None,
    "POST /app/launch": "a launch token",
    "SOCKET /app/live": "read",
    "POST /app/{name}": "read",
    "POST /app/export/{plural}": "read",
    "POST /app/import/{key}/notes": "read",
    "POST /app/import/{key}": "write",
}


@every_app
def test_every_route(stack, person, monkeypatch, name):
    for setting, value in (stack.settings | {"ROOTDESK_DEMO": "false"}).items():
        monkeypatch.setenv(setting, value)
    served = application_for(APPS[name])
    served.state.service.database.engine.dispose()
    routes = {
        f"{method} {each.path}"
        for each in served.routes[1:]
        for method in getattr(each, "methods", ["SOCKET"])
    }
    assert routes - {"HEAD /{place:path}"} == set(ROUTES)

    origin, sheet = stack.origins[name], next(iter(APPS[name].sheets), "none")
    paths = [
        route.split()[1].format(plural=sheet, key="k", name="tools")
        for route in ROUTES
        if "{place" not in route
    ]
    people = {role: person(role, workspace=DEMO_WORKSPACE) for role in ROLES} | {"outsider": person()}
    with browser(origin) as signed_out:
        assert signed_out.get("/activity").headers["location"].startswith(stack.origin)
        assert signed_out.post("/app/leave").status_code == 200
        assert signed_out.post("/app/launch", json={"token": "none"}).status_code == 400
        for path in {*paths[3:], *(f"/app/{request}" for request in REQUESTS)}:
            assert signed_out.post(path, json={}).status_code == 401, path
        for tool in APPS[name].tools:
            assert signed_out.post("/app/call", json={"tool": tool}).status_code == 401
        with pytest.raises(InvalidStatus, match="403"), open_socket(origin, "/app/live"):
            pass
        tokens = {who: {"token": each.ask("launch", provider=name)} for who, each in people.items()}
        cookies = {
            who: signed_out.post("/app/launch", json=token).headers["set-cookie"]
            for who, token in tokens.items()
        }

    for who, cookie in cookies.items():
        with (
            browser(origin, cookie.split(";")[0]) as web,
            open_socket(origin, "/app/live", web.headers["cookie"]),
        ):
            assert web.post("/app/tools", json={}).status_code == 200
            assert web.post("/app/tools", json={}, headers={"Origin": stack.origin}).status_code == 403
            assert (web.post("/app/import/k").status_code == 403) == (who == "viewer")
            assert web.post("/app/import/k/notes").text == ""
            exported = web.post(f"/app/export/{sheet}").text.splitlines()
            assert (len(exported) > 1) == (who != "outsider" and sheet != "none")
            # A link only ever leads to the desktop, so fetching one decides nothing.
            for method, path in product(("GET", "HEAD"), ("/app/save", "/app/reject", "/requests/1", *paths)):
                assert web.request(method, path).headers["location"].startswith(f"{stack.origin}/?open=")
