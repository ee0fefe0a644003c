import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

from providers import kit
from providers.kit import testing

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/kit.md").read_text()
EXAMPLE = re.compile(r"```python\n(.*?)```", re.S)
DOCUMENTED = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`]+)`", EXAMPLE.sub("", PAGE)))))
# What the kit itself uses of a provider.
INTERNAL = {"approves", "entity_of", "entity_typed", "snapshot_columns", "title_of", "proposing"}


def members(class_):
    return {name for name in vars(class_) if not name.startswith("_")} - INTERNAL


def options(*functions):
    return {name for each in functions for name in inspect.signature(each).parameters} - {"self"}


@pytest.mark.parametrize(
    "names",
    [
        {*kit.__all__, *testing.__all__},
        members(kit.Provider) | members(kit.Context) | members(kit.Done) | members(testing.Window),
        options(kit.Provider, kit.Provider.entity, kit.Provider.write, kit.Provider.page, kit.Change),
        set(re.findall(r"macro (\w+)", (ROOT / "providers/kit/templates/kit/macros.html").read_text())),
    ],
    ids=["names", "members", "options", "macros"],
)
def test_everything_public_is_documented(names):
    assert not names - DOCUMENTED


def test_the_examples_run_and_need_no_starlette(tmp_path):
    provider, test = EXAMPLE.findall(PAGE)
    (tmp_path / "garden/migrations").mkdir(parents=True)
    (tmp_path / "garden/__init__.py").write_text(provider)
    script = f"""
import sys
from garden import Plant, app
from providers.kit.testing import Served
from shared_domain.hosting.migrations import revise
{test}
revise("garden", "Create the garden")
test_a_plant_is_watered_once(lambda app: Served(app, "sqlite:///garden.db"))
assert "starlette" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
