"""The Settings tab: the pace of runs, notifications, and every feature's section."""

from typing import Literal

from pydantic import BaseModel

from root_host.desk.desk import Desk
from root_host.desk.handlers import handler
from root_host.inspector.profile import looks
from root_host.panels import Query, children, panel
from shared_domain.schemas import Json

WATCH_SECONDS = 1.0


class Preferences(BaseModel, extra="forbid"):
    pace: Literal["instant", "watch"] = "instant"
    notifications: bool = False
    # Whether the inspector is open, on a screen with room for it beside the windows.
    inspector: bool = True


def _apply(desk: Desk) -> Json:
    preferences = Preferences.model_validate(desk.kept.get("preferences", {}))
    desk.engine.pace = WATCH_SECONDS if preferences.pace == "watch" else 0
    return preferences.model_dump()


def greet(desk: Desk) -> Json:
    trusted = [id_ for id_, window in desk.windows.items() if window.provider.trusted]
    return {"preferences": _apply(desk), "looks": looks(desk), "trusted": trusted}


@panel("Settings", "settings", "inspector/settings.html", parent=None)
async def settings(desk: Desk, _query: Query) -> Json:
    return {"sections": children(desk.operator.role, "settings"), "preferences": _apply(desk)}


@handler
async def prefer(desk: Desk, body: Preferences) -> None:
    """Changes only what is given."""
    desk.keep("preferences", desk.kept.get("preferences", {}) | body.model_dump(exclude_unset=True))
    desk.tell("preferences", **_apply(desk))
    await desk.journal.flush()
