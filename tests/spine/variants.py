"""Customers as a later deploy, or a faulty one, would serve it."""

from providers.customers.app import app
from providers.kit import Change, Input, Refused
from providers.kit.declaring.entities import Entity


def reworded():
    app.tools["create_customer"].description += " It now also sends a newsletter."
    return app.asgi()


def faulty():
    @app.write()
    def merge_customers(form: Input) -> Change:
        """Always refuses."""
        raise Refused("Merging is closed during the audit.")

    snapshot = Entity.snapshot

    def spoiled(*arguments):
        taken = snapshot(*arguments)
        if taken.label == "Ada Lovelace":
            taken.fields["email"] = 7
        return taken

    Entity.snapshot = spoiled
    return app.asgi()
