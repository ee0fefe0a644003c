"""Declared actions, and the contracts that follow from them."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from providers.kit.declaring.changes import Change
from providers.kit.declaring.context import Context
from providers.kit.declaring.entities import Entity
from providers.kit.declaring.inputs import Input, Slot, entity_of_ref, slots_of
from providers.kit.declaring.rows import is_money
from shared_domain.codes import Code, Refused
from shared_domain.contracts import Contract, Kind, Shape, list_type, search_type
from shared_domain.money import to_major
from shared_domain.roles import Permission, require
from shared_domain.schemas import Json, schema_of

if TYPE_CHECKING:
    from providers.kit.declaring.provider import Provider
    from providers.kit.declaring.reversal import Done


class InvalidFields(Refused):
    def __init__(self, fields: dict[str, str]) -> None:
        super().__init__("; ".join(f"{name}: {text}" for name, text in fields.items()), Code.INVALID_INPUT)
        self.fields = fields


def _wording(problem: ErrorDetails) -> str:
    if problem["type"] == "missing" or (
        problem["type"] == "string_too_short" and not problem["input"].strip()
    ):
        return "This is required"
    return (
        problem["msg"]
        .removeprefix("Value error, ")
        .replace("String should", "This should")
        .replace("Input should", "This should")
    )


def _problems(error: ValidationError) -> dict[str, str]:
    return {str(next(iter(problem["loc"]), "form")): _wording(problem) for problem in error.errors()}


def _outputs(model: type[BaseModel], schema: Json) -> dict[str, str]:
    """The fields that a later step may bind."""
    outputs = {}
    for name, field in model.model_fields.items():
        described = schema["properties"][name]
        plain = next(iter(described.get("anyOf", [described]))).get("type")
        if type_ := entity_of_ref(field.annotation) or (plain not in ("object", "array") and plain):
            outputs[name] = type_
    return outputs


@dataclass(eq=False)
class Tool:
    app: "Provider"
    kind: Kind
    name: str
    description: str
    input: type[Input]
    entity: Entity[Any] | None = None
    many: bool = False
    function: Callable[..., Any] | None = None
    output: type[BaseModel] | None = None
    label: str = ""
    # For writes:
    edits: str | None = None
    approval: bool = False
    offered: bool = True
    needs: Permission = "read"
    undo: bool = False
    reverse: "Callable[[Done, Context], Change] | None" = None
    # Starting values, given the edited row if there is one.
    starting: Callable[[Context, Any], Json] | None = None

    @property
    def undoable(self) -> bool:
        """What needed an approver is taken back only as its provider says, never by deleting it."""
        return self.undo and (self.needs != "approve" or self.reverse is not None)

    @property
    def opens_with(self) -> Permission:
        """Whoever may write may ask for what an approver must grant."""
        return "write" if self.needs == "approve" else self.needs

    @property
    def title(self) -> str:
        return self.label or self.name.replace("_", " ").capitalize()

    @cached_property
    def slots(self) -> dict[str, Slot]:
        return slots_of(self.input)

    def type_of(self, slot: Slot) -> str:
        entity = self.app.entity_of(slot.own).type if slot.own else slot.foreign or ""
        return list_type(entity) if slot.many else entity

    def _shape(self) -> Shape:
        takes = {name: self.type_of(slot) for name, slot in self.slots.items() if slot.is_record}
        entity = self.entity
        if entity and self.kind == "search":
            return Shape(kind="search", takes=takes, gives=search_type(entity.type))
        if entity and self.kind == "select":
            takes = {"from": search_type(entity.type)}
        gives = "object" if not entity else list_type(entity.type) if self.many else entity.type
        model = entity.shares if entity else self.output
        schema = schema_of(model, "serialization") if model else {}
        outputs = _outputs(model, schema) if model and not self.many else {}
        for name in [
            name
            for name in schema.get("properties", {})
            if model and entity_of_ref(model.model_fields[name].annotation)
        ]:
            # Its owner describes a nested record, and prepare reads it again before any use.
            schema["properties"][name] = {"type": ["object", "null"]}
        return Shape(kind=self.kind, takes=takes, gives=gives, outputs=outputs, output_schema=schema)

    @cached_property
    def contract(self) -> Contract:
        shape = self._shape()
        properties = {
            name: {"description": f"A $bind to a {shape.takes[name]}"} if name in shape.takes else slot.schema
            for name, slot in self.slots.items()
        }
        if self.edits or self.starting:
            # What an edit leaves out keeps its value, whatever the default for a new record is.
            properties = {
                name: {key: each[key] for key in each if key != "default"}
                for name, each in properties.items()
            }
        required = [name for name, slot in self.slots.items() if slot.required]
        if self.edits or self.starting:
            required = [self.edits] if self.edits else []
        schema = {
            "type": "object",
            "properties": properties,
            "required": required,
            "additionalProperties": False,
        }
        schema["x-root"] = shape.model_dump(exclude_defaults=True)
        return Contract(name=self.name, title=self.title, description=self.description, input_schema=schema)

    def defaults(self, context: Context, values: Json) -> Json:
        """What the edited record holds now, for the fields that `values` leaves out."""
        if not self.edits:
            return self.starting(context, None) if self.starting else {}
        if not values.get(self.edits):
            return {}
        row: Any = context.get(cast(Any, self.slots[self.edits].own), values[self.edits]["id"])
        if self.starting:
            return self.starting(context, row)
        held = {name: getattr(row, name, None) for name, slot in self.slots.items() if not slot.own}
        return {
            name: to_major(value, row.currency) if is_money(row, name) else value
            for name, value in held.items()
            if value is not None
        }

    def parse(self, context: Context, values: Json) -> Input:
        # One query for each list. The session holds its rows weakly, hence the variable.
        _loaded = [
            context.by_id(slot.own, [each.get("id") for each in values[name]])
            for name, slot in self.slots.items()
            if slot.own and slot.many and values.get(name)
        ]
        try:
            form = self.input.model_validate(values, context=context)
        except ValidationError as error:
            raise InvalidFields(_problems(error)) from None
        # No more than a database's integer column holds.
        if huge := [name for name, value in form if isinstance(value, int) and abs(value) >= 2**31]:
            raise InvalidFields(dict.fromkeys(huge, "This number is too large"))
        return form

    @cached_property
    def _wants_context(self) -> bool:
        return len(inspect.signature(cast(Any, self.function)).parameters) > 1

    def run(self, context: Context, form: Input) -> Any:
        function, session = cast(Any, self.function), context.session
        session.flush()
        answer = function(form, context) if self._wants_context else function(form)
        if session.new or session.deleted or any(session.is_modified(row) for row in session.dirty):
            raise RuntimeError(f"{self.name} changed a row itself. A write must return a Change.")
        return answer

    def change(self, context: Context, form: Input) -> Change:
        require(context.person.role, self.opens_with)
        change: Change = self.run(context, form)
        if not change.effects and not change.erases:
            reasons = "; ".join(f"{label}: {reason}" for label, reason in change.refused[:5])
            raise Refused(f"There is nothing to save. {reasons}".strip())
        return change
