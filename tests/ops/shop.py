"""The providers' databases with the demo in them, without any server."""

from contextlib import contextmanager
from pkgutil import resolve_name

from providers.kit.serving.samples import SAMPLER
from providers.kit.serving.service import Service
from shared_domain.hosting.database import Database

APPS = ("customers", "catalog", "cases")


def declared(app):
    return resolve_name(f"providers.{app}.app:app")


@contextmanager
def started(app, url, demo=False, rows=0):
    service = Service(declared(app), Database(url), ["k" * 32])
    try:
        service.start(demo, rows)
        yield service
    finally:
        service.database.engine.dispose()


def found(service, entity, query):
    with service.context(SAMPLER) as context:
        result = service.app.entities[entity].find(context, {"query": query})
        return result.total, [row.label for row in result.rows]
