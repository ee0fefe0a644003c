"""Puts Root's app together."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from importlib import import_module
from importlib.resources import files

from starlette.applications import Starlette

from root_host import approvals, desktop  # noqa: F401  Importing a module declares its handlers.
from root_host.accounts import demo, pages
from root_host.cluster import Cluster
from root_host.desk import by_hand, control  # noqa: F401
from root_host.desks import Desks
from root_host.hub import Hub
from root_host.registry import Registry
from root_host.settings import RootSettings
from root_host.store import retention
from shared_domain.hosting.database import Database
from shared_domain.hosting.migrations import migrate
from shared_domain.hosting.settings import ROOT, Common
from shared_domain.hosting.templates import environment
from shared_domain.hosting.web import application
from shared_domain.seals import Sealer

# Each is a package with `feature.install(hub)`, and perhaps `migrations` and `templates/<name>/desktop.html`.
FEATURES = ("inspector", "agents", "grants", "teams", "erasure")
PACKAGES = [f"root_host.{name}" for name in ("accounts", "store", "relay", *FEATURES)]


def migrate_root(database: Database) -> None:
    migrate(database, *(name for name in PACKAGES if (files(name) / "migrations").is_dir()))


def create_hub() -> Hub:
    common, settings = Common.read(), RootSettings.read(ROOT)
    templates = environment("root_host")
    templates.globals.update(features=FEATURES, common=common)
    hub = Hub(common, settings, Database(settings.database_url), Sealer(ROOT, settings.keys), templates)
    migrate_root(hub.database)
    if common.demo:
        demo.load(hub)
    hub.cluster = Cluster()
    hub.registry, hub.desks = Registry(hub), Desks(hub)
    hub.routes += [*desktop.routes, *pages.routes]
    hub.greeters.append(desktop.greet)
    hub.lifespans.append(lambda: retention.pruning(hub.database))
    for name in FEATURES:
        import_module(f"root_host.{name}.feature").install(hub)
    return hub


def create_app() -> Starlette:
    hub = create_hub()

    @asynccontextmanager
    async def lifespan(_app: Starlette) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            stack.callback(hub.database.engine.dispose)
            for each in hub.lifespans:
                await stack.enter_async_context(each())
            yield

    app = application(hub.settings, hub.routes, ["root_host"], lambda: {"X-Frame-Options": "DENY"}, lifespan)
    app.state.hub = hub
    return app
