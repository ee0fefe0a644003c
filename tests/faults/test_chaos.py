"""A short round of `scripts/chaos` on one node. The round on two is in tests/ops/test_nodes.py."""

from contextlib import closing

from tests.faults.breaking import open_breakable
from tests.faults.chaos import assert_clean_round, stack_for


def test_one_node(tmp_path, chromium):
    with stack_for(tmp_path) as stack:
        desktop = open_breakable(chromium, stack)
        with closing(desktop.page.context):
            assert_clean_round(desktop, seed=1)
