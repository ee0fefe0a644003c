"""Structured logs that keep secrets and record contents out.

`log.info("run ended", run=run_id, status=status)`: fields are ids, names from code, and numbers.
"""

import logging
import sys
import traceback
from pathlib import PurePath

import structlog
from sqlalchemy.exc import DBAPIError
from structlog.stdlib import ProcessorFormatter
from structlog.typing import EventDict, Processor

from shared_domain.hosting.database import trouble
from shared_domain.hosting.metrics import FAILURES
from shared_domain.hosting.settings import Process

_ours = logging.getLogger("rootdesk")


def _reason(error: BaseException) -> str:
    return trouble(error) if isinstance(error, DBAPIError) else f"it hit an internal {type(error).__name__}"


def _without_exception_text(_logger: object, _method: str, event: EventDict) -> EventDict:
    """An exception's own text may quote a record, so only its kind and its place are logged."""
    given = event.pop("exc_info", None)
    error = sys.exception() if given is True else given[1] if isinstance(given, tuple) else given
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if error:
        event["error"] = f"{_reason(error)}: {error}" if _ours.level == logging.DEBUG else _reason(error)
        event["exception"] = "\n".join(
            f"{PurePath(*PurePath(frame.filename).parts[-3:])}:{frame.lineno} in {frame.name}"
            for frame in traceback.extract_tb(error.__traceback__)
            # Its thirty frames are the same for every statement.
            if "sqlalchemy" not in frame.filename
        )
        # asyncio repeats the text on the later lines of its message.
        event["event"] = event["event"].partition("\n")[0]
    return event


_SHARED: list[Processor] = [
    structlog.contextvars.merge_contextvars,
    structlog.stdlib.add_log_level,
    structlog.processors.TimeStamper("iso", key="time"),
    _without_exception_text,
]

log: structlog.stdlib.BoundLogger = structlog.wrap_logger(
    _ours,
    processors=[structlog.stdlib.filter_by_level, *_SHARED, ProcessorFormatter.wrap_for_formatter],
    wrapper_class=structlog.stdlib.BoundLogger,
).bind()


def log_failure(error: BaseException) -> str:
    """Log where it broke, and give a reason to show."""
    FAILURES.labels("database" if isinstance(error, DBAPIError) else "internal").inc()
    log.error("failure", exc_info=error)
    return _reason(error)


def start_logging(app: str, settings: Process) -> None:
    """Send this process's logs, its libraries' warnings included, to standard error."""
    renderer: Processor = structlog.processors.JSONRenderer()
    if settings.log_format == "text":
        renderer = structlog.dev.ConsoleRenderer(colors=sys.stderr.isatty(), timestamp_key="time")
    handler = logging.StreamHandler()
    handler.setFormatter(
        ProcessorFormatter(
            foreign_pre_chain=[*_SHARED, structlog.stdlib.add_logger_name],
            processors=[
                ProcessorFormatter.remove_processors_meta,
                lambda _logger, _method, event: {"app": app, **event},
                renderer,
            ],
        )
    )
    # Below warnings, libraries log URLs and statements.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    _ours.setLevel(settings.log_level.upper())
