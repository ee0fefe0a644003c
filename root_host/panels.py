"""The inspector's panels: rendered here, shown and wired to socket handlers by `panels.js`."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from root_host.desk.desk import Desk
from root_host.desk.handlers import handler
from shared_domain.codes import Code, Refused
from shared_domain.hosting.formats import Formats
from shared_domain.roles import Permission, allows, require
from shared_domain.schemas import Json

Query = Mapping[str, str]
Data = Callable[[Desk, Query], Awaitable[Mapping[str, Any]]]


@dataclass(frozen=True)
class Panel:
    name: str
    title: str
    icon: str
    template: str
    data: Data
    permission: Permission
    # The panel that Back leads to; none for one of the inspector's tabs. Settings lists its children.
    parent: str | None
    summary: str
    wide: bool


@dataclass(frozen=True)
class Wait:
    """An entry of "Waiting for you". A click opens the panel, or else the window, at `place` if given."""

    key: str
    question: str
    source: str
    provider: str | None = None
    place: str | None = None
    panel: str | None = None


WaitSource = Callable[[Desk], Awaitable[Iterable[Wait]]]

PANELS: dict[str, Panel] = {}
WAIT_SOURCES: list[WaitSource] = []


def panel(
    title: str,
    icon: str,
    template: str,
    permission: Permission = "read",
    *,
    parent: str | None = "settings",
    summary: str = "",
    wide: bool = False,
) -> Callable[[Data], Data]:
    """Declare `async (desk, query) -> the template's data`, named as a handler is."""

    def declare(data: Data) -> Data:
        name = data.__name__.replace("_", "-")
        assert name not in PANELS, f"Two panels are called {name}."
        PANELS[name] = Panel(name, title, icon, template, data, permission, parent, summary, wide)
        return data

    return declare


def waits(source: WaitSource) -> WaitSource:
    """Declare `async (desk) -> entries`. It is asked whenever a run moves, so keep it cheap."""
    WAIT_SOURCES.append(source)
    return source


def children(role: str, parent: str | None) -> list[Panel]:
    return [each for each in PANELS.values() if each.parent == parent and allows(role, each.permission)]


def render(desk: Desk, template: str, /, **data: Any) -> str:
    operator = desk.operator
    formats = Formats(operator.locale, operator.time_zone)
    return desk.hub.render(template, **{"operator": operator, "formats": formats} | data)


def redraw(desk: Desk) -> None:
    """Say that what a panel or "Waiting for you" shows has changed other than by the person's click."""
    desk.tell("redraw")


def dialog(desk: Desk, title: str, template: str, /, **data: Any) -> Json:
    """A handler's reply that is shown once, in a dialog, and kept nowhere."""
    return {"title": title, "dialog": render(desk, template, **data)}


class Shown(BaseModel):
    name: str
    query: dict[str, str] = {}


@handler
async def draw_panel(desk: Desk, body: Shown) -> Json:
    if not (shown := PANELS.get(body.name)):
        raise Refused("Root has no such panel.", Code.NOT_FOUND)
    require(desk.operator.role, shown.permission)
    data = {"query": body.query, **await shown.data(desk, body.query)}
    tab = shown
    while tab.parent:
        tab = PANELS[tab.parent]
    around = {"panel": shown, "parent": PANELS.get(shown.parent or "")}
    return {
        "html": render(desk, "inspector/panel.html", **data | around),
        "tab": tab.name,
        "wide": shown.wide,
    }
