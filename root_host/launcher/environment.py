"""The settings of an installation that lives in one data folder, and each app's share of them."""

import os
from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel, ValidationError

from root_host.launcher.folder import DataFolder
from shared_domain.hosting.settings import ROOT, BadSettings

LAST_START = "last-start.json"


def variable(app: str, setting: str) -> str:
    return f"ROOTDESK_{app.upper()}_{setting}"


class Installation(BaseModel):
    """How the apps are laid out. `origins` has Root's and each provider's; `given` wins over the rest."""

    origins: dict[str, str]
    demo: bool = False
    rows: int = 0
    given: dict[str, str] = {}

    def settings(self, folder: DataFolder) -> dict[str, str]:
        """Every app's `ROOTDESK_*` variables. Secrets that the folder lacks are generated."""
        made = {"ROOTDESK_PROVIDERS": ",".join(app for app in self.origins if app != ROOT)}
        for app, origin in self.origins.items():
            made[variable(app, "ORIGIN")] = origin
            made[variable(app, "KEYS")] = folder.secret(f"{app}.keys")
            made[variable(app, "DATABASE_URL")] = folder.database_url(app)
        if self.demo:
            made["ROOTDESK_DEMO"] = "1"
            made["ROOTDESK_ROWS"] = str(self.rows)
            made["ROOTDESK_DEMO_PASSWORD"] = folder.secret("demo.password", size=8)
        return made | self.given

    def environments(self, folder: DataFolder) -> dict[str, dict[str, str]]:
        """For each app, the whole environment of its process."""
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("ROOTDESK_")}
        settings = self.settings(folder)
        return {
            app: inherited | {name: value for name, value in settings.items() if self._may_see(app, name)}
            for app in self.origins
        }

    def _may_see(self, app: str, name: str) -> bool:
        if name == "ROOTDESK_DEMO_PASSWORD":
            return app == ROOT
        if name.endswith("_KEYS"):
            return app == ROOT or name == variable(app, "KEYS")
        if name.endswith("_DATABASE_URL"):
            return name == variable(app, "DATABASE_URL")
        return app == ROOT or name == variable(ROOT, "ORIGIN") or not name.startswith(variable(ROOT, ""))

    def remember(self, folder: DataFolder) -> None:
        folder.write(LAST_START, self.model_dump_json(indent=2))


def given_settings(environment: Mapping[str, str] = os.environ) -> dict[str, str]:
    return {name: value for name, value in environment.items() if name.startswith("ROOTDESK_") and value}


def use_installation(data_dir: Path | None) -> None:
    """Put into the environment the settings with which `up` last started in that folder.

    With no folder named, an environment that names Root's origin is left alone: it is the installation.
    """
    if data_dir is None and variable(ROOT, "ORIGIN") in given_settings():
        return
    folder = DataFolder(data_dir)
    if not (saved := folder.read(LAST_START)):
        raise BadSettings(
            f"There is no installation in {folder.path}. Run `rootdesk up` first, name its --data-dir, "
            "or set ROOTDESK_ROOT_ORIGIN and the other settings in the environment."
        )
    try:
        installation = Installation.model_validate_json(saved)
    except ValidationError:
        raise BadSettings(f"{folder.path / LAST_START} is damaged. `rootdesk up` writes it anew.") from None
    os.environ.update(installation.settings(folder) | given_settings())
