"""A desktop in a Chromium that no driver watches, as an operator's is.

Playwright has every request, frame and tool call reported to it, which costs more than some steps do.
"""

import json
import os
import re
import subprocess
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from threading import Thread

from websockets import ConnectionClosed
from websockets.sync.client import connect

from benchmarks.work import person_script
from tests.harness.desktop import PATIENCE, browser_path

FLAGS = (
    "--headless --disable-gpu --enable-features=WebMCP --site-per-process --remote-debugging-port=0 "
    "--window-size=1440,900 --no-first-run --disable-background-networking --disable-component-update"
)


class Unwatched:
    def __init__(self, bench, stack):
        self.stack, self.account = stack, stack.account()
        self._ids, self._answers = count(1), {}
        flags = [*FLAGS.split(), f"--user-data-dir={bench.folder()}", *["--no-sandbox"] * (os.geteuid() == 0)]
        browser = subprocess.Popen([browser_path(), *flags], stderr=subprocess.PIPE, text=True)
        bench.enter_context(browser)
        address = next(found[0] for line in browser.stderr if (found := re.search(r"ws://\S+", line)))
        Thread(target=browser.stderr.read, daemon=True).start()
        self._socket = bench.enter_context(connect(address, proxy=None))
        bench.callback(self._send, "Browser.close")
        Thread(target=self._listen, daemon=True).start()

        self._send("Storage.setCookies", cookies=[stack.cookie(self.account)])
        target = self._send("Target.createTarget", url="about:blank").result()["targetId"]
        self._page = self._send("Target.attachToTarget", targetId=target, flatten=True).result()["sessionId"]
        self._send(
            "Target.setAutoAttach", self._page, autoAttach=True, waitForDebuggerOnStart=True, flatten=True
        )
        self._send("Page.navigate", self._page, url=stack.origin).result()
        self.evaluate("import('/app/static/gateway.js').then((gateway) => gateway.registered.promise)")

    def _send(self, method, session=None, **params):
        answer = self._answers[id_ := next(self._ids)] = Future()
        to = {"sessionId": session} if session else {}
        self._socket.send(json.dumps({"id": id_, "method": method, "params": params, **to}))
        return answer

    def _listen(self):
        """Gives each new page or frame the person, and is told of nothing else but its loading."""
        with suppress(ConnectionClosed):
            for message in map(json.loads, self._socket):
                if "id" in message:
                    self._answers.pop(message["id"]).set_result(message.get("result", message))
                elif message["method"] == "Target.attachedToTarget":
                    session = message["params"]["sessionId"]
                    self._send("Page.enable", session)
                    self._send(
                        "Page.addScriptToEvaluateOnNewDocument", session, source=person_script(self.stack)
                    )
                    self._send("Runtime.runIfWaitingForDebugger", session)

    def evaluate(self, expression):
        options = {"awaitPromise": True, "returnByValue": True}
        reply = self._send("Runtime.evaluate", self._page, expression=expression, **options).result(PATIENCE)
        assert "result" in reply and "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def heap_megabytes(self):
        """The desktop's and its frames' together, after collecting garbage."""
        used = 0
        for target in self._send("Target.getTargets").result()["targetInfos"]:
            if target["url"].startswith(tuple(self.stack.origins.values())):
                attached = self._send("Target.attachToTarget", targetId=target["targetId"], flatten=True)
                session = attached.result()["sessionId"]
                self._send("HeapProfiler.collectGarbage", session).result()
                usage = self._send("Runtime.getHeapUsage", session).result()
                used += usage["usedSize"] + usage["embedderHeapUsedSize"]
                self._send("Target.detachFromTarget", sessionId=session).result()
        return used / 2**20
