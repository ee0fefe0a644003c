"""Search, list and open at 10,000 and 1,000,000 rows, and memory there. Filling takes minutes."""

from functools import partial

import httpx2

from benchmarks.measure import Bench, megabytes, ms, table, timed, times
from providers.kit.serving.samples import SAMPLER

SIZES = (10_000, 1_000_000)
PLACES = {
    "customers": {
        "list": "/customers",
        "open": "/customers/-2000",
        "one match": "/customers?query=lovelace",
        "no match": "/customers?query=zqxj",
        "a word in every row": "/customers?query=example",
        "two common words": "/customers?query=example+com",
        "two letters": "/customers?query=ma",
        "twice two letters": "/customers?query=ma+ko",
    },
    "catalog": {
        "list": "/orders",
        "open": "/orders/-2000",
        "two letters": "/orders?query=ma",
        "a common status": "/orders?status=Delivered",
        "late": "/orders?late=true",
        "a common word, a rare status": "/orders?query=example&status=On+hold",
    },
    "cases": {
        "list": "/cases",
        "open": "/cases/-2000",
        "two letters": "/cases?query=ma",
        "a rare status": "/cases?status=Open",
        "a word and a common status": "/cases?query=chen&status=Resolved",
    },
}


def _viewer(bench, stack, app):
    """Asks an app's server for a page, as its window does. A browser would add the same to both sizes."""
    origin, port = stack.origins[app], stack.ports[app]
    visit = stack.sealer(app).seal("visit", SAMPLER.model_copy(update={"role": "admin"}), 3600)
    headers = {"Host": origin.partition("//")[2], "Origin": origin, "Cookie": f"__Host-visit-{port}={visit}"}
    client = bench.enter_context(httpx2.Client(headers=headers, trust_env=False, timeout=60))

    def view(place):
        seconds, response = timed(client.post, f"http://127.0.0.1:{port}/app/view", json={"place": place})
        assert response.json()["view"]["place"].startswith(place.partition("?")[0]), response.text
        return seconds

    return view


def _measure(bench, database, stacks):
    rows = []
    for app, places in PLACES.items():
        viewers = {size: _viewer(bench, stack, app) for size, stack in stacks.items()}
        for name, place in places.items():
            small, large = bench.compare({size: partial(viewers[size], place) for size in SIZES}).values()
            cells = ms(small.median), ms(large.median), ms(large.p95), times(large / small)
            rows.append((f"{app.capitalize()}: {name}", *cells))
    table((database, *(f"{size:,} rows" for size in SIZES), "p95 there", "Ratio"), rows)


def run(bench):
    with Bench(bench.browser, bench.rounds) as own:
        stacks = {size: own.stack(rows=size) for size in SIZES}
        _measure(own, "SQLite", stacks)
        own.desktop(stacks[SIZES[1]]).run(playbook="customer_context", inputs={"customer": "lin"})
        print(f"All five apps at {SIZES[1]:,} rows: {megabytes(stacks[SIZES[1]]):.0f} MB\n", flush=True)

    postgres = bench.postgres()
    stacks = {size: bench.stack(rows=size, postgres=postgres) for size in SIZES}
    for database in (stack.database(app) for stack in stacks.values() for app in PLACES):
        # As autovacuum does within minutes.
        with database.engine.connect() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql("VACUUM ANALYZE")
    _measure(bench, "PostgreSQL", stacks)
