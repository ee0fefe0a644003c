"""Applies a site's schema in a worker process, since a pattern or a web of `$ref`s can run for ever."""

import faulthandler
import os
from pathlib import Path
from typing import Any

from anyio import BrokenWorkerProcess, to_process
from jsonschema import Draft202012Validator, FormatChecker
from jsonschema.exceptions import best_match
from jsonschema.validators import validator_for
from referencing import Registry

SECONDS = 2


class Unusable(Exception):
    """The schema is at fault, not the value. The message is a clause."""


def _problem(schema: dict[str, Any], value: Any, seconds: float) -> str | None:
    with Path(os.devnull).open("w") as nowhere:
        # This watchdog needs no turn from the interpreter, and counts from after the worker's start.
        faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
        try:
            kind = validator_for(schema, default=Draft202012Validator)
            kind.check_schema(schema)
            # An empty registry keeps a `$ref` from ever being fetched.
            validator = kind(schema, registry=Registry(), format_checker=FormatChecker(["date", "email"]))
            error = best_match(validator.iter_errors(value))
        except Exception:
            raise Unusable("it is malformed, or has a $ref that is circular or leads outside it") from None
        finally:
            faulthandler.cancel_dump_traceback_later()
    if error is None:
        return None
    # The message begins with the value, and the reason is at its end.
    reason = error.message if len(error.message) < 240 else f"{error.message[:40]}…{error.message[-200:]}"
    return f"arguments{error.json_path[1:100]}: {reason}"


async def problem_with(value: Any, schema: dict[str, Any], seconds: float = SECONDS) -> str | None:
    try:
        return await to_process.run_sync(_problem, schema, value, seconds, cancellable=True)
    except BrokenWorkerProcess:
        raise Unusable(f"checking took more than {seconds:g} s") from None
