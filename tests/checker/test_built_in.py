import os
from unittest import mock

import pytest

from root_host.checker.checks import run
from root_host.checker.target import Target, locate
from shared_domain.manifest import installed


@pytest.mark.parametrize("name", installed())
def test_a_built_in_provider_passes_and_saves_nothing(chromium, stack, name):
    with mock.patch.dict(os.environ):
        provider, root = locate(stack.origins[name], None, stack.folder.path)
    assert (provider.id, root) == (name, stack.origin)

    report = run(chromium, Target(provider, root, patience=60))

    assert report.ok, [each for each in report.checks if each.problems]
    assert not report.blocked
    states = stack.sql(name, "SELECT DISTINCT state FROM operation WHERE workspace = 'rootdesk-check'")
    assert {state for (state,) in states} == {"withdrawn", "failed"}
