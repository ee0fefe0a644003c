"""Listing and searching one operator's history, at 100 runs and at 100,000."""

from functools import partial

from benchmarks.measure import table, timed
from root_host.inspector import history
from tests.desktop.test_history import add_indexed, new_database

SIZES = (100, 100_000)
SEARCHES = {"The newest page": "", "A word in every run": "refund", "A word in one old run": "c42x"}


def run(bench):
    databases = {size: new_database(f"sqlite:///{bench.folder()}/root.db") for size in SIZES}
    for size, database in databases.items():
        bench.callback(database.engine.dispose)
        add_indexed(database, range(size))

    def seconds(size, words):
        return timed(history.listed, databases[size], "sam", words)[0]

    rows = []
    for name, words in SEARCHES.items():
        timings = bench.compare({size: partial(seconds, size, words) for size in SIZES})
        rows.append([name, *(timings[size].cells()[0] for size in SIZES)])
    table(["Median, on SQLite", *(f"{size:,} runs" for size in SIZES)], rows)
