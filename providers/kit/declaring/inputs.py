"""The types from which an action's input is declared, and what the kit reads from them."""

import re
from dataclasses import dataclass
from decimal import Decimal
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

from pydantic import AfterValidator, BaseModel, Field, StringConstraints, WithJsonSchema
from pydantic_core import PydanticCustomError, core_schema

from providers.kit.declaring.rows import Row
from shared_domain.codes import Code, Refused
from shared_domain.schemas import Json, schema_of
from shared_domain.snapshots import Ref

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


def _one_line(text: str) -> str:
    if "\n" in text:
        raise PydanticCustomError("one_line", "Keep this to one line")
    return _printable(text)


def _printable(text: str) -> str:
    text = text.replace("\r\n", "\n")
    if _CONTROL.search(text):
        raise PydanticCustomError("printable", "Remove the control characters")
    return text


def _line(most: int, least: int = 0) -> StringConstraints:
    return StringConstraints(strip_whitespace=True, min_length=least or None, max_length=most)


Text = Annotated[str, _line(200, least=1), AfterValidator(_one_line)]
OptionalText = Annotated[str, _line(200), AfterValidator(_one_line)]
LongText = Annotated[str, _line(10_000, least=1), AfterValidator(_printable)]
OptionalLongText = Annotated[str, _line(10_000), AfterValidator(_printable)]
# In major units, such as 10.50.
Amount = Annotated[
    Decimal,
    Field(ge=0, lt=10**12, decimal_places=4),
    WithJsonSchema({"type": ["string", "number"], "format": "decimal"}),
]


class Input(BaseModel, extra="forbid"):
    """The fields of one action: its tool's arguments and its form."""


class _Live:
    def __get_pydantic_core_schema__(self, model: type[Row], _handler: Any) -> core_schema.CoreSchema:
        def load(value: Any, info: core_schema.ValidationInfo) -> Row:
            context: Any = info.context
            entity = context.app.entity_of(model)
            if not isinstance(value, dict) or value.get("entity") != entity.type:
                raise PydanticCustomError("entity", "Expected a {type}", {"type": entity.type})
            try:
                row: Row = context.get(model, value.get("id"))
            except Refused:
                raise Refused(f"{value.get('label')} no longer exists.", Code.SNAPSHOT_STALE) from None
            return row

        return core_schema.with_info_plain_validator_function(load)

    def __get_pydantic_json_schema__(self, *_: Any) -> Json:
        return {}


R = TypeVar("R", bound=Row)
# A live row of this app and workspace. `Ref[Card]` is a snapshot from another app.
Own = Annotated[R, _Live()]


@dataclass(frozen=True)
class Slot:
    """One field of an input."""

    name: str
    label: str
    required: bool
    default: Any
    schema: Json
    own: type[Row] | None = None
    foreign: str | None = None
    many: bool = False

    @property
    def is_record(self) -> bool:
        return bool(self.own or self.foreign)

    @property
    def widget(self) -> str:
        if self.is_record:
            return "record"
        if "enum" in self.schema:
            return "select"
        if self.schema.get("format") in ("date", "decimal", "email", "hidden"):
            return str(self.schema["format"])
        if self.schema.get("type") in ("boolean", "integer"):
            return str(self.schema["type"])
        return "textarea" if self.schema.get("maxLength", 0) > 500 else "text"


def _core(annotation: Any) -> tuple[Any, bool]:
    """The type inside any `Annotated`, `| None` and `list`, and whether there was a list."""
    origin, inside = get_origin(annotation), [each for each in get_args(annotation) if each is not NoneType]
    if origin not in (Annotated, Union, UnionType, list):
        return annotation, False
    core, many = _core(inside[0])
    return core, many or origin is list


def slots_of(model: type[Input]) -> dict[str, Slot]:
    properties, slots = schema_of(model).get("properties", {}), {}
    for name, field in model.model_fields.items():
        core, many = _core(field.annotation)
        is_class = isinstance(core, type)
        slots[name] = Slot(
            name,
            label=field.title or name.replace("_", " ").capitalize(),
            required=field.is_required(),
            default=None if field.is_required() else field.get_default(call_default_factory=True),
            schema=properties[name],
            own=core if is_class and issubclass(core, Row) else None,
            foreign=entity_of_ref(core),
            many=many,
        )
    return slots


def entity_of_ref(annotation: Any) -> str | None:
    """The entity type of a `Ref[Card]`, also an optional one."""
    core = _core(annotation)[0]
    if isinstance(core, type) and issubclass(core, Ref):
        return str(core.__pydantic_generic_metadata__["args"][0].entity)
    return None
