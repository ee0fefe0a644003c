"""The reference pass on small and large data, and a step in short and long plans."""

from benchmarks.measure import ms, passing, table, times
from benchmarks.unwatched import Unwatched
from tests.harness.desktop import reference_pass, step

ROWS = 100_000
QUERIES = ("lovelace", "okafor", "chen", "ada")


def _searches(count):
    return [
        step(f"s{n}", "customers.search_customers", query=QUERIES[n % len(QUERIES)]) for n in range(count)
    ]


def run(bench):
    stacks = {"Demo": bench.stack(), f"{ROWS:,} more rows": bench.stack(rows=ROWS)}
    agents = {name: bench.agent(Unwatched(bench, each)) for name, each in stacks.items()}
    plan = reference_pass(customer="lovelace")
    timings = bench.compare({name: passing(agent, plan) for name, agent in agents.items()})
    rows = [(name, *each.cells(), ms(each.median / len(plan))) for name, each in timings.items()]
    table(("Reference pass", "Median", "p95", "A step"), rows)

    timings = bench.compare({count: passing(agents["Demo"], _searches(count)) for count in (5, 256)}, 5)
    each = {count: timing.median / count for count, timing in timings.items()}
    rows = [(count, ms(each[count]), times(each[count] / each[5])) for count in each]
    table(("Searches in the plan", "A step", "Against 5"), rows)
