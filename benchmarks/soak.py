"""The apps' memory and the tab's heap over 10,000 runs, every tenth of which saves a case."""

from benchmarks.measure import megabytes, table
from benchmarks.work import person_script
from tests.harness.desktop import reference_pass

CHECKPOINTS = (1_000, 2_500, 5_000, 7_500, 10_000)
RUNS = """async ([count, steps]) => {
  const { ask } = await import("/app/static/socket.js");
  for (let n = 0; n < count; n++) {
    const input = JSON.stringify({ steps: n % 10 ? steps.slice(n % 2 * 2, n % 2 * 2 + 2) : steps });
    const reply = await ask("gateway", { name: "execute_workflow", input, call: crypto.randomUUID() });
    if (reply.result?.status !== "passed") throw new Error(JSON.stringify(reply));
  }
}"""


def _heap(page):
    """The desktop's and its frames' together, after collecting garbage."""
    used = 0
    for frame in page.frames:
        session = page.context.new_cdp_session(frame)
        session.send("HeapProfiler.collectGarbage")
        usage = session.send("Runtime.getHeapUsage")
        used += usage["usedSize"] + usage["embedderHeapUsedSize"]
        session.detach()
    return used / 2**20


def run(bench):
    stack = bench.stack()
    page, rows, done = bench.desktop(stack, script=person_script(stack), reduced_motion="reduce").page, [], 0
    # The pages still build every view. Painting them all would only take longer.
    page.evaluate("document.body.hidden = true")
    for checkpoint in CHECKPOINTS:
        page.evaluate(RUNS, [checkpoint - done, reference_pass(customer="lovelace")])
        rows.append((f"{checkpoint:,}", f"{megabytes(stack):.0f} MB", f"{_heap(page):.1f} MB"))
        done = checkpoint
    table(("Runs", "Five apps", "The tab's heap"), rows)
