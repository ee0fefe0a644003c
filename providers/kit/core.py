"""The kit with no web framework, for an app that has its own. `Core` is its public API."""

from collections.abc import Callable, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError

from providers.kit.declaring.context import Context
from providers.kit.declaring.provider import Provider
from providers.kit.serving.requests import handle
from providers.kit.serving.service import Service
from providers.kit.serving.views import Views
from shared_domain.claims import VISIT_SECONDS
from shared_domain.codes import Code, Refused, explain
from shared_domain.hosting.database import Database
from shared_domain.hosting.exposure import require_fit_for_network
from shared_domain.hosting.settings import Common, Hosted, is_loopback
from shared_domain.schemas import Json

__all__ = ["RUNTIME", "Core"]

# The browser runtime and the modules that it imports, to be served side by side.
RUNTIME = {
    name: Path(str(files(package) / "static" / name))
    for package, names in {
        "providers.kit": ["runtime.js"],
        "shared_domain.hosting": ["keys.js", "peer.js", "webmcp.js"],
    }.items()
    for name in names
}

Draw = Callable[..., str]


class Token(BaseModel):
    token: str


def cookie_name(origin: str) -> str:
    # Cookies ignore ports, so two installations on one host would overwrite each other's.
    return f"__Host-visit-{urlsplit(origin).port or ''}".rstrip("-")


def cookie_header(name: str, value: str, seconds: int) -> dict[str, str]:
    # Python's own cookies can be marked Partitioned only from 3.14.
    flags = "Path=/; Secure; HttpOnly; SameSite=None; Partitioned"
    return {"Set-Cookie": f"{name}={value}; Max-Age={seconds}; {flags}"}


class _Drawn(Views):
    def __init__(self, service: Service, draw: Draw) -> None:
        super().__init__(service.app, service.sealer)
        self.draw = draw

    def _html(self, context: Context, templates: list[str], **data: Any) -> str:
        return self.draw(Path(templates[-1]).stem, context=context, fmt=context.formats, **data)


class Core:
    def __init__(self, app: Provider, draw: Draw) -> None:
        """Reads the settings and migrates the database. `draw(view, **data)` gives each view's HTML."""
        common, settings = Common.read(), Hosted.read(app.id)
        if not is_loopback(settings.origin):
            require_fit_for_network(settings)
        self.root_origin, self._origin = common.root_origin, settings.origin
        self._cookie = cookie_name(settings.origin)
        self._service = Service(app, Database(settings.database_url), settings.keys)
        self._service.views = _Drawn(self._service, draw)
        self._service.start(common.demo, common.rows)

    def _launch(self, body: bytes) -> str:
        try:
            return self._service.launch(Token.model_validate_json(body).token)
        except ValidationError as error:
            raise Refused(explain(error), Code.INVALID_INPUT) from None

    def respond(
        self, name: str, body: bytes, origin: str | None, cookies: Mapping[str, str]
    ) -> tuple[Json, int, dict[str, str]]:
        """The JSON, status and headers that answer `POST /app/<name>` with that Origin header."""
        try:
            # Every window of the desktop shares the cookie's partition, so any of them could send it.
            if origin != self._origin:
                raise Refused("This request did not come from the app's own page.", Code.FORBIDDEN)
            if name == "launch":
                return {}, 200, cookie_header(self._cookie, self._launch(body), VISIT_SECONDS)
            if name == "leave":
                return {}, 200, cookie_header(self._cookie, "", 0)
            person = self._service.visitor(cookies.get(self._cookie, ""))
            return handle(self._service, person, name, body), 200, {}
        except Refused as refusal:
            return {"error": refusal.fault.model_dump(mode="json", exclude_none=True)}, 400, {}
