"""One typed line per tool: enough for an agent to plan from."""

from typing import Any

from shared_domain.codes import Refused
from shared_domain.contracts import Contract, entity_in
from shared_domain.schemas import Json
from workflow.validation import parameters

_ANY = ["string", "number", "boolean", "object", "array"]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def json_types(schema: Json) -> list[str]:
    """The JSON types that an argument takes. A schema that names none takes them all."""
    options = [option for option in [schema, *_listed(schema.get("anyOf"))] if isinstance(option, dict)]
    named = [name for option in options for name in _listed(option.get("type")) if isinstance(name, str)]
    return [name for name in dict.fromkeys(named) if name != "null"] or _ANY


def _type(schema: Json) -> str:
    if "enum" in schema:
        return "|".join(map(str, _listed(schema["enum"])))
    types = json_types(schema)
    if types == ["array"] and isinstance(schema.get("items"), dict):
        item = _type(schema["items"])
        return f"({item})[]" if "|" in item else f"{item}[]"
    return str(schema.get("format") or ("any" if types is _ANY else "|".join(types)))


def signature(provider: str, contract: Contract) -> str:
    try:
        known = parameters(contract)
    except Refused as refusal:
        return f"{provider}.{contract.name} cannot be used. {refusal}"
    shape = contract.shape
    arguments = ", ".join(
        f"{name}{'' if name in known.required else '?'}: {shape.takes.get(name) or _type(described)}"
        for name, described in known.properties.items()
    )
    # A record's plain fields can be bound too, but only the tool's full schema lists them.
    outputs = [
        f"{name}: {type_}"
        for name, type_ in shape.outputs.items()
        if shape.kind == "read" or (shape.kind == "select" and entity_in(type_))
    ]
    shown = outputs and not shape.gives.endswith("[]")
    gives = f"{shape.gives}{{{', '.join(outputs)}}}" if shown else shape.gives
    return f"{provider}.{contract.name}({arguments}) -> {gives}{' [Save]' if shape.kind == 'write' else ''}"
