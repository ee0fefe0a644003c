"""One Root process with 1,000 simulated desktops that take 100 steps a second between them."""

import asyncio
import json
import random
import secrets
from contextlib import AsyncExitStack
from itertools import count
from time import perf_counter

from anyio.from_thread import start_blocking_portal
from websockets.asyncio.client import connect

from benchmarks.measure import Timing, megabytes, table, times
from providers.customers.app import app as customers
from root_host.launcher.serving import factories
from shared_domain.claims import Ticket
from shared_domain.outcomes import Outcome
from tests.harness.desktop import step

DESKTOPS, RATE, SECONDS = 1000, 100, 20
PLAN = json.dumps({"steps": [step("a", "customers.search_customers", query="ada")]})
TOOLS = json.dumps([tool.contract.model_dump() for tool in customers.tools.values() if tool.offered])
FOUND = {"search": {}, "total": 1, "rows": [{"label": "Ada Lovelace", "summary": "ada@example.com"}]}


class Tab:
    """Plays the desktop and its Customers window, so that only Root's own work is timed."""

    def __init__(self, socket, sealer):
        self.socket, self.sealer, self.ids, self.answers = socket, sealer, count(1), {}

    def _answer(self, name, data):
        if name == "list":
            return None if data["revision"] else {"revision": "1", "transport": "native", "tools": TOOLS}
        key = self.sealer.unseal("ticket", data["input"]["_ticket"], Ticket).key
        outcome = self.sealer.seal("outcome", Outcome(key=key, state="done", result=FOUND))
        return {"reply": json.dumps({"outcome": outcome})}

    async def serve(self):
        async for text in self.socket:
            message = json.loads(text)
            if "re" in message:
                self.answers.pop(message["re"]).set_result(message.get("data"))
            elif "id" in message:
                data = self._answer(message["name"], message["data"])
                await self.socket.send(json.dumps({"re": message["id"], "data": data}))

    async def step(self):
        """Seconds, or None for an error."""
        id_, began = next(self.ids), perf_counter()
        answer = self.answers[id_] = asyncio.get_running_loop().create_future()
        data = {"name": "execute_workflow", "input": PLAN, "call": secrets.token_hex(8)}
        await self.socket.send(json.dumps({"name": "gateway", "id": id_, "data": data}))
        reply = await answer
        return (
            perf_counter() - began
            if reply and reply["ok"] and reply["result"]["status"] == "passed"
            else None
        )


async def _steps(tabs, rate, seconds):
    """At random moments and without waiting for answers, as independent people would."""
    chance, due, started = random.Random(1), perf_counter(), []
    for _ in range(rate * seconds):
        due += chance.expovariate(rate)
        await asyncio.sleep(due - perf_counter())
        started.append(asyncio.create_task(chance.choice(tabs).step()))
    results = await asyncio.gather(*started)
    return Timing([each for each in results if each]), results.count(None)


async def _measure(stack, cookies):
    async with asyncio.TaskGroup() as serving, AsyncExitStack() as sockets:

        async def open_tab(cookie):
            address = f"ws://localhost:{stack.ports['root']}/socket?tab=simulated&take"
            headers = {"Origin": stack.origin, "Cookie": f"{cookie['name']}={cookie['value']}"}
            socket = await sockets.enter_async_context(
                connect(address, additional_headers=headers, proxy=None)
            )
            await socket.recv()
            tab = Tab(socket, stack.sealer("customers"))
            serving.create_task(tab.serve())
            await tab.step()
            return tab

        tabs = [await open_tab(cookies[0])]
        idle, before = await _steps(tabs, RATE // 10, SECONDS), megabytes(stack, "root")
        tabs += [await open_tab(cookie) for cookie in cookies[1:]]
        return idle, await _steps(tabs, RATE, SECONDS), megabytes(stack, "root") - before


def run(bench):
    stack = bench.stack(apps={name: factories()[name] for name in ("root", "customers")})
    cookies = [stack.cookie(stack.account()) for _ in range(DESKTOPS)]
    with start_blocking_portal() as portal:
        (idle, idle_errors), (busy, errors), grown = portal.call(_measure, stack, cookies)
    rows = [
        (f"1 desktop, {RATE // 10} steps a second", *idle.cells(), times(1), idle_errors),
        (f"{DESKTOPS:,} desktops, {RATE} steps a second", *busy.cells(), times(busy.p95 / idle.p95), errors),
    ]
    table(("A one-step run", "Median", "p95", "p95 against idle", "Errors"), rows)
    print(f"Root's memory: {grown * 1024 / DESKTOPS:.0f} KB a desktop\n")
