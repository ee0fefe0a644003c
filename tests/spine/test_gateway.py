"""The gateway as the page offers it."""

import json
import re
from importlib import import_module
from pathlib import Path

from playwright.sync_api import expect

from root_host.app import FEATURES
from root_host.gateway import TOOLS
from shared_domain.codes import Code
from tests.harness.desktop import bind, reference_pass, statuses, step

REFERENCE = (Path(__file__).parents[2] / "docs" / "gateway.md").read_text()

# Some of them add tools.
for feature in FEATURES:
    import_module(f"root_host.{feature}.feature")


def test_each_tool_is_registered_once_however_often_it_is_offered(desktop):
    names = [tool["name"] for tool in desktop.page.webmcp.tools()]
    assert {"list_providers", "execute_workflow", "close_window"} <= set(names) <= set(TOOLS)
    assert len(names) == len(set(names))

    desktop.show("Customers")
    frame = desktop.frame("Customers")
    count = frame.evaluate(
        """async () => {
          const { registerTools } = await import("/app/static/webmcp.js");
          const { handlers } = await import("/app/static/runtime.js");
          const call = (name, input) => handlers.call({ name, input });
          const again = () => registerTools(handlers.list(), call, [document.documentElement.dataset.root]);
          await Promise.all(Array.from({ length: 10 }, again));
          return [handlers.list().length, (await document.modelContext.getTools()).length];
        }"""
    )
    assert count[0] == count[1]
    assert desktop.run(reference_pass(customer="lin")[:2])["status"] == "passed"


def test_window_tools(desktop):
    for tool, state in [
        ("open", "open"),
        ("maximize", "maximized"),
        ("minimize", "minimized"),
        ("close", "closed"),
    ]:
        reply = desktop.call(f"{tool}_window", provider="catalog")
        assert (reply["changed"], reply["result"]["state"]) == (True, state)
        assert {each["id"]: each["window"] for each in desktop.result("list_providers")["providers"]}[
            "catalog"
        ] == state
    expect(desktop.page.locator("iframe[title=Catalog]")).to_have_count(0)
    assert desktop.call("open_window", provider="bank")["error"]["code"] == "UNKNOWN_PROVIDER"


def test_a_record_from_an_earlier_run_or_the_open_one_is_read_again(desktop):
    earlier = desktop.run(reference_pass(customer="lovelace")[:2])["workflow_id"]
    for source in (f"{earlier}/who", "selection/customers"):
        report = desktop.run([step("theirs", "cases.search_cases", customer=bind(source))])
        assert statuses(report) == {f"open:{source}": "passed", "theirs": "passed"}
        assert report["steps"][0]["label"] == "Ada Lovelace"


def test_a_view_that_is_not_drawn_yet_is_the_selection_and_yields_to_the_person(desktop):
    customers = desktop.show("Customers")
    frame = desktop.frame("Customers")
    # The moment for which a step's view is held lasts until the test ends it.
    frame.evaluate("""() => {
      const timers = [];
      window.setTimeout = (work) => timers.push(work);
      window.clearTimeout = (id) => (timers[id - 1] = null);
      window.elapse = () => timers.splice(0).forEach((work) => work?.());
    }""")
    opened = [step("it", "customers.open_customer", customer=bind("who"))]
    desktop.run([*reference_pass(customer="okafor")[:2], *opened])
    expect(customers.get_by_role("searchbox")).to_have_value("")
    [window] = [each for each in desktop.result("list_providers")["providers"] if each["id"] == "customers"]
    assert "Ada Okafor" in str(window["selection"])

    customers.get_by_role("searchbox").fill("lin chen")
    expect(customers.get_by_role("status")).to_have_text("1 customer")
    frame.evaluate("elapse()")
    expect(customers.get_by_role("searchbox")).to_have_value("lin chen")
    assert not any(each.get("selection") for each in desktop.result("list_providers")["providers"])

    desktop.run(reference_pass(customer="lovelace")[:2])
    frame.evaluate("elapse()")
    expect(customers.locator(".picked")).to_contain_text("Ada Lovelace")


def test_a_run_is_its_operators_alone(desktop, open_desktop, stack):
    run = desktop.run(reference_pass(customer="lin")[:2])["workflow_id"]
    other = open_desktop(stack)
    for action in ("inspect_workflow", "cancel_workflow", "execute_workflow"):
        assert other.call(action, workflow_id=run)["error"]["code"] == "NOT_FOUND"
    steps = [step("a", "customers.open_customer", customer=bind(f"{run}/who"))]
    assert other.call("prepare_workflow", steps=steps)["error"]["code"] == "INVALID_BIND"


def test_the_reference_names_every_tool_and_code():
    assert [name for name in [*TOOLS, *Code] if f"`{name}`" not in REFERENCE] == []


def resembles(shown, real):
    """The reference writes … for what differs from run to run."""
    if isinstance(shown, dict):
        return shown.keys() == real.keys() and all(resembles(shown[name], real[name]) for name in shown)
    if isinstance(shown, list):
        return len(shown) == len(real) and all(map(resembles, shown, real))
    return shown in ("…", real)


def test_the_references_examples_give_what_it_shows(desktop):
    blocks = re.findall(r"```json (\w+)\n(.*?)```", REFERENCE, re.DOTALL)
    assert len(blocks) >= 6
    for (tool, given), (_, shown) in zip(blocks[::2], blocks[1::2], strict=True):
        if "create_case" in given and "select_customer" in given:
            run = desktop.start(**json.loads(given))
            desktop.press("Customers", "Pick Ada Lovelace")
            desktop.app("Cases").get_by_label("Subject").fill("Does not charge")
            desktop.press("Cases", "Save")
            reply = desktop.call(tool, workflow_id=run)
        else:
            reply = desktop.call(tool, **json.loads(given))
        assert resembles(json.loads(shown), reply), json.dumps(reply)
