"""Playbooks on the desktop: listed, launched, saved from a run and deleted."""

import asyncio

from pydantic import BaseModel

from root_host import playbooks as library
from root_host.desk.desk import Desk
from root_host.desk.handlers import handler
from root_host.inspector.activity import OfRun, found
from root_host.inspector.forms import playbook_entries, start, values_of
from root_host.panels import Query, panel
from shared_domain.codes import Code, Refused
from shared_domain.schemas import Json
from workflow.playbooks import Playbook, from_run

AGENT = "Playbook"


class Named(BaseModel):
    playbook: str


class Launch(Named):
    values: dict[str, str | bool] = {}


class Recording(OfRun):
    title: str


async def _named(desk: Desk, name: str) -> Playbook:
    if not (playbook := (await library.playbooks_of(desk)).get(name)):
        raise Refused("There is no such playbook.", Code.NOT_FOUND)
    return playbook


@panel("Playbooks", "book-open", "inspector/playbooks.html", parent="activity")
async def playbooks(desk: Desk, _query: Query) -> Json:
    return {"playbooks": (await library.playbooks_of(desk)).values()}


@panel("Playbook", "book-open", "inspector/playbook.html", parent="playbooks")
async def playbook(desk: Desk, query: Query) -> Json:
    chosen = await _named(desk, query.get("playbook", ""))
    return {
        "heading": chosen.title,
        "playbook": chosen,
        "entries": playbook_entries(chosen),
        "own": chosen not in library.shipped(),
        "windows": desk.windows,
    }


@handler
async def playbook_titles(desk: Desk) -> list[Json]:
    offered = await library.playbooks_of(desk)
    return [each.model_dump(include={"name", "title", "description"}) for each in offered.values()]


@handler
async def run_playbook(desk: Desk, body: Launch) -> Json:
    inputs = values_of(desk, playbook_entries(await _named(desk, body.playbook)), body.values)
    return {
        "started": await start(desk, AGENT, {"playbook": body.playbook, "inputs": inputs}),
        "open": "activity",
    }


@handler
async def try_it(desk: Desk) -> Json:
    featured = next((each for each in (await library.playbooks_of(desk)).values() if each.featured), None)
    if not featured:
        raise Refused("None of this desktop's apps comes with a playbook to try.", Code.NOT_FOUND)
    return {"started": await start(desk, AGENT, {"playbook": featured.name}), "open": "activity"}


@handler
async def save_playbook(desk: Desk, body: Recording) -> Json:
    recorded = from_run(await found(desk, body.id), body.title)
    name = await asyncio.to_thread(library.save, desk.hub.database, desk.operator, recorded)
    return {"open": "playbook", "query": {"playbook": name}, "notice": "Saved as a playbook"}


@handler
async def delete_playbook(desk: Desk, body: Named) -> Json:
    await asyncio.to_thread(library.delete, desk.hub.database, desk.operator, body.playbook)
    return {"open": "playbooks"}
