"""The Settings tab."""

from root_host.desk.desk import Desk
from root_host.panels import Query, children, panel
from shared_domain.schemas import Json


@panel("Settings", "settings", "inspector/settings.html", parent=None)
async def settings(desk: Desk, _query: Query) -> Json:
    return {"sections": children(desk.operator.role, "settings")}
