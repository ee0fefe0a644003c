"""What the parts of one Root process share."""

from collections.abc import Callable, Coroutine, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from jinja2 import Environment
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse
from starlette.routing import BaseRoute

from root_host.settings import RootSettings
from shared_domain.hosting.database import Database
from shared_domain.hosting.settings import Common
from shared_domain.hosting.web import content_policy
from shared_domain.seals import Sealer
from workflow.engine import Request

if TYPE_CHECKING:
    from root_host.cluster import Cluster
    from root_host.desk.desk import Desk
    from root_host.desks import Desks
    from root_host.registry import Registry


@dataclass(eq=False)
class Hub:
    common: Common
    settings: RootSettings
    database: Database
    sealer: Sealer
    templates: Environment
    cluster: "Cluster" = field(init=False)
    registry: "Registry" = field(init=False)
    desks: "Desks" = field(init=False)
    # A feature's `install` adds to these.
    routes: list[BaseRoute] = field(default_factory=list)
    lifespans: list[Callable[[], AbstractAsyncContextManager[Any]]] = field(default_factory=list)
    # Called as a tab connects, before any run moves. What they return is added to its welcome.
    greeters: list[Callable[["Desk"], Mapping[str, Any]]] = field(default_factory=list)
    # Carries the engine's requests about a granted call, as `exchange` does for a pass.
    carry_granted: Callable[["Desk", Request], Coroutine[Any, Any, None]] = field(init=False)

    def render(self, template: str, /, **data: Any) -> str:
        return self.templates.get_template(template).render(data)


def hub_of(connection: HTTPConnection) -> Hub:
    hub: Hub = connection.app.state.hub
    return hub


def page(request: HTTPConnection, template: str, status: int = 200, /, **data: Any) -> HTMLResponse:
    headers = {"Content-Security-Policy": content_policy()}
    return HTMLResponse(hub_of(request).render(template, request=request, **data), status, headers)
