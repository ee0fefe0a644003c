"""The playbooks that an operator can run."""

from functools import cache
from importlib.metadata import entry_points
from importlib.resources import files

from root_host.desk.desk import Desk
from workflow.plan import owner_of
from workflow.playbooks import Playbook


@cache
def shipped() -> list[Playbook]:
    """Those in the `playbooks` folder of each installed provider."""
    folders = [files(point.module) / "playbooks" for point in entry_points(group="rootdesk.providers")]
    paths = [path for folder in folders if folder.is_dir() for path in folder.iterdir()]
    found = [Playbook.model_validate_json(path.read_bytes()) for path in paths if path.name.endswith(".json")]
    return sorted(found, key=lambda playbook: playbook.title)


async def playbooks_of(desk: Desk) -> dict[str, Playbook]:
    """Those whose apps are all on this desktop."""
    return {
        playbook.name: playbook
        for playbook in shipped()
        if all(owner_of(step.tool) in desk.windows for step in playbook.steps)
    }
