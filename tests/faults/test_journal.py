"""Root's own database fails, or grows old."""

import resource
import time
from contextlib import contextmanager

import pytest
from sqlmodel import select

from root_host.app import migrate_root
from root_host.store.retention import RETENTION_DAYS, prune
from root_host.store.tables import RunRow, StepRow
from shared_domain.hosting.database import Database
from tests.faults import breaking


@contextmanager
def full_disk(stack):
    """The system refuses each write that Root's process makes to a file."""
    pid = stack.children["root"].process.pid
    before = resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
    try:
        yield
    finally:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, before)


def locked(stack):
    return stack.database("root").write("tests")


@pytest.mark.parametrize(("trouble", "reason"), [(full_disk, "disk"), (locked, "locked")])
def test_no_write_is_sent_while_it_cannot_be_journalled(scene, trouble, reason):
    scene.run = scene.desktop.result("prepare_workflow", steps=scene.steps())["workflow_id"]
    with trouble(scene.stack):
        error = scene.desktop.call("execute_workflow", workflow_id=scene.run, wait_seconds=1)["error"]
        assert (error["code"], reason in error["message"]) == ("ROOT_UNAVAILABLE", True)
        assert f"inspect workflow {scene.run}" in error["recovery"]
        assert scene.state() is None
    scene.save()
    scene.assert_saved()


def test_a_save_that_root_could_not_write_down_is_found_after_a_crash(scene):
    scene.reach_form()
    with full_disk(scene.stack):
        with scene.desktop.page.expect_response("**/app/save"):
            scene.save()
        assert not scene.desktop.call("inspect_workflow", workflow_id=scene.run, wait_seconds=25)["ok"]
        last = scene.stack.sql("root", "SELECT status FROM run WHERE id = :id", id=scene.run)
    breaking.restart(scene.stack, "root")
    assert last == [("waiting",)]
    scene.assert_saved()


def test_old_runs_are_pruned_unless_they_saved_or_are_unsettled(database_url):
    old = time.time() - RETENTION_DAYS * 24 * 3600 - 60
    kept = {
        "saved": {"saved": True},
        "unsettled": {"live": True},
        "recent": {"created_at": old + 120, "started_at": old + 120},
        "started lately": {"started_at": old + 120},
    }
    pruned = {"never started": {"started_at": None}} | {f"ended {n}": {} for n in range(250)}
    plain = dict.fromkeys(["workspace", "operator", "agent", "title", "request", "plan", "status"], "x")
    plain |= {"live": False, "saved": False, "created_at": old, "started_at": old}
    database = Database(database_url)
    migrate_root(database)
    with database.write("x") as session:
        for id_, own in (kept | pruned).items():
            session.add_all([RunRow(id=id_, **plain | own), StepRow(run_id=id_, position=0, progress="{}")])
    prune(database)
    with database.read() as session:
        left = set(session.exec(select(RunRow.id))), set(session.exec(select(StepRow.run_id)))
    database.engine.dispose()
    assert left == (set(kept), set(kept))
