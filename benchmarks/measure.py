"""What the benchmarks share: things to start and stop, timing, and tables."""

import os
import re
import statistics
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from sqlalchemy import create_engine

from tests.harness import mcp
from tests.harness.desktop import open_desktop
from tests.harness.postgres import Postgres
from tests.harness.stack import Stack

WARM_UP_ROUNDS = 2


class Bench(ExitStack):
    """Whatever it starts ends with it."""

    def __init__(self, browser, rounds):
        super().__init__()
        self.browser, self.rounds = browser, rounds

    def folder(self):
        return Path(self.enter_context(TemporaryDirectory(prefix="rootdesk-bench-")))

    def stack(self, **options):
        return self.enter_context(Stack(self.folder(), **options))

    def postgres(self):
        """With durable commits, as SQLite has them."""
        server = self.enter_context(Postgres())
        engine = create_engine(server.admin_url, isolation_level="AUTOCOMMIT")
        with engine.connect() as connection:
            connection.exec_driver_sql("ALTER SYSTEM SET fsync = on")
            connection.exec_driver_sql("SELECT pg_reload_conf()")
        engine.dispose()
        return server

    def desktop(self, stack, **options):
        desktop = open_desktop(self.browser, stack, **options)
        self.callback(desktop.page.context.close)
        return desktop

    def agent(self, desktop):
        token = mcp.token_for(desktop.stack, desktop.account)
        return self.enter_context(mcp.connect(desktop.stack.origin, token))

    def compare(self, sides, rounds=None):
        """Each side is a function that returns seconds. They take turns, so that noise falls on all alike."""
        samples = {name: [] for name in sides}
        for _ in range(WARM_UP_ROUNDS + (rounds or self.rounds)):
            for name, side in sides.items():
                samples[name].append(side())
        return {name: Timing(each[WARM_UP_ROUNDS:]) for name, each in samples.items()}


class Timing:
    def __init__(self, seconds):
        self.median = statistics.median(seconds)
        self.p95 = statistics.quantiles(seconds, n=20, method="inclusive")[-1]

    def __truediv__(self, other):
        return self.median / other.median

    def cells(self):
        return ms(self.median), ms(self.p95)


def timed(work, *arguments, **options):
    """The seconds that it took, and what it returned."""
    began = perf_counter()
    result = work(*arguments, **options)
    return perf_counter() - began, result


def passing(caller, steps):
    """A side for `compare`: one call that must pass."""

    def side():
        seconds, report = timed(caller.run, steps)
        assert report["status"] == "passed", report
        return seconds

    return side


def ms(seconds):
    return f"{seconds * 1000:,.{1 if seconds < 0.1 else 0}f} ms"


def times(ratio):
    return f"{ratio:.{2 if ratio < 2 else 1}f}x"


def table(head, rows):
    for cells in (head, ["---"] * len(head), *rows):
        print(f"| {' | '.join(map(str, cells))} |")
    print(flush=True)


def megabytes(stack, *apps):
    """The proportional set size, which counts a page that processes share only once."""
    rollups = "".join((each / "smaps_rollup").read_text() for each in processes(stack, *apps))
    return sum(map(int, re.findall(r"^Pss:\s+(\d+)", rollups, re.MULTILINE))) / 1024


def processes(stack, *apps):
    """Their folders in /proc, so what follows needs Linux. With no app named, all of them."""
    names = [name for app in apps or stack.nodes for name in stack.nodes[app]]
    return [Path(f"/proc/{stack.children[name].process.pid}") for name in names]


def processor_seconds(stack, *apps):
    ticks = [
        (each / "stat").read_text().rpartition(")")[2].split()[11:13] for each in processes(stack, *apps)
    ]
    return sum(int(user) + int(system) for user, system in ticks) / os.sysconf("SC_CLK_TCK")
