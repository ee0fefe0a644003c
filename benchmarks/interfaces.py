"""The reference pass by each transport, gateway and database."""

from benchmarks.measure import passing, table, times
from benchmarks.work import person_script
from tests.harness.desktop import TOP_LEVEL_ONLY, reference_pass


def run(bench):
    plan, sqlite, postgres = (
        reference_pass(customer="lovelace"),
        bench.stack(),
        bench.stack(postgres=bench.postgres()),
    )
    native = bench.desktop(sqlite, script=person_script(sqlite))
    callers = {
        "In-page gateway, native WebMCP, SQLite": native,
        "Message channel": bench.desktop(sqlite, script=TOP_LEVEL_ONLY + person_script(sqlite)),
        "`/mcp`": bench.agent(native),
        "PostgreSQL": bench.desktop(postgres, script=person_script(postgres)),
    }
    timings = bench.compare({name: passing(caller, plan) for name, caller in callers.items()})
    first = next(iter(timings.values()))
    rows = [(name, *timing.cells(), times(timing / first)) for name, timing in timings.items()]
    table(("Reference pass", "Median", "p95", "Against the first"), rows)
