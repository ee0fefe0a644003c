"""`rootdesk new`: a provider's project, from the files in `template/`."""

import ast
import keyword
import re
from pathlib import Path
from string import Template

from pydantic import BaseModel

from root_host.grants.names import check_id
from shared_domain.codes import Refused
from shared_domain.manifest import installed

TEMPLATE = Path(__file__).with_name("template")
PORT = 8100
# Words that the kit has a use for, besides those in the template's own code.
_KITS_WORDS = {"glyph", "label", "operation", "request", "tool"}


def _plural(noun: str) -> str:
    if re.search("[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if noun.endswith(("s", "x", "z", "ch", "sh")) else f"{noun}s"


def _words(id_: str, entity: str) -> dict[str, str]:
    origin, icon, tint = f"http://{id_.replace('_', '-').rstrip('-')}.localhost:{PORT}", "list-checks", "teal"
    return {
        "id": id_,
        "ID": id_.upper(),
        "label": id_.replace("_", " ").strip().capitalize(),
        # A bare id, such as calendar or email, could hide a module of that name.
        "package": f"{id_}_app",
        "entity": entity,
        "Entity": entity.title().replace("_", ""),
        "plural": _plural(entity),
        "words": entity.replace("_", " "),
        "icon": icon,
        "tint": tint,
        "origin": origin,
        "register": f"rootdesk provider add {id_} {origin} --icon {icon} --tint {tint} >> .env",
    }


def _files(words: dict[str, str]) -> dict[Path, str]:
    files = {}
    for source in sorted(TEMPLATE.rglob("*.tmpl")):
        *folders, name = source.relative_to(TEMPLATE).with_suffix("").parts
        path = Path(*(words.get(folder, folder) for folder in folders), name.replace("dot-", "."))
        files[path] = Template(source.read_text(encoding="utf-8")).substitute(words)
    return files


def _check_entity(words: dict[str, str]) -> None:
    entity = words["entity"]
    if not re.fullmatch("[a-z]+(_[a-z]+)*", entity) or len(entity) > 20:
        raise Refused("An entity is up to 20 lower-case letters and underscores, such as booking.")
    code = ast.parse(_files(_words("x", "x"))[Path("x_app/app.py")])
    taken = _KITS_WORDS | {node.id for node in ast.walk(code) if isinstance(node, ast.Name)}
    names = {entity, words["plural"], words["Entity"]}
    if names & (taken | set(keyword.kwlist)) or hasattr(BaseModel, entity):
        raise Refused(
            f"The project's code needs the word {entity} for something else. Choose another entity."
        )


def create(name: str, entity: str) -> dict[str, str]:
    """Write the project into the folder `name`, and give the words that it was made with."""
    folder = Path(name)
    id_, entity = (re.sub("[- ]", "_", word.lower()) for word in (folder.name, entity))
    check_id(id_)
    if id_ in installed():
        raise Refused(f"There is already a provider {id_}. Choose another name.")
    _check_entity(words := _words(id_, entity))
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Refused(f"{folder} exists already, and was left as it is. Choose another name.")
    for path, text in _files(words).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
    # The key will be added to it.
    (folder / ".env").chmod(0o600)
    return words
