"""The size of the desktop's scripts and styles, and long tasks while dragging with eight windows open."""

import gzip

from benchmarks.measure import table
from tests.grants.outside import Sites, add

BUILT_IN = ("Customers", "Catalog", "Cases", "Lab")
MOVES = 600
WATCH = """() => {
  globalThis.long = [];
  new PerformanceObserver((list) => long.push(...list.getEntries())).observe({ type: "longtask" });
}"""
LOADED = """() => Promise.all(performance.getEntriesByType("resource").map((each) => each.name)
  .filter((name) => /\\.(js|css)$/.test(name)).map(async (name) => (await fetch(name)).text()))"""


def run(bench):
    desktop = bench.desktop(bench.stack())
    page, sites = desktop.page, bench.enter_context(Sites())
    sites.root = desktop.stack.origin
    bench.callback(sites.shutdown)
    added = [f"Site {number}" for number in range(8 - len(BUILT_IN))]
    for number, label in enumerate(added):
        tested = add(desktop, label, f"http://site{number}.localhost:{sites.server_port}/")
        tested.get_by_label("Grant lend", exact=True).wait_for()
        # Root asks before it reloads with a site open.
        desktop.page.get_by_role("button", name=f"Close {label}", exact=True).click()
        desktop.page.locator(f'iframe[title="{label}"]').wait_for(state="detached")
    for label in (*added, *BUILT_IN):
        desktop.show(label)
    assert page.locator("iframe:visible").count() == 8
    files = page.evaluate(LOADED)

    bar = desktop.window(BUILT_IN[-1]).locator(".titlebar h2")
    bar.hover()
    start = bar.bounding_box()
    page.evaluate(WATCH)
    page.mouse.down()
    for x, y in [(200, 200), (800, 500), (300, 450)]:
        page.mouse.move(x, y, steps=MOVES // 3)
    page.mouse.up()
    assert bar.bounding_box() != start
    size = sum(len(gzip.compress(text.encode())) for text in files)
    rows = [
        (
            f"The {len(files)} scripts and style sheets that the desktop loads, each gzipped",
            f"{size / 1000:.0f} KB",
        ),
        (f"Long tasks in {MOVES} pointer moves of a drag", page.evaluate("long.length")),
    ]
    table(("Measure", "Result"), rows)
