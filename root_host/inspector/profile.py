"""The interface profile. Its values are enumerated, so it tells an app nothing else about a person."""

from collections.abc import Mapping
from typing import Literal, Self

from pydantic import BaseModel, Field, ValidationError

from root_host.accounts.operators import Operator
from root_host.desk.desk import Desk
from root_host.desk.handlers import InWindow, handler
from root_host.hub import Hub
from root_host.inspector.waiting import note_approving
from root_host.panels import Query, panel
from shared_domain.codes import Code, Refused, explain
from shared_domain.schemas import Json

Setting = Literal["theme", "text_size", "density", "contrast", "motion"]


class Profile(BaseModel, extra="forbid"):
    theme: Literal["system", "light", "dark"] = "system"
    text_size: Literal["small", "normal", "large", "larger"] = "normal"
    density: Literal["comfortable", "compact"] = "comfortable"
    contrast: Literal["normal", "high"] = "normal"
    motion: Literal["system", "reduced"] = "system"

    @classmethod
    def of(cls, kept: Json) -> Self:
        return cls.model_validate(kept.get("profile", {}))


CHOICES = {name: each["enum"] for name, each in Profile.model_json_schema()["properties"].items()}


class Hello(InWindow):
    supports: list[str] = Field([], max_length=50)
    approves: bool = False


class Lock(InWindow):
    setting: Setting


def _for_window(desk: Desk, provider: str, profile: Profile) -> dict[str, str]:
    values = profile.model_dump() | desk.kept.get("locks", {}).get(provider, {})
    return {name: values[name] for name in desk.kept.get("supports", {}).get(provider, ())}


def looks(desk: Desk, profile: Profile | None = None) -> Json:
    """What the desktop and each window get."""
    profile = profile or Profile.of(desk.kept)
    windows = {id_: _for_window(desk, id_, profile) for id_ in desk.windows}
    return {"desktop": profile.model_dump(), "windows": windows}


def first_look(hub: Hub, operator: Operator) -> Mapping[str, str]:
    """For the page itself, so that a reload does not flash the default theme."""
    desk = hub.desks.held.get(operator.id)
    return {name.replace("_", "-"): value for name, value in Profile.of(desk.kept if desk else {})}


@handler
async def greet_window(desk: Desk, body: Hello) -> Json:
    provider = desk.window(body.provider).provider
    supported = [name for name in CHOICES if name in body.supports]
    desk.keep("supports", desk.kept.get("supports", {}) | {provider.id: supported})
    if body.approves and provider.trusted:
        await note_approving(desk, provider.id)
    return {"profile": _for_window(desk, provider.id, Profile.of(desk.kept))}


@panel(
    "Interface profile",
    "palette",
    "inspector/profile.html",
    summary="Light or dark theme, text size, density, contrast and motion",
)
async def interface_profile(desk: Desk, query: Query) -> Json:
    """The query is a change to preview."""
    saved = Profile.of(desk.kept)
    try:
        shown = Profile.model_validate(saved.model_dump() | dict(query))
    except ValidationError as error:
        raise Refused(explain(error), Code.INVALID_INPUT) from None
    return {
        "choices": CHOICES,
        "looks": looks(desk, shown),
        "previewing": shown != saved,
        "can_undo": desk.kept.get("profile_before") is not None,
        "windows": desk.windows,
        "supports": desk.kept.get("supports", {}),
        "locks": desk.kept.get("locks", {}),
    }


async def _change(desk: Desk, **kept: Json | None) -> None:
    for name, value in kept.items():
        desk.keep(name, value)
    desk.tell("looks", **looks(desk))
    await desk.journal.flush()


@handler
async def apply_profile(desk: Desk, body: Profile) -> Json:
    await _change(desk, profile_before=Profile.of(desk.kept).model_dump(), profile=body.model_dump())
    return {"open": "interface-profile"}


@handler
async def undo_profile(desk: Desk) -> Json:
    if (before := desk.kept.get("profile_before")) is None:
        raise Refused("There is no change to undo.", Code.NOT_FOUND)
    await _change(desk, profile=before, profile_before=None)
    return {"open": "interface-profile"}


@handler
async def toggle_lock(desk: Desk, body: Lock) -> None:
    """A lock holds the value that is applied, never one that is only previewed."""
    provider, locks = desk.window(body.provider).provider.id, desk.kept.get("locks", {})
    held = dict(locks.get(provider, {}))
    if not held.pop(body.setting, None):
        held[body.setting] = getattr(Profile.of(desk.kept), body.setting)
    await _change(desk, locks=locks | {provider: held})
