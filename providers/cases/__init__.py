"""Support cases, the compensation policy, credits and refunds."""

from shared_domain.manifest import Manifest

manifest = Manifest(
    "cases", "Cases", "providers.cases.app:app.asgi", icon="life-buoy", tint="violet", position=3
)
