"""Logging that keeps record contents out."""

import logging
import traceback

from sqlalchemy.exc import DBAPIError

from shared_domain.hosting.database import trouble

log = logging.getLogger("rootdesk")


def log_failure(error: BaseException) -> str:
    """Log where it broke and give a reason to show. An exception's own text may quote a record."""
    reason = trouble(error) if isinstance(error, DBAPIError) else f"it hit an internal {type(error).__name__}"
    log.error("%s\n%s", reason, "".join(traceback.format_tb(error.__traceback__)))
    return reason
