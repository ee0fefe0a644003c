"""Jinja as every app uses it: escaped, strict, and with icons."""

from functools import cache
from importlib.resources import files

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from lucide.jinja import lucide


@cache
def icon(name: str) -> str:
    return lucide(name, size=16, **{"class": "icon", "aria_hidden": "true"})


def initials(name: str) -> str:
    words = [word for word in name.split() if word[0].isalnum()]
    return "".join(word[0] for word in words[:1] + words[1:][-1:]).upper()


def environment(*packages: str) -> Environment:
    """Templates from each package's `templates` folder; the first to have a name wins."""
    loader = FileSystemLoader([str(files(package) / "templates") for package in packages])
    templates = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals["icon"] = icon
    templates.filters["initials"] = initials
    return templates
