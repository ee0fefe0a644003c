"""Runs the named benchmarks, or all of them, and prints Markdown tables."""

import argparse
import os
import platform
from importlib import import_module

from playwright.sync_api import sync_playwright

from benchmarks.measure import Bench
from tests.harness.desktop import launch

NAMES = (
    "jobs", "steps", "interfaces", "reading", "start", "weight",
    "history", "activity", "crowd", "soak", "rows",
)  # fmt: skip


def main():
    modules = {name: import_module(f"benchmarks.{name}") for name in NAMES}
    listing = "\n".join(f"  {name:12}{module.__doc__.splitlines()[0]}" for name, module in modules.items())
    parser = argparse.ArgumentParser(
        "scripts/bench", epilog=f"benchmarks:\n{listing}", formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--rounds", type=int, default=10, help="timed rounds of each measure (default 10)")
    options = parser.parse_args()
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"no benchmark is called {', '.join(unknown)}")
    with sync_playwright() as playwright:
        browser = launch(playwright)
        print(f"{os.cpu_count()} cores, Python {platform.python_version()}, Chromium {browser.version}")
        for name in options.names or NAMES:
            with Bench(browser, options.rounds) as bench:
                print(f"\n## {name}\n", flush=True)
                modules[name].run(bench)


if __name__ == "__main__":
    main()
