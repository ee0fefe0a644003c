import json
import re
import secrets
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import Queue

import pytest

from root_host.gateway import TOOLS
from root_host.launcher.serving import factories
from tests.faults.breaking import open_breakable
from tests.harness.desktop import reference_pass, step
from tests.harness.mcp import connect, token_for
from tests.harness.stack import Stack

SEARCH = [step("people", "customers.search_customers", query="lin chen")]
CREATE = [step("new", "customers.create_customer", name="Nobody", email="nobody@example.com")]


@pytest.fixture(scope="module")
def lasting_desktop(stack, chromium):
    desktop = open_breakable(chromium, stack)
    yield desktop
    desktop.page.context.close()


@pytest.fixture
def desktop(lasting_desktop):
    yield lasting_desktop
    lasting_desktop.ask("stop-everything")


def code(reply):
    return reply["error"]["code"]


@pytest.mark.parametrize(("mode", "revision"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
def test_a_client_drives_the_open_desktop_and_hears_of_progress(stack, desktop, mode, revision):
    heard, plan = Queue(), {"steps": reference_pass(secrets.token_hex(4), "okafor"), "wait_seconds": 25}

    async def progress(_done, _total, message):
        heard.put(message)

    token = token_for(stack, desktop.account, "Claude Code")
    with connect(stack.origin, token, mode=mode) as agent, ThreadPoolExecutor() as pool:
        assert agent.client.protocol_version == revision
        call = pool.submit(agent.use, "call_tool", "execute_workflow", plan, progress_callback=progress)
        while "cases: Save or reject" not in heard.get(timeout=30):
            pass
        desktop.press("Cases", "Save")
        reply = call.result()
    assert json.loads(reply.content[0].text) == reply.structured_content
    report = reply.structured_content["result"]
    assert (reply.is_error, report["status"]) == (False, "passed")
    assert report["steps"][-1]["receipt"]["proposer"] == "Claude Code"


def test_the_documented_python_client_runs(stack, desktop, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs/agents.md").read_text()
    example = re.search(r"(?s)```python\n(.*?)```", page)[1].replace("http://localhost:8000", stack.origin)
    monkeypatch.setenv("TOKEN", token_for(stack, desktop.account))
    with ThreadPoolExecutor() as pool:
        pool.submit(exec, example, {}).result()
    assert capsys.readouterr().out == "passed\n"


def test_the_tools_are_the_gateways_own(stack):
    with connect(stack.origin, token_for(stack, stack.account(), extras=["review_access"])) as agent:
        tools = {each.name: each for each in agent.use("list_tools").tools}
        refused = agent.use("call_tool", "inspect_workflow", {"workflow_id": 5})
    with connect(stack.origin, token_for(stack, stack.account())) as agent:
        assert tools.keys() - {each.name for each in agent.use("list_tools").tools} == {"review_access"}
    for name, declared in TOOLS.items():
        assert (tools[name].title, tools[name].input_schema) == (declared.title, declared.input_schema)
        assert tools[name].output_schema
    assert tools["inspect_workflow"].annotations.read_only_hint
    assert not tools["execute_workflow"].annotations.read_only_hint
    assert tools["open_window"].annotations.destructive_hint is False
    assert refused.is_error and "workflow_id" in refused.structured_content["error"]["message"]


def test_with_no_desktop_the_agent_is_told_what_to_open(stack):
    with connect(stack.origin, token_for(stack, stack.account())) as agent:
        assert stack.origin in agent.result("list_providers")["offline"]
        for name, arguments in [
            ("discover_capabilities", {}),
            ("execute_workflow", {"steps": SEARCH}),
            ("open_window", {"provider": "cases"}),
        ]:
            reply = agent.call(name, **arguments)
            assert (code(reply), stack.origin in reply["error"]["recovery"]) == ("DESKTOP_OFFLINE", True)


def test_a_token_stays_within_its_providers_its_reading_and_its_operator(stack, desktop):
    elsewhere = desktop.run([step("items", "catalog.search_products", query="mouse")])["workflow_id"]
    write = desktop.result("prepare_workflow", steps=CREATE)["workflow_id"]
    with connect(
        stack.origin, token_for(stack, desktop.account, providers=["customers"], read_only=True)
    ) as agent:
        assert agent.run(SEARCH)["status"] == "passed"
        offered = agent.result("discover_capabilities")["tools"]
        assert all(line.startswith("customers.") and "create_" not in line for line in offered)
        assert code(agent.call("execute_workflow", steps=CREATE)) == "TOOL_NOT_ALLOWED"
        assert code(agent.call("execute_workflow", steps=reference_pass())) == "FORBIDDEN"
        assert code(agent.call("execute_workflow", workflow_id=write)) == "FORBIDDEN"
        assert code(agent.call("inspect_workflow", workflow_id=elsewhere)) == "FORBIDDEN"
        assert code(agent.call("open_window", provider="cases")) == "FORBIDDEN"
    with connect(stack.origin, token_for(stack, stack.account())) as stranger:
        assert code(stranger.call("inspect_workflow", workflow_id=elsewhere)) == "NOT_FOUND"


def test_open_runs_are_limited(stack, desktop):
    with connect(stack.origin, token_for(stack, desktop.account)) as agent:
        for _ in range(20):
            agent.start(CREATE)
        assert (
            agent.call("execute_workflow", steps=SEARCH)["error"]["message"] == "The limit is 20 open runs."
        )


def test_calls_are_limited_per_operator(tmp_path):
    limit = {"ROOTDESK_ROOT_CALLS_PER_MINUTE": "3"}
    with Stack(tmp_path, apps={"root": factories()["root"]}, settings=limit) as stack:
        account = stack.account()
        with connect(stack.origin, token_for(stack, account)) as agent:
            assert all(agent.call("list_providers")["ok"] for _ in range(3))
        with connect(stack.origin, token_for(stack, account, "Another")) as agent:
            assert agent.call("list_providers")["error"]["message"] == "The limit is 3 calls a minute."
        with connect(stack.origin, token_for(stack, stack.account())) as colleague:
            assert colleague.call("list_providers")["ok"]
