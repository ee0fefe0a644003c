"""A short round of `scripts/chaos`: each kind of fault once."""

import pytest
from mcp import MCPError

from tests.faults.chaos import play, stack_for
from tests.faults.trial import FAULTS
from tests.harness.desktop import step
from tests.harness.mcp import connect, token_for
from tests.harness.postgres import Postgres


def assert_clean_round(stack, chromium, seed):
    judged = play(stack, chromium, seed, range(len(FAULTS)), print)
    assert {str(trial): found for trial, found in judged.items() if found or not trial.injected} == {}


def test_one_node(tmp_path, chromium):
    with stack_for(tmp_path) as stack:
        assert_clean_round(stack, chromium, seed=1)


@pytest.fixture(scope="module")
def server():
    with Postgres() as own:
        yield own


@pytest.fixture(scope="module")
def nodes(server, tmp_path_factory):
    with stack_for(tmp_path_factory.mktemp("nodes"), postgres=server, nodes={"root": 2, "cases": 2}) as stack:
        yield stack


def test_two_nodes_on_postgresql(nodes, chromium):
    assert_clean_round(nodes, chromium, seed=2)


def test_an_unreachable_database_is_named_and_an_odd_title_does_not_block_it(nodes, server, open_desktop):
    desktop, search = open_desktop(nodes), [step("people", "customers.search_customers", query="lin")]
    with connect(nodes.origin, token_for(nodes, desktop.account)) as agent:
        assert agent.run(search, title="No\0text column takes this")["status"] == "passed"
        server.stop()
        try:
            with pytest.raises(MCPError, match="the database failed"):
                agent.run(search)
        finally:
            server.start()
        assert agent.run(search)["status"] == "passed"
