"""Adds this feature to Root."""

from functools import partial
from types import SimpleNamespace

from starlette.routing import Route

from root_host import panels
from root_host.hub import Hub
from root_host.inspector import (  # noqa: F401  Importing a module declares its panels and handlers.
    activity,
    apps,
    graph,
    history,
    launching,
    profile,
    settings,
    steps,
    waiting,
)
from root_host.inspector.tables import RunEntry
from shared_domain.hosting.database import MIGRATIONS
from shared_domain.hosting.search import ensure_index
from shared_domain.manifest import DEMO_WORKSPACE


def install(hub: Hub) -> None:
    with hub.database.write(MIGRATIONS) as session:
        ensure_index(session.connection(), RunEntry)
    hub.templates.globals["inspector"] = SimpleNamespace(
        panels=panels.PANELS,
        children=panels.children,
        steps=steps,
        layout=graph.layout,
        moment=activity.moment,
        first_look=partial(profile.first_look, hub),
        sample_workspace=DEMO_WORKSPACE,
    )
    hub.routes.append(Route("/runs/{id}/evidence.json", activity.evidence))
    hub.greeters.append(settings.greet)
    hub.lifespans.append(partial(history.kept_up, hub))
    hub.cluster.subscribe("approving", partial(waiting.tell_approvers, hub))
