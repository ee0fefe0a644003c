"""The judge of `scripts/chaos` can say no."""

from types import SimpleNamespace

import pytest

from tests.faults.chaos import judge

SAVED = {"status": "passed", "saved": ["case"], "steps": [{}] * 4 + [{"receipt": {"id": "r-4"}}, {}]}
UNSAVED = {"status": "cancelled", "steps": [{}] * 6}
STORED = [("r-4", '{"id": "r-4"}')]


@pytest.mark.parametrize(
    ("reports", "rows", "receipts", "pressed", "verdicts"),
    [
        ([SAVED], ["x edited"], STORED, True, set()),
        ([UNSAVED], ["x edited"], [("r-4-own", "{}")], True, set()),
        ([SAVED], ["x edited"] * 2, STORED, True, {"doubled"}),
        ([SAVED], [], [], True, {"lost", "misreported"}),
        ([SAVED], ["x"], STORED, True, {"lost"}),
        ([UNSAVED], ["x edited"], STORED, True, {"misreported"}),
        ([UNSAVED, SAVED], ["x edited"], STORED, True, {"misreported"}),
        ([SAVED], ["x edited"], STORED, False, {"unapproved"}),
        ([UNSAVED | {"status": "waiting"}], [], [], False, {"stuck"}),
        ([UNSAVED | {"status": "failed"}], [], [], False, {"broken off"}),
    ],
)
def test_verdicts(reports, rows, receipts, pressed, verdicts):
    def sql(app, query, **_values):
        return [] if app != "cases" else receipts if "operation" in query else [(row,) for row in rows]

    told = [report | {"workflow_id": "r"} for report in reports]
    trial = SimpleNamespace(marker="x", fault="cancel", reports=told, done=["save case"] * pressed)
    assert judge(SimpleNamespace(sql=sql), trial) == verdicts
