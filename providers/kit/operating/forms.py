"""A write's form: its values as they stand, and the change that they would make."""

from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Any

from pydantic_core import to_jsonable_python

from providers.kit.declaring.changes import Change
from providers.kit.declaring.context import Context
from providers.kit.declaring.inputs import Input, Slot
from providers.kit.declaring.tools import InvalidFields, Tool
from providers.kit.operating.operations import Operation
from providers.kit.operating.previews import Preview, preview_of
from shared_domain.codes import Code, Refused
from shared_domain.contracts import own_digest
from shared_domain.outcomes import Edit
from shared_domain.roles import allows
from shared_domain.schemas import Json


@dataclass(frozen=True)
class Proposal:
    input: Input
    change: Change
    preview: Preview
    values: str

    @property
    def basis(self) -> str:
        """Names what the person was shown: these values, making this change."""
        return f"{self.values}.{self.preview.digest}"


def _listed(value: Any) -> list[Json]:
    return value if isinstance(value, list) else [value] if value else []


class Form:
    def __init__(self, context: Context, operation: Operation) -> None:
        tool = context.app.tools.get(operation.tool)
        if tool is None or tool.kind != "write":
            raise Refused("This form is no longer offered.", Code.TOOL_DRIFT)
        self.context, self.operation = context, operation
        self.tool: Tool = tool

    @property
    def is_referred(self) -> bool:
        """Whether Save only asks a colleague."""
        return self.tool.needs == "approve" and not allows(self.context.person.role, "approve")

    def needs_approval(self, proposal: Proposal | None) -> bool:
        """Whether Save takes a password or passkey."""
        if self.is_referred:
            return False
        if self.tool.approval or self.tool.needs == "approve":
            return True
        if not proposal:
            return False
        change, entities = proposal.change, self.context.app.entities_by_model
        gone: list[Any] = [effect.row for effect in change.effects if effect.action == "delete"]
        whole = any((entity := entities.get(type(row))) and entity.listed and not row.home for row in gone)
        return change.approval or bool(change.erases) or whole

    def _start(self, slot: Slot) -> Any:
        operation = self.operation
        return operation.proposed.get(slot.name, operation.held.get(slot.name, slot.default))

    def _start_text(self, slot: Slot) -> str:
        value = self._start(slot)
        if value is None:
            return "false" if slot.widget == "boolean" else ""
        if slot.widget == "decimal":
            with suppress(InvalidOperation):
                return self.context.formats.typed(Decimal(str(value)))
        return str(value).lower() if isinstance(value, bool) else str(value).replace("\r\n", "\n")

    def text(self, slot: Slot) -> str:
        return str(self.operation.entered.get(slot.name, self._start_text(slot)))

    def _record_value(self, slot: Slot) -> Any:
        return self.operation.entered.get(slot.name, self._start(slot))

    def records(self, slot: Slot) -> list[Json]:
        return _listed(self._record_value(slot))

    def is_filled(self, slot: Slot) -> bool:
        """Whether the value is the agent's."""
        operation = self.operation
        return (
            bool(operation.agent) and slot.name in operation.proposed and slot.name not in operation.entered
        )

    def is_fixed(self, slot: Slot) -> bool:
        """The record that a form was opened on cannot be swapped for another."""
        return bool(slot.own) and slot.name in self.operation.proposed and not slot.many

    def enter(self, texts: dict[str, str]) -> None:
        """Keep what differs from the starting values."""
        entered = dict(self.operation.entered)
        for name, slot in self.tool.slots.items():
            if name in texts and slot.widget not in ("record", "hidden"):
                entered.pop(name, None)
                if texts[name] != self._start_text(slot):
                    entered[name] = texts[name]
        self._keep(entered)

    def put(self, name: str, records: list[Json]) -> None:
        slot = self.tool.slots.get(name)
        if not slot or not slot.is_record or self.is_fixed(slot):
            raise Refused("That field does not take a record.", Code.INVALID_INPUT)
        wanted = self.tool.type_of(slot).removesuffix("[]")
        if any(record["entity"] != wanted for record in records) or (len(records) > 1 and not slot.many):
            raise Refused(f"{slot.label} takes one {wanted}.", Code.INVALID_BIND)
        self._keep(
            self.operation.entered | {name: records if slot.many and records else next(iter(records), None)}
        )
        self.hold()

    def _keep(self, entered: Json) -> None:
        if entered != self.operation.entered:
            self.operation.entered, self.operation.touched = entered, True

    def hold(self) -> None:
        """Note what the edited record holds, so that a colleague's later change is not taken for an edit."""
        edits = self.tool.edits
        values = {edits: self._record_value(self.tool.slots[edits])} if edits else {}
        self.operation.held = to_jsonable_python(self.tool.defaults(self.context, values))

    def values(self) -> Json:
        values, problems = {}, {}
        for name, slot in self.tool.slots.items():
            value = self.operation.entered.get(name, self._start(slot))
            typed = name in self.operation.entered and self.operation.is_open
            if typed and value and slot.widget == "decimal":
                try:
                    value = str(self.context.formats.parse(value))
                except ValueError:
                    problems[name] = (
                        f"Write an amount such as {self.context.formats.typed(Decimal('1234.50'))}"
                    )
            if value not in (None, ""):
                values[name] = value
        if problems:
            raise InvalidFields(problems)
        return values

    def propose(self) -> Proposal:
        values, self.context.proposing = self.values(), self.operation
        parsed = self.tool.parse(self.context, values)
        change = self.tool.change(self.context, parsed)
        preview = preview_of(self.context, change, self.tool.slots)
        # Another app's record is read again at Save. What counts of its fields shows in the preview.
        slots = [slot for slot in self.tool.slots.values() if slot.foreign]
        values |= {slot.name: [each["id"] for each in self.records(slot)] for slot in slots}
        return Proposal(parsed, change, preview, own_digest(values))

    def changed_since(self) -> list[str]:
        """The labels of this app's records that are no longer as the form first saw them."""
        changed = []
        for slot in self.tool.slots.values():
            if slot.own and (records := self.records(slot)):
                rows = self.context.by_id(slot.own, [record["id"] for record in records])
                versions = {str(row.id): row.version for row in rows}
                changed += [each["label"] for each in records if versions.get(each["id"]) != each["version"]]
        return changed

    def catch_up(self) -> None:
        """Start again from the records as they are now, keeping what the person typed."""
        for part in ("proposed", "entered"):
            values = dict(getattr(self.operation, part))
            for name, slot in self.tool.slots.items():
                if slot.own and values.get(name):
                    entity = self.context.app.entity_of(slot.own)
                    rows = self.context.by_id(slot.own, [each["id"] for each in _listed(values.pop(name))])
                    if fresh := [entity.snapshot(self.context, row).model_dump(mode="json") for row in rows]:
                        values[name] = fresh if slot.many else fresh[0]
            setattr(self.operation, part, values)
        with suppress(Refused):
            self.hold()

    def edits(self) -> dict[str, Edit]:
        """How the person changed what the agent proposed."""

        def brief(slot: Slot, value: Any) -> Any:
            if not slot.is_record:
                return value
            labels = [record["label"] for record in _listed(value)]
            return labels if slot.many else next(iter(labels), None)

        if not self.operation.agent:
            return {}
        saved = self.values()
        return {
            name: Edit(proposed=brief(slot, self._start(slot)), saved=brief(slot, saved.get(name)))
            for name, slot in self.tool.slots.items()
            if name in self.operation.entered
        }
