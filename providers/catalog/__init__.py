"""Products, orders, line items and shipments."""

from shared_domain.manifest import Manifest

manifest = Manifest(
    "catalog", "Catalog", "providers.catalog.app:app.asgi", icon="package", tint="green", position=2
)
