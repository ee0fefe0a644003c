"""Search, list and open at 10,000 and 1,000,000 rows, and memory there. Filling takes minutes."""

from functools import partial

import httpx2

from benchmarks.measure import megabytes, ms, table, timed, times
from providers.kit.samples import SAMPLER
from root_host.launcher.serving import factories

SIZES = (10_000, 1_000_000)
PLACES = {
    "List": "/customers",
    "Open": "/customers/-2000",
    "Search, one match": "/customers?query=lovelace",
    "Search, no match": "/customers?query=zqxj",
    "Search, a word in every row": "/customers?query=example",
    "Search, two common words": "/customers?query=example+com",
    "Search, two letters": "/customers?query=ma",
}


def _viewer(bench, stack):
    """Asks Customers' server for a page, as its window does. A browser would add the same to both sizes."""
    origin, port = stack.origins["customers"], stack.ports["customers"]
    visit = stack.sealer("customers").seal("visit", SAMPLER.model_copy(update={"role": "admin"}), 3600)
    headers = {"Host": origin.partition("//")[2], "Origin": origin, "Cookie": f"__Host-visit-{port}={visit}"}
    client = bench.enter_context(httpx2.Client(headers=headers, trust_env=False, timeout=60))

    def view(place):
        seconds, response = timed(client.post, f"http://127.0.0.1:{port}/app/view", json={"place": place})
        assert response.json()["view"]["place"].startswith("/customers"), response.text
        return seconds

    return view


def _measure(bench, database, stacks):
    viewers, rows = {size: _viewer(bench, stack) for size, stack in stacks.items()}, []
    for name, place in PLACES.items():
        small, large = bench.compare({size: partial(viewers[size], place) for size in SIZES}).values()
        rows.append((name, ms(small.median), ms(large.median), ms(large.p95), times(large / small)))
    table((database, *(f"{size:,} rows" for size in SIZES), "p95 there", "Ratio"), rows)


def run(bench):
    apps, postgres = {name: factories()[name] for name in ("root", "customers")}, bench.postgres()
    stacks = {SIZES[0]: bench.stack(rows=SIZES[0], apps=apps), SIZES[1]: bench.stack(rows=SIZES[1])}
    _measure(bench, "SQLite", stacks)
    bench.desktop(stacks[SIZES[1]]).run(playbook="customer_context", inputs={"customer": "lin"})
    print(f"All five apps at {SIZES[1]:,} rows: {megabytes(stacks[SIZES[1]]):.0f} MB\n", flush=True)

    stacks = {size: bench.stack(rows=size, apps=apps, postgres=postgres) for size in SIZES}
    for stack in stacks.values():
        # As autovacuum does within minutes.
        with stack.database("customers").engine.connect() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql(
                "VACUUM ANALYZE customer"
            )
    _measure(bench, "PostgreSQL", stacks)
