"""From `rootdesk up --demo` to a desktop that shows a window's records."""

import subprocess
import sys
from pathlib import Path
from time import perf_counter

from playwright.sync_api import expect

from benchmarks.measure import table
from tests.harness.desktop import Desktop
from tests.harness.stack import free_ports

ROUNDS = 3


def _start(bench, folder):
    command = [
        Path(sys.executable).with_name("rootdesk"),
        "up",
        "--demo",
        "--no-browser",
        "--data-dir",
        folder,
    ]
    with bench.browser.new_context() as context:
        desktop = Desktop(None, context.new_page(), None)
        began = perf_counter()
        with subprocess.Popen(
            [*command, "--port", str(free_ports(1)[0])], stdout=subprocess.PIPE, text=True
        ) as up:
            try:
                desktop.page.goto(next(line for line in up.stdout if line.startswith("Sign in")).split()[-1])
                expect(desktop.connected().show("Customers").get_by_role("listitem").first).to_be_visible()
                return perf_counter() - began
            finally:
                up.terminate()


def run(bench):
    used = bench.folder()
    sides = {
        "First start": lambda: _start(bench, bench.folder()),
        "Later starts": lambda: _start(bench, used),
    }
    timings = bench.compare(sides, ROUNDS)
    table(
        ("`rootdesk up --demo`", "Median", "p95"), [(name, *each.cells()) for name, each in timings.items()]
    )
