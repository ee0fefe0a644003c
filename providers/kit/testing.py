"""Drives a provider's tools and forms as Root and a person would, with no browser.

It plays Root's part with real seals, against a real database.
"""

import json
import re
import secrets
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from html import unescape
from pathlib import Path
from typing import Any, TypeVar

import pytest
from markupsafe import Markup

from providers.kit.approvals import rereading
from providers.kit.declaring.provider import Provider
from providers.kit.declaring.rows import Row
from providers.kit.serving.requests import handle
from providers.kit.serving.service import Service
from shared_domain.claims import Approval, Challenge, Launch, Parcel, Ticket
from shared_domain.codes import Code, Refused
from shared_domain.contracts import SETTLE, TICKET
from shared_domain.hosting.database import Database
from shared_domain.manifest import DEMO_WORKSPACE
from shared_domain.outcomes import Outcome, Result
from shared_domain.schemas import Json
from shared_domain.snapshots import Card, Ref, Snapshot

__all__ = ["Served", "Window", "database_url", "serve", "snapshot"]

R = TypeVar("R", bound=Row)


class Served:
    """A provider that has started on a database."""

    def __init__(self, app: Provider, url: str, demo: bool = False, rows: int = 0) -> None:
        self.service = Service(app, Database(url), [secrets.token_hex(32)])
        self.service.start(demo, rows)

    def window(self, name: str = "Sam", role: str = "admin", **launch: str) -> "Window":
        """One person's window. `launch` may set `workspace`, `locale`, `time_zone` and `currency`."""
        usual = {"workspace": DEMO_WORKSPACE, "locale": "en-US", "time_zone": "UTC", "currency": "USD"}
        person = Launch(operator=name.lower(), name=name, role=role, nonce="", sign_in="", **usual | launch)
        return Window(self.service, person)

    def close(self) -> None:
        self.service.database.engine.dispose()


def snapshot(card: Card, label: str, id_: str = "1", version: int = 1) -> Snapshot:
    """Another app's record, as Root would pass it on."""
    return Snapshot(
        provider=card.entity.partition(".")[0],
        entity=card.entity,
        id=id_,
        version=version,
        label=label,
        fields=card.model_dump(mode="json"),
        taken_at=datetime.now(UTC),
    )


def _json(value: Any) -> Any:
    return value.model_dump(mode="json") if isinstance(value, Ref) else str(value)


class Window:
    def __init__(self, service: Service, person: Launch) -> None:
        self.service, self.person = service, person
        self.place, self.html, self.banner = "/", "", ""
        # The operation on screen, the agent's last step, and the last form that Save was pressed on.
        self.key = self.step = self.saved = ""
        self.challenge: Challenge | None = None
        # Other apps' windows by id, for a Save that reads their records again. With none, nothing changed.
        self.owners: dict[str, Window] = {}

    @property
    def text(self) -> str:
        """What the window shows, without markup."""
        return Markup(self.html.replace(">", "> ")).striptags()

    def request(self, name: str, **body: Any) -> Json:
        """Send one of the page's requests, and show what comes back."""
        reply = handle(self.service, self.person, name, json.dumps(body, default=_json).encode())
        if view := reply.get("view"):
            self.place, self.html, self.key = view["place"], view["html"], view["key"] or ""
        self.banner = (view or reply).get("banner", self.banner)
        return reply

    def ticket(self, tool: str, arguments: Json, key: str, **claims: Any) -> str:
        """A ticket as Root would seal it. `claims` replaces any of its parts."""
        declared = self.service.app.tools.get(tool)
        usual = dict(self.person) | {
            "agent": "Agent",
            "key": key,
            "tool": tool,
            "fingerprint": declared.contract.fingerprint if declared else "",
            "arguments": json.loads(json.dumps(arguments, default=_json)),
            "patience": 300,
        }
        return self.service.sealer.seal("ticket", Ticket(**usual | claims))

    def send(self, tool: str, ticket: str) -> Outcome:
        reply = self.request("call", tool=tool, arguments={TICKET: ticket}, key=self.key)
        return self.service.sealer.unseal("outcome", reply["outcome"], Outcome)

    def call(self, tool: str, /, **arguments: Any) -> Outcome:
        """Call a tool as a new step of an agent's plan."""
        self.step = f"run{secrets.token_hex(6)}-0"
        return self.send(tool, self.ticket(tool, arguments, self.step))

    def settle(self, key: str | None = None, withdraw: bool = False, keep: bool = False) -> Outcome:
        """Ask how a step stands, by default the last one."""
        key = key or self.step
        return self.send(SETTLE, self.ticket(SETTLE, {"key": key, "withdraw": withdraw, "keep": keep}, key))

    def run(self, tool: str, /, **arguments: Any) -> Result:
        """Call a tool, save its form if it shows one, and give the result. A failure raises `Refused`."""
        outcome = self.call(tool, **arguments)
        if outcome.state == "waiting" and self.service.app.tools[tool].kind == "write":
            self.save()
            outcome = self.settle()
        if outcome.error:
            raise Refused(outcome.error.message, outcome.error.code)
        if outcome.state != "done":
            waits = f"It still waits: {outcome.question}. The window shows: {self.text}"
            raise Refused(waits, Code.APPROVAL_NOT_RECORDED)
        return Result.model_validate(outcome.result)

    def find(self, plural: str, query: str = "", **filters: Any) -> Ref[Json]:
        """The snapshot of a search's only match."""
        search = self.run(f"search_{plural}", query=query, **filters).search
        record = self.run(f"select_{self.service.app.entities[plural].name}", **{"from": search}).record
        assert record
        return record

    def go(self, place: str) -> str:
        self.request("view", place=place)
        return self.text

    def _delivery(self, records: Any) -> str:
        claims = Parcel(**dict(self.person), records=records if isinstance(records, list) else [records])
        return self.service.sealer.seal("delivery", claims)

    def begin(self, tool: str, /, **values: Any) -> str:
        """Open a form by hand, on snapshots (one or a list) and starting texts."""
        texts = {name: value for name, value in values.items() if isinstance(value, str)}
        parcels = {name: self._delivery(value) for name, value in values.items() if name not in texts}
        self.request("begin", tool=tool, records=texts, parcels=parcels, place=self.place)
        return self.text

    def put(self, field: str, records: Any) -> str:
        """Fill a field with *Pick from…*."""
        self.request("put", key=self.key, field=field, parcel=self._delivery(records))
        return self.text

    def enter(self, **texts: str) -> str:
        """Type into the form on screen."""
        self.request("enter", key=self.key, texts=texts)
        return self.go(self.place)

    def approval(self) -> str:
        """What Root gives for the password, in answer to the last challenge."""
        assert self.challenge
        claims = Approval(**dict(self.challenge), role=self.person.role, assurance="password")
        return self.service.sealer.seal("approval", claims)

    def _reread(self, copies: list[Json]) -> list[Any]:
        if not (owner := self.owners.get(copies[0]["provider"])):
            return copies
        ids = [each["id"] for each in copies]
        sealed = owner.request("parcel", entity=copies[0]["entity"], ids=ids, partial=True)["parcel"]
        return owner.service.sealer.unseal("parcel", sealed, Parcel).records

    def _save(self, **body: Any) -> Json:
        if "reread" not in (reply := self.request("save", **body)):
            return reply
        with self.service.context(self.person) as context:
            due = rereading.due(context, self.key, approved=True)
        return self.request("save", **body, reread=[self._delivery(self._reread(each)) for each in due])

    def save(self, approve: bool = True, **texts: str) -> str:
        """Press Save, and with `approve` give the password if it is asked for."""
        basis = re.search(r'data-basis="([^"]*)"', self.html)
        self.saved = self.key
        body = {"key": self.key, "texts": texts, "basis": basis[1] if basis else ""}
        sealed = self._save(**body).get("challenge")
        self.challenge = self.service.sealer.unseal("challenge", sealed, Challenge) if sealed else None
        if self.challenge and approve:
            self._save(**body, approval=self.approval())
        return self.text

    def reject(self) -> str:
        self.request("reject", key=self.key)
        return self.text

    def pick(self, *labels: str) -> str:
        """Pick these rows of the list on screen; with none, *None of these*."""
        buttons = re.findall(r'(?:data-pick|value)="(-?\d+)" aria-label="Pick ([^"]*)"', self.html)
        ids = {unescape(label): id_ for id_, label in buttons}
        self.request("pick", key=self.key, ids=[ids[label] for label in labels])
        return self.text

    def undo(self, key: str | None = None, approve: bool = True) -> str:
        """Undo a saved write, by default the last one."""
        self.begin("undo", entry=key or self.saved)
        return self.save(approve)

    def rows(self, model: type[R]) -> list[R]:
        """What the workspace holds now, oldest first."""
        with self.service.context(self.person) as context:
            return context.all(model)


@pytest.fixture
def database_url(tmp_path: Path) -> str:
    """An empty SQLite file. Define your own to test on PostgreSQL."""
    return f"sqlite:///{tmp_path / 'provider.db'}"


@pytest.fixture
def serve(database_url: str) -> Iterator[Callable[..., Served]]:
    """`serve(app, demo=False)` starts a provider for the length of a test."""
    started: list[Served] = []

    def start(app: Provider, demo: bool = False) -> Served:
        started.append(Served(app, database_url, demo))
        return started[-1]

    yield start
    for each in started:
        each.close()
