"""One typed line per tool: enough for an agent to plan from."""

from shared_domain.contracts import Contract, entity_in
from shared_domain.schemas import Json


def _type(schema: Json) -> str:
    if "enum" in schema:
        return "|".join(map(str, schema["enum"]))
    return str(schema.get("format") or schema.get("type", "any"))


def signature(provider: str, contract: Contract) -> str:
    shape, schema = contract.shape, contract.input_schema
    required = schema.get("required", [])
    arguments = ", ".join(
        f"{name}{'' if name in required else '?'}: {shape.takes.get(name) or _type(described)}"
        for name, described in schema.get("properties", {}).items()
    )
    # A record's plain fields can be bound too, but only the tool's full schema lists them.
    outputs = [
        f"{name}: {type_}"
        for name, type_ in shape.outputs.items()
        if shape.kind == "read" or (shape.kind == "select" and entity_in(type_))
    ]
    gives = f"{shape.gives}{{{', '.join(outputs)}}}" if outputs else shape.gives
    return f"{provider}.{contract.name}({arguments}) -> {gives}{' [Save]' if shape.kind == 'write' else ''}"
