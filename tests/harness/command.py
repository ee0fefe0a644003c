"""The `rootdesk` command in a process of its own, forked from one that has imported the libraries."""

import io
import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path


def environment(settings=None):
    return {name: value for name, value in os.environ.items() if "ROOTDESK_" not in name} | (settings or {})


def _run(arguments, variables, typed, folder):
    for stream in (1, 2):
        os.dup2(os.open(folder / str(stream), os.O_WRONLY | os.O_CREAT), stream)
    os.environ.clear()
    os.environ.update(variables)
    sys.stdin = io.StringIO(typed)
    from root_host.cli import app

    app(arguments, prog_name="rootdesk")


def rootdesk(*arguments, settings=None, typed=""):
    arguments = list(map(str, arguments))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        given = arguments, environment(settings), typed, folder
        process = multiprocessing.get_context("forkserver").Process(target=_run, args=given)
        process.start()
        process.join(120)
        process.kill()
        process.join()
        printed = [(folder / str(stream)).read_text() for stream in (1, 2)]
    return subprocess.CompletedProcess(arguments, process.exitcode, *printed)
