"""The form that starts a run by hand, from a playbook's inputs or a tool's parameters."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import FiniteFloat, TypeAdapter, ValidationError
from pydantic import Json as JsonText

from root_host.desk.desk import Desk
from root_host.desktop import call_gateway
from root_host.gateway import Caller
from root_host.inspector.steps import spoken
from shared_domain.codes import Code, Refused
from shared_domain.contracts import Contract, entity_in
from shared_domain.schemas import Json
from workflow.plan import owner_of
from workflow.playbooks import Playbook
from workflow.signatures import json_types
from workflow.validation import parameters

_PARSERS: dict[str, tuple[TypeAdapter[Any], str]] = {
    "integer": (TypeAdapter(int), "a whole number"),
    "number": (TypeAdapter(FiniteFloat), "a number"),
    "boolean": (TypeAdapter(bool), "true or false"),
    "array": (TypeAdapter(JsonText[list[Any]]), "a JSON list"),
    "object": (TypeAdapter(JsonText[dict[str, Any]]), "a JSON object"),
}


@dataclass(frozen=True)
class Entry:
    name: str
    label: str
    # A JSON type, a format such as `date`, or a record's type.
    type: str
    required: bool
    default: Any = None
    options: tuple[Any, ...] = ()

    @property
    def owner(self) -> str | None:
        """For a record, the window in which the person has to have it open."""
        return owner_of(self.type) if entity_in(self.type) else None

    def value(self, desk: Desk, text: str) -> Any:
        if self.owner:
            window = desk.window(self.owner)
            if text and window.selection and window.selection.entity == entity_in(self.type):
                return {"$bind": f"selection/{self.owner}"}
            if self.required:
                raise Refused(f"{self.label}: open one in {window.provider.label} first.", Code.INVALID_INPUT)
            return None
        if not text.strip():
            if self.required:
                raise Refused(f"{self.label} is required.", Code.INVALID_INPUT)
            return None
        if self.type not in _PARSERS:
            return text
        parser, wanted = _PARSERS[self.type]
        try:
            return parser.validate_python(text)
        except ValidationError:
            raise Refused(f"{self.label} must be {wanted}.", Code.INVALID_INPUT) from None


def playbook_entries(playbook: Playbook) -> list[Entry]:
    # An emptied field must not quietly fall back to its default.
    return [
        Entry(name, each.label, each.type, each.default != "", each.default)
        for name, each in playbook.inputs.items()
    ]


def tool_entries(contract: Contract) -> list[Entry]:
    known, entries = parameters(contract), []
    for name, schema in known.properties.items():
        type_ = contract.shape.takes.get(name) or str(schema.get("format") or json_types(schema)[0])
        options = tuple(schema["enum"]) if isinstance(schema.get("enum"), list) else ()
        entries.append(Entry(name, spoken(name), type_, name in known.required, None, options))
    return entries


def values_of(desk: Desk, entries: Iterable[Entry], texts: Mapping[str, str | bool]) -> Json:
    def text(name: str) -> str:
        given = texts.get(name, "")
        return given if isinstance(given, str) else "on" * given

    values = {entry.name: entry.value(desk, text(entry.name)) for entry in entries}
    return {name: value for name, value in values.items() if value is not None}


async def start(desk: Desk, agent: str, plan: Json) -> str:
    """Through the gateway, so that a run started by hand meets every check that an agent's does."""
    reply = await call_gateway(desk, Caller(agent), "execute_workflow", plan | {"wait_seconds": 0})
    if not reply["ok"]:
        errors = reply.get("errors") or [reply["error"]]
        raise Refused(" ".join(error["message"] for error in errors[:3]), Code(errors[0]["code"]))
    return str(reply["result"]["workflow_id"])
