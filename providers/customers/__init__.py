"""Customers and the notes kept about them."""

from shared_domain.manifest import Manifest

manifest = Manifest(
    "customers", "Customers", "providers.customers.app:app.asgi", icon="users", tint="blue", position=1
)
