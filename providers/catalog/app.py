"""Catalog, with everything declared."""

from providers.catalog import erasure, orders, products, samples, transfer  # noqa: F401
from providers.catalog.records import app

__all__ = ["app"]

app.demo(samples.seed, samples.fill)
