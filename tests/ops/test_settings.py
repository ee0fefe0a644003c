"""docs/settings.md lists every setting with its true default, and nothing else."""

import re
from importlib import import_module

from shared_domain.hosting.settings import FromEnvironment, Hosted, Known
from tests.ops.programs import CHECKOUT


def classes(base):
    return [each for child in base.__subclasses__() for each in (child, *classes(child))]


def declared():
    packages = ("root_host", "providers", "shared_domain")
    sources = {file: file.read_text() for name in packages for file in (CHECKOUT / name).rglob("*.py")}
    for file, text in sources.items():
        if re.search(r"(?m)^class \w+\((FromEnvironment|Known|Hosted|Common|\w+Settings)\)", text):
            import_module(".".join(file.relative_to(CHECKOUT).with_suffix("").parts))
    for settings in classes(FromEnvironment):
        is_roots = any(f"{settings.__name__}.read(ROOT)" in text for text in sources.values())
        for name, field in settings.model_fields.items():
            is_any_apps = issubclass(settings, Known) and name in Hosted.model_fields
            yield f"ROOTDESK_{'<APP>_' if is_any_apps else 'ROOT_' * is_roots}{name.upper()}", field


def as_documented(field):
    if field.is_required():
        return "required"
    return "none" if field.default in (None, "", []) else f"`{str(field.default).lower()}`"


def test_the_reference_is_complete():
    rows = re.findall(r"(?m)^\| `(ROOTDESK_\S+)` \| (.+?) \|", (CHECKOUT / "docs/settings.md").read_text())
    documented = {name: default.lower() for name, default in rows if not name.startswith("ROOTDESK_TEST_")}
    assert documented == {name: as_documented(field) for name, field in declared()}
