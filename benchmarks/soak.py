"""The apps' memory and the tab's heap over 10,000 runs, every tenth of which saves a case."""

import json

from benchmarks.measure import megabytes, table
from benchmarks.unwatched import Unwatched
from tests.harness.desktop import reference_pass

CHECKPOINTS = (1_000, 2_500, 5_000, 7_500, 10_000)
BATCH = 10
RUNS = """async (count, steps) => {
  const { ask } = await import("/app/static/socket.js");
  for (let n = 0; n < count; n++) {
    const input = JSON.stringify({ steps: n % 10 ? steps.slice(n % 2 * 2, n % 2 * 2 + 2) : steps });
    const reply = await ask("gateway", { name: "execute_workflow", input, call: crypto.randomUUID() });
    if (reply.result?.status !== "passed") throw new Error(JSON.stringify(reply));
  }
}"""


def run(bench):
    stack = bench.stack()
    desktop, rows = Unwatched(bench, stack), []
    for done in range(BATCH, CHECKPOINTS[-1] + 1, BATCH):
        desktop.evaluate(f"({RUNS})({BATCH}, {json.dumps(reference_pass(customer='lovelace'))})")
        if done in CHECKPOINTS:
            memory = f"{megabytes(stack):.1f} MB", f"{megabytes(stack, 'root'):.1f} MB"
            rows.append((f"{done:,}", *memory, f"{desktop.heap_megabytes():.1f} MB"))
    table(("Runs", "Five apps", "Root alone", "The tab's heap"), rows)
