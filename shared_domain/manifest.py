"""How an installed provider introduces itself, without importing its code."""

from dataclasses import dataclass
from importlib.metadata import entry_points

DEMO_WORKSPACE = "demo"


@dataclass(frozen=True)
class Manifest:
    """The target of a `rootdesk.providers` entry point. `app` names a factory of its ASGI app."""

    id: str
    label: str
    app: str = ""
    icon: str = "app-window"
    tint: str = "slate"
    position: int = 100
    # If not, plans cannot use it, and each operator grants its tools one by one.
    trusted: bool = True


def installed() -> dict[str, Manifest]:
    found: list[Manifest] = [point.load() for point in entry_points(group="rootdesk.providers")]
    return {manifest.id: manifest for manifest in sorted(found, key=lambda each: (each.position, each.id))}
