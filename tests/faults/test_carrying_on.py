"""After a fault, a run carries on where it was."""

import pytest
from playwright.sync_api import expect

from tests.faults import breaking
from tests.faults.chaos import assert_clean_round
from tests.harness.mcp import connect, token_for


def reload_frame(desktop):
    with desktop.page.expect_event("framenavigated"):
        breaking.reload_frame(desktop, "Customers")


FAULTS = {
    "reload of Root": lambda desktop: desktop.reload(),
    "reload of the frame": reload_frame,
    "dropped socket": breaking.drop_socket,
    "Use here": breaking.use_here,
    "kill -9 of Root": lambda desktop: breaking.restart(desktop.stack, "root"),
    "kill -9 of the provider": lambda desktop: breaking.restart(desktop.stack, "customers"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_pick_and_the_half_edited_form_come_back(scene, fault):
    desktop, calls = scene.desktop, []
    desktop.page.context.on(
        "request", lambda sent: sent.url.endswith("/app/call") and calls.append(sent.post_data_json["tool"])
    )
    scene.start("ada")
    desktop.waiting(scene.run, "customers")
    FAULTS[fault](desktop)
    desktop.press("Customers", "Pick Ada Okafor")

    expect(scene.field).to_have_value(scene.text)
    desktop.waiting(scene.run, "customers")
    scene.field.fill(edited := f"{scene.text} and half a")
    FAULTS[fault](desktop)
    expect(scene.field).to_have_value(edited)
    scene.save()
    scene.assert_saved(edited)
    assert [tool for tool in calls if tool != "settle"] == ["search_customers", "select_customer", "add_note"]


def test_a_socket_that_goes_silent_is_replaced(scene):
    page = scene.desktop.page
    scene.reach_form()
    breaking.mute_socket(scene.desktop)
    scene.save()
    with page.expect_websocket():
        breaking.skip_interval(scene.desktop)
        breaking.skip_interval(scene.desktop)
    scene.assert_saved()


def test_a_tab_does_not_lose_the_desktop_to_a_late_connection_of_its_own(scene):
    scene.reach_form()
    scene.desktop.page.evaluate("""() => new Promise((resolve) => {
      const current = faults.sockets.at(-1);
      current.addEventListener("close", () => resolve());
      new WebSocket(current.url);
    })""")
    scene.save()
    scene.assert_saved()


def test_a_frame_whose_server_dies_while_it_loads_comes_back(scene):
    scene.reach_form()
    page, held = scene.desktop.page, []
    page.route(
        f"{scene.stack.origins['customers']}/app/static/main.js", lambda route: held.append(route), times=1
    )
    with page.expect_response("**/healthz"), page.expect_request("**/main.js"):
        breaking.reload_frame(scene.desktop, "Customers")
    scene.stack.kill("customers")
    expect(scene.desktop.window("Customers").get_by_role("alert")).to_contain_text("cannot be reached")
    held[0].abort()
    scene.stack.revive("customers")
    scene.save()
    scene.assert_saved()


def test_the_frame_reloads_after_the_commit_and_before_the_reply(scene):
    scene.reach_form()
    breaking.lose_reply(scene.desktop.frame("Customers"), "/app/save", then_reload=True)
    scene.save()
    scene.assert_saved()


@pytest.mark.parametrize("tool", ["search_customers", "add_note"])
def test_the_frame_reloads_in_the_middle_of_a_call(scene, tool):
    scene.desktop.show("Customers")
    breaking.lose_reply(scene.desktop.frame("Customers"), f'"tool":"{tool}"', then_reload=True)
    with scene.desktop.page.expect_event("framenavigated"):
        scene.start()
    scene.desktop.waiting(scene.run, "customers")
    scene.save()
    scene.assert_saved()


def test_a_person_may_take_longer_than_any_call(scene):
    with connect(scene.stack.origin, token_for(scene.stack, scene.desktop.account)) as agent:
        scene.run = agent.start(scene.steps())
        agent.waiting(scene.run, "customers")
        assert agent.run(workflow_id=scene.run, wait_seconds=0.3)["status"] == "waiting"
        assert not agent.call("inspect_workflow", workflow_id=scene.run, wait_seconds=26)["ok"]
    scene.save()
    scene.assert_saved()


def test_a_provider_that_never_loads_fails_its_own_step_only(scene_on, hasty):
    scene = scene_on(hasty)
    desktop, held = scene.desktop, []
    search = [{"id": "cases", "tool": "cases.search_cases", "args": {"query": "late"}}]
    stuck = desktop.result("prepare_workflow", steps=search)["workflow_id"]
    desktop.page.route(f"{hasty.origins['cases']}/app/static/main.js", lambda route: held.append(route))
    with desktop.page.expect_request("**/main.js"):
        breaking.reload_frame(desktop, "Cases")
    desktop.start(workflow_id=stuck)

    assert desktop.run(scene.steps()[:2])["status"] == "passed"
    assert desktop.report(stuck)["status"] == "running"
    assert desktop.ended(stuck)["error"]["code"] == "PROVIDER_UNAVAILABLE"
    expect(desktop.window("Cases").get_by_role("alert")).to_contain_text("did not connect")

    desktop.page.unroute_all(behavior="ignoreErrors")
    assert desktop.run(search)["status"] == "passed"


def test_a_round_of_chaos(scene):
    """Last, since it leaves two more windows open. The round on two nodes is in tests/ops/test_nodes.py."""
    assert_clean_round(scene.desktop, seed=1)


def test_the_agent_hears_why_a_window_is_unavailable(scene_on, hasty):
    desktop = scene_on(hasty).desktop
    desktop.call("close_window", provider="cases")
    expect(desktop.page.locator("iframe[title=Cases]")).to_have_count(0)
    hasty.kill("cases")
    try:
        error = desktop.call("discover_capabilities", provider="cases")["error"]
    finally:
        hasty.revive("cases")
    assert error["code"] == "PROVIDER_UNAVAILABLE"
    assert hasty.origins["cases"] in error["message"]
