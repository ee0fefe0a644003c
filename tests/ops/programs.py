"""Real processes for tests: starting them, reading what they print, and asking them over HTTP."""

import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

from tests.harness.command import environment

CHECKOUT = Path(__file__).parents[2]
ROOTDESK = (sys.executable, "-c", "from root_host.cli import app; app()")


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result


def get(port, path, host=None):
    """The status and the text, or nothing if no one listens."""
    with suppress(ConnectionError), closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        connection.request("GET", path, headers={"Host": host} if host else {})
        response = connection.getresponse()
        return response.status, response.read().decode()
    return None


class Program(subprocess.Popen):
    @property
    def output(self):
        return self.log.read_text()

    def prints(self, text):
        until(lambda: text in self.output or self.poll() is not None)
        assert text in self.output, self.output


@contextmanager
def program(log, command, settings=None, cwd=CHECKOUT):
    with log.open("w") as output:
        process = Program(command, env=environment(settings), cwd=cwd, stdout=output, stderr=output)
    process.log = log
    with process:
        try:
            yield process
        finally:
            process.kill()
