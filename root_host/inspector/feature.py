"""Adds this feature to Root."""

from root_host import panels
from root_host.hub import Hub
from root_host.inspector import settings  # noqa: F401  Importing a module declares its panels.


def install(hub: Hub) -> None:
    hub.templates.globals["panels_under"] = panels.children
