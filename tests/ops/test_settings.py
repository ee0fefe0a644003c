"""docs/settings.md lists every setting with its true default, and nothing else."""

import re
from importlib import import_module

from shared_domain.hosting.settings import FromEnvironment, Hosted, Known
from tests.ops.programs import CHECKOUT


def classes(base):
    return [each for child in base.__subclasses__() for each in (child, *classes(child))]


def declared():
    for package in ("root_host", "providers", "shared_domain"):
        for file in (CHECKOUT / package).rglob("*.py"):
            if re.search(r"(?m)^class \w+\((FromEnvironment|Known|Hosted|Common|\w+Settings)\)", file.read_text()):
                import_module(".".join(file.relative_to(CHECKOUT).with_suffix("").parts))
    for settings in classes(FromEnvironment):
        for name, field in settings.model_fields.items():
            app = "" if not issubclass(settings, Known) else "<APP>_" if name in Hosted.model_fields else "ROOT_"
            yield f"ROOTDESK_{app}{name.upper()}", field


def as_documented(field):
    if field.is_required():
        return "required"
    return "none" if field.default in (None, "", []) else f"`{str(field.default).lower()}`"


def test_the_reference_is_complete():
    rows = re.findall(r"(?m)^\| `(ROOTDESK_\S+)` \| (.+?) \|", (CHECKOUT / "docs/settings.md").read_text())
    documented = {name: default.lower() for name, default in rows if not name.startswith("ROOTDESK_TEST_")}
    assert documented == {name: as_documented(field) for name, field in declared()}
