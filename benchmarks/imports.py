"""Imports customers and then their orders in a real browser, while a colleague keeps writing.

    python -m benchmarks.imports 10000 100000 [--postgres]

It reads processor time and memory from /proc, so it needs Linux.
"""

import argparse
import os
import re
import secrets
import statistics
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, sync_playwright

from benchmarks.measure import processes, processor_seconds
from shared_domain.claims import Launch
from tests.harness.desktop import Desktop, launch, open_desktop
from tests.harness.postgres import Postgres
from tests.harness.stack import Stack

HOUR = 3_600_000
ORDER_TITLES = (
    "Name,Email,Financial Status,Fulfillment Status,Currency,Shipping,Taxes,Total,Created at,"
    "Lineitem quantity,Lineitem name,Lineitem price,Lineitem sku"
)


def customers(count: int) -> Iterator[str]:
    yield "Name,Email,Phone"
    for n in range(count):
        yield f"Person Number{n},person{n}@example.org,+1 555 {n:07}"


def orders(count: int) -> Iterator[str]:
    yield ORDER_TITLES
    for n in range(count):
        sale = f"2026-11-03 14:22:10 -0500,2,Desk lamp {n % 50},10.00,LAMP-{n % 50}"
        yield f"#{n},person{n}@example.org,paid,fulfilled,USD,5.00,1.00,26.00,{sale}"


def peak_megabytes(stack: Stack, app: str) -> int:
    statuses = "".join((each / "status").read_text() for each in processes(stack, app))
    return max(map(int, re.findall(r"VmHWM:\s+(\d+)", statuses))) // 1024


@contextmanager
def colleague(stack: Stack, app: str, workspace: str) -> Iterator[list[tuple[float, int]]]:
    """Renews a sign-in twice a second, which takes the same lock as a Save. Gives each time and status."""
    writes, stop = [], threading.Event()
    usual = {"workspace": workspace, "operator": "colleague", "sign_in": "", "name": "", "role": "operator"}
    usual |= {"locale": "en", "time_zone": "UTC", "currency": "USD"}

    def write() -> None:
        while not stop.wait(0.5):
            token = stack.sealer(app).seal("launch", Launch(nonce=secrets.token_hex(8), **usual))
            host, started = {"Host": stack.origins[app].partition("//")[2]}, time.monotonic()
            with closing(HTTPConnection("127.0.0.1", stack.ports[app])) as connection:
                connection.request("POST", "/app/launch", f'{{"token": "{token}"}}', host)
                status = connection.getresponse().status
            writes.append((time.monotonic() - started, status))

    (thread := threading.Thread(target=write)).start()
    try:
        yield writes
    finally:
        stop.set()
        thread.join()


def measure(desktop: Desktop, label: str, file: Path, count: int) -> None:
    stack, app, window = desktop.stack, label.lower(), desktop.show(label)

    def until(text: str) -> None:
        window.get_by_text(text).or_(window.locator("#problem:visible")).wait_for(timeout=HOUR)
        assert window.get_by_text(text).is_visible(), window.locator("#problem").inner_text()

    desktop.press(label, "Import")
    idle, used, started = peak_megabytes(stack, app), processor_seconds(stack, app), time.monotonic()
    with colleague(stack, app, desktop.account.workspace) as writes:
        window.get_by_label("Choose a file").set_input_files(file)
        until(f"Add {count:,} {file.stem}")
        desktop.press(label, "Save")
        until(f"Added {count:,} {file.stem}")
    times, failed = [each for each, _ in writes], sum(status != 200 for _, status in writes)
    print(
        f"{count:,} {file.stem}: {time.monotonic() - started:.0f} s, "
        f"{processor_seconds(stack, app) - used:.1f} s of processor, "
        f"peak {peak_megabytes(stack, app)} MB ({idle} before); {len(times)} writes beside it: "
        f"median {statistics.median(times):.2f} s, slowest {max(times):.1f} s, {failed} failed; "
        f"load {os.getloadavg()[0]:.0f}",
        flush=True,
    )


def run(browser: Browser, count: int, postgres: bool) -> None:
    with ExitStack() as exits:
        folder = Path(exits.enter_context(TemporaryDirectory()))
        nodes = {"customers": 2, "catalog": 2}
        options = {"postgres": exits.enter_context(Postgres()), "nodes": nodes} if postgres else {}
        stack = exits.enter_context(Stack(folder / "data", demo=False, **options))
        desktop = open_desktop(browser, stack, stack.account(workspace="shop"))
        exits.callback(desktop.page.context.close)
        for label, rows in (("Customers", customers), ("Catalog", orders)):
            (file := folder / f"{rows.__name__}.csv").write_text("\n".join(rows(count)))
            measure(desktop, label, file, count)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int, nargs="+")
    parser.add_argument("--postgres", action="store_true", help="two processes of each app, taking turns")
    given = parser.parse_args()
    with sync_playwright() as playwright:
        chromium = launch(playwright)
        for rows in given.rows:
            run(chromium, rows, given.postgres)
