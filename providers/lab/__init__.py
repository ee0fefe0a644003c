"""A playground for agents and testers. It joins the desktop only by a person's grant."""

from shared_domain.manifest import Manifest

manifest = Manifest(
    "lab", "Lab", "providers.lab.app:app.asgi", icon="flask-conical", tint="teal", position=4, trusted=False
)
