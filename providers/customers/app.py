"""Customers, with everything declared."""

from providers.customers import actions, samples, transfer  # noqa: F401
from providers.customers.records import app

__all__ = ["app"]

app.demo(samples.seed, samples.fill)
