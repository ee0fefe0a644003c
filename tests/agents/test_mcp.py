import secrets

import pytest

from tests.harness.desktop import reference_pass
from tests.harness.mcp import connect, token_for


@pytest.mark.parametrize(("mode", "revision"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
def test_an_mcp_client_drives_the_open_desktop(stack, desktop, mode, revision):
    with connect(stack.origin, token_for(stack, desktop.account, "Claude Code"), mode=mode) as agent:
        assert agent.client.protocol_version == revision
        run = agent.start(reference_pass(secrets.token_hex(4), "okafor"))
        agent.waiting(run, "cases")
        desktop.press("Cases", "Save")
        report = agent.ended(run)
    assert report["status"] == "passed"
    assert report["steps"][-1]["receipt"]["proposer"] == "Claude Code"
