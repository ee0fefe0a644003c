"""Checks a provider's contract, and values against the schemas in it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from jsonschema import Draft202012Validator, FormatChecker
from jsonschema.exceptions import SchemaError
from jsonschema.exceptions import ValidationError as SchemaViolation
from jsonschema.protocols import Validator
from pydantic import BaseModel, ValidationError
from referencing import Registry

from shared_domain.codes import Code, Refused, explain
from shared_domain.contracts import TICKET, Contract, entity_in
from shared_domain.outcomes import MAX_RESULT_BYTES, Result
from shared_domain.schemas import Json
from shared_domain.snapshots import Snapshot
from workflow.plan import owner_of, size_of

_FORMATS = FormatChecker(["date", "email"])


@_FORMATS.checks("decimal")
def _is_decimal(value: object) -> bool:
    return not isinstance(value, str) or bool(re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", value))


class Parameters(BaseModel, strict=True):
    """The arguments that a plan may give a tool."""

    properties: dict[str, Json] = {}
    required: list[str] = []


def _broken(contract: Contract, problem: str) -> Refused:
    return Refused(f"The contract of {contract.name} is broken: {problem[:200]}", Code.INVALID_OUTPUT)


def parameters(contract: Contract) -> Parameters:
    """Once this has passed, the contract's shape and fingerprint are safe to read too."""
    try:
        _ = contract.shape, contract.fingerprint
        found = Parameters.model_validate(contract.input_schema)
    except ValidationError as error:
        raise _broken(contract, explain(error)) from None
    except (ValueError, RecursionError):
        raise _broken(contract, "it has no canonical JSON form") from None
    found.properties.pop(TICKET, None)
    found.required = [name for name in found.required if name != TICKET]
    return found


def _validator(schema: Json) -> Validator:
    # An empty registry keeps a `$ref` from ever being fetched.
    return Draft202012Validator(schema, registry=Registry(), format_checker=_FORMATS)


@lru_cache(maxsize=1024)
def _validators(contract: Contract) -> tuple[Validator, Validator]:
    schemas = contract.input_schema, contract.shape.output_schema
    try:
        for schema in schemas:
            Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        raise _broken(contract, f"{error.json_path}: {error.message}") from None
    except (RecursionError, OverflowError):
        raise _broken(contract, "its schema is too large to read") from None
    return _validator(schemas[0]), _validator(schemas[1])


def check_contract(contract: Contract) -> None:
    parameters(contract)
    _validators(contract)


def _describe(name: str, violation: SchemaViolation) -> str:
    where = ".".join(map(str, [name, *violation.absolute_path]))[:100]
    if violation.validator == "required":
        return f"{where}: {violation.message}"[:300]
    return f"{where} does not fit {violation.validator}: {violation.validator_value}"[:300]


def violations(schema: Json, name: str, value: Any) -> Iterator[str]:
    """Check against a schema of Root's own."""
    return (_describe(name, violation) for violation in _validator(schema).iter_errors(value))


def _first_problem(contract: Contract, validator: Validator, name: str, value: Any) -> str | None:
    try:
        violation = next(validator.iter_errors(value), None)
    except Exception:
        # A dangling or circular `$ref` shows only in use, and jsonschema has no one error for these.
        raise _broken(contract, f"the schema of {name} cannot be applied") from None
    return _describe(name, violation) if violation else None


def argument_problems(contract: Contract, name: str, value: Any) -> Iterator[str]:
    whole, _ = _validators(contract)
    validator = whole.evolve(schema=contract.input_schema["properties"][name])
    if problem := _first_problem(contract, validator, name, value):
        yield problem


def checked_result(provider: str, contract: Contract, raw: Json | None) -> Result:
    """Parse a result, and hold it to what the frozen contract promised."""

    def refuse(problem: str) -> Refused:
        return Refused(f"{provider}.{contract.name} gave a malformed result. {problem}", Code.INVALID_OUTPUT)

    try:
        if size_of(raw) > MAX_RESULT_BYTES:
            raise refuse(f"It is larger than {MAX_RESULT_BYTES:,} bytes.")
        result = Result.model_validate(raw)
    except ValidationError as error:
        raise refuse(explain(error)) from None
    except ValueError:
        raise refuse("It is not valid JSON.") from None
    shape = contract.shape
    entity = entity_in(shape.gives)
    part = "data" if not entity else "record" if entity == shape.gives else "records"
    needed = ["search", "total", "rows"] if shape.kind == "search" else [part]
    if missing := [name for name in needed if getattr(result, name) is None]:
        raise refuse(f"{missing[0]}: missing")
    # A record that the contract did not promise must not travel on.
    result = result.model_copy(update={name: None for name in ("record", "records") if name not in needed})
    records = records_in(result)
    for record in records:
        if (record.provider, record.entity) != (provider, entity) or owner_of(record.entity) != provider:
            raise refuse(f"entity: expected its own {entity}")
    described = [("fields", record.fields) for record in records] if entity else [("data", result.data or {})]
    _, validator = _validators(contract)
    for name, value in described:
        if problem := _first_problem(contract, validator, name, value):
            raise refuse(problem)
    return result


def records_in(result: Result) -> list[Snapshot]:
    return [result.record] if result.record else result.records or []
