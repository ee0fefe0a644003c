"""Follows docs/providers.md outside the checkout: on free ports, and with no app that it does not use."""

import json
import os
import re
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

from playwright.sync_api import expect

from root_host.checker.checks import CHECKS
from tests.harness.desktop import PATIENCE, Desktop
from tests.harness.stack import free_ports
from tests.ops.programs import CHECKOUT, environment, program

GUIDE = (CHECKOUT / "docs/providers.md").read_text()


class Reader:
    def __init__(self, home, exits):
        self.home, self.folder, self.exits, self.running, self.said = home, home, exits, {}, {}
        self.port, *_, self.own_port = free_ports(9)
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        self.settings = {"PATH": path, "XDG_DATA_HOME": str(home), "ROOTDESK_PROVIDERS": "customers"}
        # The plug-ins that Root's own tests use are not the reader's, and are slow to load.
        self.settings["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"

    def keep_running(self, line, ready):
        name = line.split()[1]
        if before := self.running.get(name):
            before.terminate()
            before.wait()
        started = program(self.home / f"{name}.log", ["sh", "-c", f"exec {line}"], self.settings, self.folder)
        self.running[name] = self.exits.enter_context(started)
        self.running[name].prints(ready)

    def sh(self, text):
        for line in text.replace(":8100", f":{self.own_port}").splitlines():
            if line.startswith("cd "):
                self.folder /= line.removeprefix("cd ")
            elif line.startswith("rootdesk up"):
                apart = f"--port {self.port} --no-browser --data-dir {self.home / 'rootdesk'}"
                self.keep_running(f"{line} {apart}", "Ctrl-C")
            elif line == "rootdesk dev run":
                self.keep_running(line, "Ctrl-C")
            else:
                options = {"cwd": self.folder, "env": environment(self.settings), "text": True}
                done = subprocess.run(line, shell=True, capture_output=True, timeout=240, **options)
                assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
                self.said[line.split(" http")[0]] = done.stdout

    def diff(self, text):
        for name, hunk in re.findall(r"--- (\S+)\n((?:[ +].*\n)+)", text):
            file, before = self.folder / name, re.sub(r"(?m)^(\+.*\n| )", "", hunk)
            assert file.read_text().count(before) == 1
            file.write_text(file.read_text().replace(before, re.sub(r"(?m)^.", "", hunk)))


def test_the_guide_from_new_to_a_pass(tmp_path, chromium):
    blocks = re.findall(r"```(\w+)\n(.*?)```", GUIDE, re.S)
    assert [kind for kind, _ in blocks] == ["sh", "sh", "json", "diff", "python", "sh", "sh"]
    start, write, plan, change, addition, restart, check = (text for _, text in blocks)
    with ExitStack() as exits:
        reader = Reader(tmp_path, exits)
        reader.sh(start + write)
        printed = re.findall(r"(?m)^  (.+)", reader.said["rootdesk new planner"])
        assert printed == write.splitlines()[1:]

        context = exits.enter_context(closing(chromium.new_context(viewport={"width": 1440, "height": 900})))
        context.set_default_timeout(PATIENCE * 1000)
        desktop = Desktop(None, context.new_page(), None)
        desktop.page.goto(re.search(r"Sign in: (\S+)", reader.running["up"].output)[1])
        desktop.page.get_by_role("button", name="Open Planner", exact=True).wait_for()
        run = desktop.connected().start(**json.loads(plan))
        desktop.waiting(run, "planner")
        desktop.press("Planner", "Save")
        report = desktop.ended(run)
        assert report["status"] == "passed", report
        expect(desktop.app("Customers").get_by_role("heading", name="Lin Chen")).to_be_attached()

        reader.diff(change)
        with (reader.folder / "planner_app/app.py").open("a") as code:
            code.write(addition)
        reader.sh(restart)
        assert "1 passed" in reader.said["rootdesk dev test"]
        desktop.reload()
        expect(desktop.app("Planner").get_by_text("Notes", exact=True)).to_be_attached()
        context.close()

        reader.sh(check)
        assert f"{len(CHECKS)} passed, 0 failed, 0 skipped" in reader.said["rootdesk check"]
        assert "tried on 3 of 3 writes" in reader.said["rootdesk check"]
        with closing(sqlite3.connect(reader.folder / "planner.sqlite")) as database:
            ((title, notes, done, customer),) = database.execute(
                "SELECT title, notes, done, customer FROM planner_task"
            )
        assert (title, notes, done) == ("Call back", "", False)
        assert json.loads(customer).items() >= {"entity": "customers.customer", "label": "Lin Chen"}.items()
        assert (reader.folder / ".env").stat().st_mode & 0o077 == 0


def test_the_guide_lists_every_check():
    table = GUIDE.partition("| Check |")[2].partition("\n\n")[0]
    assert re.findall(r"(?m)^\| `(\w+)`", table) == [check.__name__ for check, _, _ in CHECKS]
