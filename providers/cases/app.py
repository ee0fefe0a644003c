"""Cases, with everything declared."""

from providers.cases import casework, erasure, ledger, policy, samples  # noqa: F401
from providers.cases.records import app

__all__ = ["app"]

app.demo(samples.seed, samples.fill)
