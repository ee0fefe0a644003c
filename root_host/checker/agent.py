"""Plays the agent: ticketed calls, with arguments made up from each tool's schema."""

import re
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any

from playwright.sync_api import TimeoutError as NotInTime
from pydantic import BaseModel, ValidationError

from root_host.checker.findings import Broken, Untried
from root_host.checker.stand_in import StandIn
from shared_domain.claims import TICKET_SECONDS, Ticket
from shared_domain.codes import Refused
from shared_domain.contracts import SETTLE, TICKET, Contract, Kind, entity_in, search_type
from shared_domain.outcomes import Outcome
from shared_domain.schemas import Json
from shared_domain.seals import BadSeal
from shared_domain.snapshots import Snapshot
from workflow.plan import owner_of
from workflow.validation import parameters

_TEXT = "Made up by rootdesk check"
_BY_FORMAT = {
    "email": "check@example.com",
    "date": str(datetime.now(UTC).date() + timedelta(days=30)),
    "decimal": "1",
}


class Reply(BaseModel):
    outcome: str | None = None
    error: Json = {}


@dataclass(frozen=True)
class Step:
    tool: Contract
    arguments: Json
    key: str

    def anew(self, **arguments: Any) -> "Step":
        return Step(self.tool, self.arguments | arguments, f"check{secrets.token_hex(8)}-0")


def _made_up(schema: Json) -> Any:
    if choices := schema.get("enum"):
        return choices[0]
    number = schema.get("minimum", schema.get("exclusiveMinimum", 0) + 1)
    text = _TEXT[: schema.get("maxLength")]
    by_type = {"string": text, "integer": number, "number": number, "boolean": False}
    return _BY_FORMAT.get(str(schema.get("format")), by_type.get(str(schema.get("type"))))


def _foreign(entity: str) -> Json:
    """A contract does not say which fields of another app's record are read, so it has the usual ones."""
    return Snapshot(
        provider=owner_of(entity),
        entity=entity,
        id="0",
        version=1,
        label=_TEXT,
        fields={"name": _TEXT, "title": _TEXT, "email": _BY_FORMAT["email"]},
        taken_at=datetime.now(UTC),
    ).model_dump(mode="json")


class Agent:
    def __init__(self, root: StandIn) -> None:
        self.root = root
        # A write that was seen to wait for Save. No other is sent twice, or with bad arguments.
        self.gated: Step | None = None
        self.own: dict[str, Json | None] = {}

    @cached_property
    def tools(self) -> list[Contract]:
        """Those that a plan could use."""
        usable = []
        for tool in self.root.discover():
            with suppress(Refused):
                parameters(tool)
                usable.append(tool)
        return usable

    def _record(self, type_: str) -> Any:
        if not (entity := entity_in(type_)):
            return None
        is_own = owner_of(entity) == self.root.provider.id
        record = self.own.get(entity) if is_own else _foreign(entity)
        return record if entity == type_ or not record else [record]

    def _picked(self, select: Step) -> Json | None:
        """The lone match, or else the first."""
        with self.calling(select) as outcome:
            if outcome.state == "waiting":
                with suppress(NotInTime):
                    self.root.frame.get_by_role("button", name=re.compile("^Pick ")).first.click()
                    deadline = time.monotonic() + self.root.target.patience
                    while outcome.state == "waiting" and time.monotonic() < deadline:
                        outcome = self.settle(select)
        return (outcome.result or {}).get("record")

    def gather(self) -> None:
        """Take one record of each of the app's own types that a write needs, as a pass would."""
        writes = [each for each in self.tools if each.shape.kind == "write"]
        needed = {entity_in(type_) for each in writes for type_ in each.shape.takes.values()}
        searches = {step.tool.shape.gives: step for step in self.steps("search")}
        for tool in self.tools:
            entity = tool.shape.gives
            if tool.shape.kind == "select" and entity in needed and search_type(entity) in searches:
                found = self.call(searches[search_type(entity)]).result or {}
                if found.get("total"):
                    self.own[entity] = self._picked(Step(tool, {"from": found.get("search")}, "").anew())

    def steps(self, kind: Kind) -> Iterator[Step]:
        """One for each tool of that kind for which there are arguments."""
        for tool in (each for each in self.tools if each.shape.kind == kind):
            asked = parameters(tool)
            arguments = {name: _made_up(asked.properties.get(name, {})) for name in asked.required}
            arguments |= {
                name: self._record(type_) for name, type_ in tool.shape.takes.items() if name in arguments
            }
            arguments |= self.root.target.samples.get(tool.name, {})
            if None not in arguments.values():
                yield Step(tool, arguments, "").anew()

    def harmless(self) -> Step:
        if step := next(self.steps("search"), None) or next(self.steps("read"), None) or self.gated:
            return step.anew()
        raise Untried("It has no tool for which arguments can be made up.", "Give some with --samples.")

    def ticket(self, step: Step, seconds: float = TICKET_SECONDS, **claims: Any) -> str:
        usual = dict(self.root.person) | {
            "agent": "rootdesk check",
            "key": step.key,
            "tool": step.tool.name,
            "fingerprint": step.tool.fingerprint,
            "arguments": step.arguments,
            "patience": 60,
        }
        return self.root.provider.sealer.seal("ticket", Ticket(**usual | claims), seconds)

    def send(self, name: str, input_: Json) -> Reply:
        text = self.root.ask("call", name, native=self.root.is_native, name=name, input=input_)
        try:
            return Reply.model_validate_json(text or "")
        except ValidationError:
            return Reply()

    def unsealed(self, token: str | None) -> Outcome | None:
        try:
            return self.root.provider.sealer.unseal("outcome", token or "", Outcome)
        except BadSeal:
            return None

    def is_carried_out(self, token: str | None) -> bool:
        outcome = self.unsealed(token)
        return outcome is not None and outcome.state != "failed"

    def _outcome(self, name: str, step: Step, ticket: str) -> Outcome:
        reply = self.send(name, {TICKET: ticket})
        outcome = self.unsealed(reply.outcome)
        if outcome is None or outcome.key != step.key:
            said = f": {reply.error['message']!s:.200}" if "message" in reply.error else ""
            fix = 'Answer every good ticket with {"outcome": a seal that holds its key}, a refusal included.'
            raise Broken(f"{name} gave no sealed outcome for its step{said.rstrip('.')}.", fix)
        return outcome

    def call(self, step: Step, **claims: Any) -> Outcome:
        return self._outcome(step.tool.name, step, self.ticket(step, **claims))

    def settle(self, step: Step, withdraw: bool = False) -> Outcome:
        arguments = {"key": step.key, "withdraw": withdraw, "keep": False}
        return self._outcome(SETTLE, step, self.ticket(step, tool=SETTLE, arguments=arguments))

    @contextmanager
    def calling(self, step: Step) -> Iterator[Outcome]:
        """Leaves nothing waiting."""
        outcome = self.call(step)
        try:
            yield outcome
        finally:
            if outcome.state == "waiting":
                self.settle(step, withdraw=True)
