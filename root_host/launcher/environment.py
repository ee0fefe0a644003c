"""The settings of an installation that lives in one data folder, and each app's share of them."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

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

    @classmethod
    def remembered(cls, folder: DataFolder) -> Self | None:
        try:
            return cls.model_validate_json(saved) if (saved := folder.read(LAST_START)) else None
        except ValidationError:
            raise BadSettings(f"{folder.path / LAST_START} is damaged. Delete it, and run `up`.") from None

    def remember(self, folder: DataFolder) -> None:
        last = self.remembered(folder)
        # Or an app that has moved to PostgreSQL would quietly go back to the file that it left behind.
        for name in (variable(app, "DATABASE_URL") for app in self.origins):
            if last and name in last.given and name not in self.given:
                raise BadSettings(
                    f"The last start had {name}, and this one has not. Set it again, or delete "
                    f"{folder.path / LAST_START} to use the folder's own database."
                )
        folder.write(LAST_START, self.model_dump_json(indent=2))


def given_settings(environment: Mapping[str, str] = os.environ) -> dict[str, str]:
    return {name: value for name, value in environment.items() if name.startswith("ROOTDESK_") and value}


def configured_apps() -> list[str]:
    """Root, its providers, and any other app that has a database here."""
    given = given_settings()
    named = [
        match[1].lower() for name in given if (match := re.fullmatch("ROOTDESK_(.+)_DATABASE_URL", name))
    ]
    providers = re.findall(r"[^,\s]+", given.get("ROOTDESK_PROVIDERS", ""))
    return [app for app in dict.fromkeys([ROOT, *providers, *named]) if app != "admin"]


def database_urls(apps: Sequence[str]) -> dict[str, str]:
    names = {app: variable(app, "DATABASE_URL") for app in apps}
    if lacking := [name for name in names.values() if name not in given_settings()]:
        raise BadSettings(f"Set {', '.join(lacking)}, or name the apps that you mean with --app.")
    return {app: os.environ[name] for app, name in names.items()}


def use_installation(data_dir: Path | None, or_begin_with: Sequence[str] = ()) -> None:
    """Put into the environment the settings with which `up` last started in that folder.

    With no folder named, an environment that names Root's origin is left alone: it is the installation.
    A folder in which `up` never started will do only if `or_begin_with` names the apps to be there.
    """
    os.umask(0o077)  # The databases are as private as the keys.
    if data_dir is None and variable(ROOT, "ORIGIN") in given_settings():
        return
    folder = DataFolder(data_dir)
    if installation := Installation.remembered(folder):
        settings = installation.settings(folder)
    elif or_begin_with:
        folder.create()
        settings = {variable(app, "DATABASE_URL"): folder.database_url(app) for app in or_begin_with}
    else:
        raise BadSettings(
            f"There is no installation in {folder.path}. Run `rootdesk up` first, name its --data-dir, "
            "or set ROOTDESK_ROOT_ORIGIN and the other settings in the environment."
        )
    os.environ.update(settings | given_settings())
