"""`rootdesk up`, from a wheel that is built as the Dockerfile builds it and unpacked outside the checkout."""

import os
import re
import shutil
import signal
import socket
import stat
import subprocess
import sys
import sysconfig
import venv
import zipfile
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from root_host.launcher.serving import factories
from shared_domain.hosting.exposure import holds_demo
from tests.faults.breaking import PLAIN
from tests.harness.command import rootdesk
from tests.harness.stack import free_ports
from tests.ops.programs import CHECKOUT, ROOTDESK, get, program, until

APPS = list(factories())


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A Python that has the wheel and the libraries, and cannot see the checkout."""
    folder = tmp_path_factory.mktemp("installed")
    (source := folder / "source").mkdir()
    for name in re.findall(r"(?m)^!(.+)$", (CHECKOUT / "deploy/Dockerfile.dockerignore").read_text()):
        if (CHECKOUT / name).is_dir():
            shutil.copytree(CHECKOUT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
        elif (CHECKOUT / name).exists():
            shutil.copy(CHECKOUT / name, source)
    wanted = {file.relative_to(source).as_posix() for file in source.glob("*/**/*") if file.is_file()}
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=source, check=True)

    venv.create(folder / "python", symlinks=True)
    (libraries,) = folder.glob("python/lib/*/site-packages")
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        assert wanted <= set(wheel.namelist())
        wheel.extractall(libraries)
    shutil.rmtree(source)
    (libraries / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "python/bin/python"


@contextmanager
def up(python, folder, port, *options, settings=None):
    command = [python, *ROOTDESK[1:], "up", "--port", str(port), "--data-dir", "data", *options]
    with program(folder / "log", command, settings, cwd=folder) as launcher:
        launcher.prints("Press Ctrl-C")
        yield launcher


def descendants(pid):
    listed = subprocess.run(["ps", "-A", "-o", "pid=", "-o", "ppid="], capture_output=True, text=True).stdout
    children = [int(line.split()[0]) for line in listed.splitlines() if int(line.split()[1]) == pid]
    return children + [each for child in children for each in descendants(child)]


def living(pids):
    command = ["ps", "-o", "stat=", "-p", ",".join(map(str, pids))]
    return [each for each in subprocess.run(command, capture_output=True).stdout.split() if each[:1] != b"Z"]


def test_the_installed_demo_starts_recovers_and_stops(installed, chromium, tmp_path):
    ports = free_ports(len(APPS))
    (browser := tmp_path / "browser").write_text('#!/bin/sh\nenv >environment\necho "$1" >opened\n')
    browser.chmod(0o700)
    with up(installed, tmp_path, ports[0], "--demo", settings={"BROWSER": str(browser)}) as launcher:
        assert [get(port, "/readyz") for port in ports] == [(200, "ok")] * len(APPS)
        link, _password = re.search(r"Sign in: (\S+)\nPassword: (\S+)\n", launcher.output).groups()
        until(lambda: (tmp_path / "opened").exists() and (tmp_path / "opened").read_text().strip() == link)
        assert "ROOTDESK_" not in (tmp_path / "environment").read_text()

        with chromium.new_context(**PLAIN) as context:
            page = context.new_page()
            page.goto(link)
            page.get_by_role("button", name="Open Customers", exact=True).click()
            customers = page.frame_locator('iframe[title="Customers"]')
            customers.get_by_role("searchbox").fill("okafor")
            expect(customers.get_by_text("Ada Okafor")).to_be_visible()

        for file in (tmp_path / "data", *(tmp_path / "data").iterdir()):
            assert stat.S_IMODE(file.stat().st_mode) & 0o077 == 0, file
        again = rootdesk("up", "--no-browser", "--port", ports[0], "--data-dir", tmp_path / "data")
        assert (again.returncode, "Another `rootdesk up`" in again.stderr) == (1, True)

        os.kill(descendants(launcher.pid)[-1], signal.SIGKILL)
        launcher.prints("was killed by signal 9")
        launcher.prints("is running again")
        assert all(get(port, "/readyz") for port in ports)

        saved = rootdesk("backup", tmp_path / "all.zip", "--data-dir", tmp_path / "data")
        assert re.findall(r"(?m)^(\w+): [\d,]+ rows", saved.stdout) == APPS

        started = descendants(launcher.pid)
        launcher.send_signal(signal.SIGINT)
        assert launcher.wait(30) == 0
        assert not living(started)
        assert "Traceback" not in launcher.output


def test_a_backup_starts_a_new_folder_and_a_killed_launcher_leaves_nothing(installed, stack, tmp_path):
    file, into = tmp_path / "all.zip", ("--data-dir", tmp_path / "data")
    rootdesk("backup", file, "--data-dir", stack.folder.path)
    assert "Aborted" in rootdesk("restore", file, *into, typed="n\n").stderr
    restored = rootdesk("restore", file, "--without-demo", *into, typed="y\n")
    assert restored.returncode == 0, restored.stderr

    with up(installed, tmp_path, free_ports(len(APPS))[0], "--no-browser") as launcher:
        assert "Password:" not in launcher.output
        started = descendants(launcher.pid)
        assert len(living(started)) >= len(APPS)
        launcher.kill()
        until(lambda: not living(started))
    for app in APPS:
        assert not holds_demo(f"sqlite:///{tmp_path}/data/{app}.sqlite")


def test_a_taken_port_is_named(tmp_path):
    ports = free_ports(len(APPS))
    with socket.create_server(("127.0.0.1", ports[2])):
        refused = rootdesk("up", "--no-browser", "--port", ports[0], "--data-dir", tmp_path)
    assert refused.returncode == 1
    assert f"Port {ports[2]}, which {APPS[2]} needs, is already in use" in refused.stderr


def test_an_app_that_cannot_start_is_named_and_its_database_is_not_forgotten(tmp_path):
    ports = free_ports(len(APPS))
    command = ("up", "--no-browser", "--port", ports[0], "--data-dir", tmp_path)
    urls = {"CASES": f"sqlite:///{tmp_path}/no/file", "ADMIN": "hunter2"}
    refused = rootdesk(*command, settings={f"ROOTDESK_{app}_DATABASE_URL": url for app, url in urls.items()})
    assert "hunter2" not in (tmp_path / "last-start.json").read_text()
    assert refused.returncode == 1
    assert "cases: The database failed: unable to open database file" in refused.stderr
    assert "Traceback" not in refused.stderr
    assert not any(get(port, "/healthz") for port in ports)
    assert "The last start had ROOTDESK_CASES_DATABASE_URL" in rootdesk(*command).stderr
