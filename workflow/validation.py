"""Checks values against the schemas in a provider's contract."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from jsonschema import Draft202012Validator, FormatChecker
from jsonschema.exceptions import ValidationError as SchemaViolation
from pydantic import ValidationError
from referencing import Registry

from shared_domain.codes import Code, Refused, explain
from shared_domain.contracts import Contract, entity_in
from shared_domain.outcomes import Result
from shared_domain.schemas import Json


def _validator(schema: Json) -> Draft202012Validator:
    # An empty registry keeps a `$ref` from ever being fetched.
    return Draft202012Validator(schema, registry=Registry(), format_checker=FormatChecker(["date", "email"]))


@lru_cache(maxsize=1024)
def _argument_validator(contract: Contract, name: str) -> Draft202012Validator:
    return _validator(contract.input_schema["properties"][name])


@lru_cache(maxsize=1024)
def _output_validator(contract: Contract) -> Draft202012Validator:
    return _validator(contract.shape.output_schema)


def _describe(name: str, violation: SchemaViolation) -> str:
    where = ".".join(map(str, [name, *violation.absolute_path]))
    if violation.validator == "required":
        return f"{where}: {violation.message}"
    return f"{where} does not fit {violation.validator}: {violation.validator_value}"[:300]


def argument_problems(contract: Contract, name: str, value: Any) -> Iterator[str]:
    for violation in _argument_validator(contract, name).iter_errors(value):
        yield _describe(name, violation)


def checked_result(provider: str, contract: Contract, raw: Json | None) -> Result:
    """Parse a result, and hold it to what the frozen contract promised."""

    def refuse(problem: str) -> Refused:
        return Refused(f"{provider}.{contract.name} gave a malformed result. {problem}", Code.INVALID_OUTPUT)

    try:
        result = Result.model_validate(raw)
    except ValidationError as error:
        raise refuse(explain(error)) from None
    shape = contract.shape
    entity = entity_in(shape.gives)
    if shape.kind == "search":
        needed = ["search", "total", "rows"]
    else:
        needed = ["data" if not entity else "record" if entity == shape.gives else "records"]
    if missing := [part for part in needed if getattr(result, part) is None]:
        raise refuse(f"{missing[0]}: missing")
    records = [result.record] if result.record else result.records or []
    for record in records:
        if (record.provider, record.entity) != (provider, entity) or not record.entity.startswith(
            f"{provider}."
        ):
            raise refuse(f"entity: expected its own {entity}")
    described = [("fields", record.fields) for record in records] if entity else [("data", result.data or {})]
    for name, value in described:
        for violation in _output_validator(contract).iter_errors(value):
            raise refuse(_describe(name, violation))
    return result
