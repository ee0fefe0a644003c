"""The playbooks that an operator can run."""

import asyncio
from collections.abc import Iterable
from functools import cache
from importlib.metadata import entry_points
from importlib.resources import files
from importlib.resources.abc import Traversable
from itertools import count

from pydantic import ValidationError
from sqlmodel import Session, col, select

from root_host.accounts.operators import Operator
from root_host.desk.desk import Desk
from root_host.inspector.tables import SavedPlaybook
from shared_domain.codes import Code, Refused, explain
from shared_domain.hosting.database import Database
from shared_domain.hosting.logs import log
from workflow.plan import owner_of
from workflow.playbooks import Playbook

MAX_SAVED = 100


def read(paths: Iterable[Traversable]) -> list[Playbook]:
    """A faulty file is logged and left out, so that it costs nobody the other playbooks."""
    found: dict[str, Playbook] = {}
    for path in paths:
        try:
            playbook = Playbook.model_validate_json(path.read_text("utf-8-sig"))
        except ValueError as error:
            reason = explain(error) if isinstance(error, ValidationError) else "It is not UTF-8."
            log.error("playbook left out", file=str(path), reason=reason)
            continue
        if found.setdefault(playbook.name, playbook) is not playbook:
            log.error("playbook left out", file=str(path), reason=f"The name {playbook.name} is taken.")
    return sorted(found.values(), key=lambda playbook: playbook.title)


@cache
def shipped() -> list[Playbook]:
    """Those in the `playbooks` folder of each installed provider."""
    folders = [files(point.module) / "playbooks" for point in entry_points(group="rootdesk.providers")]
    paths = [path for folder in folders if folder.is_dir() for path in folder.iterdir()]
    return read(sorted((path for path in paths if path.name.endswith(".json")), key=str))


def _saved(session: Session, operator: Operator) -> list[Playbook]:
    query = select(SavedPlaybook.playbook).where(SavedPlaybook.operator == operator.id)
    return [
        Playbook.model_validate_json(text) for text in session.exec(query.order_by(col(SavedPlaybook.name)))
    ]


def save(database: Database, operator: Operator, playbook: Playbook) -> str:
    """Gives its name. It stays this operator's own, since its defaults are what they or their agent typed."""
    with database.write(operator.id) as session:
        saved = _saved(session, operator)
        if len(saved) >= MAX_SAVED:
            raise Refused(f"The limit is {MAX_SAVED} playbooks. Delete one first.", Code.LIMIT_EXCEEDED)
        taken = {each.name: each.title.casefold() for each in [*shipped(), *saved]}
        if playbook.title.casefold() in taken.values():
            raise Refused("A playbook has that title already. Choose another.", Code.INVALID_INPUT)
        names = (f"{playbook.name}{number if number > 1 else ''}" for number in count(1))
        name = next(name for name in names if name not in taken)
        text = playbook.model_copy(update={"name": name}).model_dump_json()
        session.add(
            SavedPlaybook(operator=operator.id, workspace=operator.workspace, name=name, playbook=text)
        )
    return name


def delete(database: Database, operator: Operator, name: str) -> None:
    with database.write(operator.id) as session:
        if not (row := session.get(SavedPlaybook, (operator.id, name))):
            raise Refused("You have saved no such playbook.", Code.NOT_FOUND)
        session.delete(row)


async def playbooks_of(desk: Desk) -> dict[str, Playbook]:
    """Shipped and saved ones whose apps are all on this desktop."""

    def saved() -> list[Playbook]:
        with desk.hub.database.read() as session:
            return _saved(session, desk.operator)

    return {
        playbook.name: playbook
        for playbook in [*shipped(), *await asyncio.to_thread(saved)]
        if all(owner_of(step.tool) in desk.windows for step in playbook.steps)
    }
