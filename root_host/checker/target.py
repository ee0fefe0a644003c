"""The provider to check: where it is, which Root it expects, and the key that they share."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from dotenv import dotenv_values

from root_host.grants import addresses
from root_host.launcher.environment import Installation, given_settings, use_installation, variable
from root_host.launcher.folder import DataFolder
from root_host.registry import Registered, configured, installed_providers
from shared_domain.codes import Refused
from shared_domain.hosting.database import opened
from shared_domain.hosting.migrations import revisions
from shared_domain.hosting.settings import ROOT, BadSettings, Common, Hosted, Known
from shared_domain.schemas import Json

USUAL_ROOT = "http://localhost:8000"


@dataclass(frozen=True)
class Target:
    # With no keys if no settings name its origin.
    provider: Registered
    root: str
    patience: float = 15
    # Arguments for the writes whose own cannot be made up from their schemas.
    samples: dict[str, Json] = field(default_factory=dict)
    # A workspace that the team says holds nothing of worth. Only there are an app's own records used.
    test_data: str | None = None


def _split(url: str) -> tuple[str, str]:
    try:
        return addresses.split(url)
    except Refused as refusal:
        raise BadSettings(str(refusal)) from None


def _id_at(origin: str, settings: dict[str, str]) -> str | None:
    for name, value in settings.items():
        id_ = name.removeprefix("ROOTDESK_").removesuffix("_ORIGIN").lower()
        if id_ != ROOT and name == variable(id_, "ORIGIN") and _split(value)[0] == origin:
            return id_
    return None


def _in_environment(origin: str) -> Registered | None:
    # Only Root's own: the file may also set a proxy, or whatever else a browser would obey.
    saved = given_settings({name: it or "" for name, it in dotenv_values(".env", interpolate=False).items()})
    if _id_at(origin, saved):
        os.environ.update(saved | given_settings())
    id_ = _id_at(origin, given_settings())
    return Registered(id_, id_, origin, keys=tuple(Known.read(id_).keys)) if id_ else None


def _in_installation(origin: str, data_dir: Path | None) -> Registered | None:
    if data_dir or Installation.remembered(DataFolder()):
        use_installation(data_dir)
    if variable(ROOT, "DATABASE_URL") not in given_settings():
        return None
    with opened(Hosted.read(ROOT).database_url) as database:
        with database.read() as session:
            is_migrated = "root_host.grants" in revisions(session.connection())
        known = installed_providers(database) if is_migrated else configured()
    return next((each for each in known.values() if each.origin == origin), None)


def locate(url: str, root: str | None, data_dir: Path | None) -> tuple[Registered, str]:
    """The provider and Root's origin. A key is taken only from settings that name this very origin."""
    origin, path = _split(url)
    known = (not data_dir and _in_environment(origin)) or _in_installation(origin, data_dir)
    if not root:
        root = Common.read().root_origin if variable(ROOT, "ORIGIN") in given_settings() else USUAL_ROOT
    root = _split(root)[0]
    if root == origin:
        raise BadSettings(f"{origin} is Root's own origin. Give a provider's, or name Root's with --root.")
    id_, keys = (known.id, known.keys) if known else ("", ())
    return Registered(id_, id_, origin, keys=keys, path=path), root
