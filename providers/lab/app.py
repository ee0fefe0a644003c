"""Lab, with everything declared."""

from collections.abc import Mapping
from typing import Any

from providers.kit import Context
from providers.lab import gauntlet, grading  # noqa: F401
from providers.lab.notebook import app

__all__ = ["app"]


@app.page("Switches", "toggle-right")
def switches(_context: Context, _query: Mapping[str, str]) -> dict[str, Any]:
    """They live in the page, like `echo`: see `app.js`."""
    return {}
