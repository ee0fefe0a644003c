"""An app's activity trail at 100 entries and at 100,000."""

from functools import partial

from sqlalchemy import insert, select

from benchmarks.measure import ms, table, timed, times
from providers.customers.app import app
from providers.kit.operating.operations import Operation
from providers.kit.testing import Served

SIZES = (100, 100_000)


def _window(bench, size):
    """One real Save, and copies of its entry."""
    served = Served(app, f"sqlite:///{bench.folder()}/customers.db")
    bench.callback(served.close)
    window = served.window()
    window.run("create_customer", name="Ada Lovelace", email="ada@example.com")
    with served.service.database.write("activity") as session:
        saved = dict(session.connection().execute(select(Operation.__table__)).mappings().one())
        session.connection().execute(
            insert(Operation), [saved | {"key": f"copy-{n}"} for n in range(size - 1)]
        )
    assert "Ada Lovelace" in window.go("/activity")
    return window


def run(bench):
    def seconds(window):
        return timed(window.request, "view", place="/activity")[0]

    small, large = bench.compare({size: partial(seconds, _window(bench, size)) for size in SIZES}).values()
    row = ("The Activity page", ms(small.median), ms(large.median), times(large / small))
    table(("Median, on SQLite", *(f"{size:,} entries" for size in SIZES), "Ratio"), [row])
