"""Whatever meets a Save, the run and the provider agree on one outcome."""

from contextlib import contextmanager, suppress

import pytest
from playwright.sync_api import Error, expect

from tests.faults import breaking
from tests.harness.mcp import connect, token_for


def commit_unheard(scene):
    """Save is committed, and neither the page nor Root has heard."""
    held = scene.hold("/app/save")
    scene.save()
    route = held()
    # The page's own cookie is partitioned, so the page sends the copy.
    scene.desktop.frame("Customers").evaluate(
        "(body) => fetch('/app/save', { method: 'POST', body }).then(() => {})", route.request.post_data
    )
    assert scene.state() == "saved"
    return route


@pytest.mark.parametrize("first", ["save", "cancel"])
def test_save_meets_cancel(scene, first):
    scene.reach_form()
    if first == "save":
        route = commit_unheard(scene)
    else:
        held = scene.hold("/app/save")
        scene.save()
        route = held()
    scene.desktop.result("cancel_workflow", workflow_id=scene.run)
    with scene.desktop.page.expect_response("**/app/save"):
        route.continue_()
    if first == "save":
        scene.assert_saved()
    else:
        scene.assert_unsaved("CANCELLED")


def test_save_arrives_just_after_expiry(scene_on, hasty):
    scene = scene_on(hasty)
    held = scene.hold("/app/save")
    scene.reach_form()
    scene.save()
    route = held()
    scene.desktop.ended(scene.run)
    with scene.desktop.page.expect_response("**/app/save"):
        route.continue_()
    scene.assert_unsaved("NO_RESPONSE")
    assert scene.state() == "expired"


def test_save_arrives_just_before_expiry_and_is_heard_of_after_it(scene_on, hasty):
    scene = scene_on(hasty)
    scene.reach_form()
    commit_unheard(scene)
    scene.assert_saved()


def test_a_call_that_arrives_after_its_own_withdrawal_opens_nothing(scene):
    held = scene.hold("/app/call", '"tool":"add_note"')
    scene.start()
    route = held()
    assert scene.desktop.result("cancel_workflow", workflow_id=scene.run)["status"] == "cancelled"
    with scene.desktop.page.expect_response("**/app/call"):
        route.continue_()
    assert scene.desktop.run(scene.steps()[:1])["status"] == "passed"
    expect(scene.desktop.app("Customers").get_by_text("Save or reject")).to_have_count(0)
    scene.assert_unsaved("CANCELLED")
    assert scene.state() == "withdrawn"


def test_a_save_that_cannot_be_asked_about_is_unknown_until_it_can(scene):
    scene.reach_form()
    commit_unheard(scene)
    scene.stack.kill("customers")
    try:
        scene.desktop.ask("nudge", provider="customers")
        report = scene.desktop.until(scene.run, lambda report: "unknown" in report)
        assert report["steps"][-1]["error"]["code"] == "OUTCOME_UNKNOWN"
    finally:
        scene.stack.revive("customers")
    scene.assert_saved()


@pytest.mark.parametrize("saved", [True, False])
def test_a_run_that_ended_with_its_desktop_away_is_settled_on_its_return(scene_on, hasty, saved):
    scene = scene_on(hasty)
    desktop = scene.desktop
    scene.reach_form()
    if saved:
        desktop.page.route("**/app/call", lambda route: route.abort())
        commit_unheard(scene)
    desktop.page.goto("about:blank")
    # Only a browser is sure to resolve a name under localhost.
    token, host = token_for(hasty, desktop.account), {"Host": hasty.origin.removeprefix("http://")}
    with connect(f"http://localhost:{hasty.ports['root']}", token, headers=host) as agent:
        report = agent.ended(scene.run)
    assert (report["status"], report["error"]["code"]) == ("failed", "OUTCOME_UNKNOWN")
    desktop.page.unroute("**/app/call")
    desktop.open().until(scene.run, lambda report: "unknown" not in report)
    if saved:
        scene.assert_saved()
    else:
        assert scene.state() == "expired"
        scene.assert_unsaved("NO_RESPONSE")


@contextmanager
def deployed(stack):
    child, before = stack.children["customers"], stack.children["customers"].factory
    child.factory = "tests.faults.variants:customers_deployed"
    breaking.restart(stack, "customers")
    try:
        yield
    finally:
        child.factory = before
        breaking.restart(stack, "customers")


def test_a_deploy_during_a_wait_stops_what_is_unsaved_and_hides_nothing_saved(scene_on, fragile):
    before_save, after_save = scene_on(fragile), scene_on(fragile, person=1)
    before_save.reach_form()
    after_save.reach_form()
    # Root hears nothing from this one until the deploy is done.
    after_save.desktop.page.route("**/app/call", lambda route: route.abort())
    commit_unheard(after_save)
    with deployed(fragile):
        before_save.save()
        before_save.assert_unsaved("TOOL_DRIFT")
        before_save.discard()
        after_save.desktop.page.unroute("**/app/call")
        after_save.desktop.reload()
        after_save.assert_saved()
    # Its window still lists the deployed tools, and other tests share it.
    before_save.desktop.reload()


def test_signing_out_during_a_wait_takes_the_form_back_and_keeps_the_typing(scene):
    desktop, stack = scene.desktop, scene.stack
    scene.reach_form()
    scene.field.fill(typed := f"{scene.text} unfinished")
    desktop.page.get_by_role("menuitem", name="Root").click()
    desktop.page.get_by_role("menuitem", name="Sign out").click()
    desktop.page.wait_for_url("**/sign-in*")
    with connect(stack.origin, token_for(stack, desktop.account)) as agent:
        assert agent.ended(scene.run)["status"] == "stopped"
    assert scene.state() == "withdrawn"

    desktop.page.context.add_cookies([stack.cookie(desktop.account)])
    desktop.open()
    expect(scene.field).to_have_value(typed)
    scene.discard()
    scene.assert_unsaved("STOPPED_BY_USER")


@pytest.mark.parametrize("hosts", ["fragile", "hasty"], ids=["cross-site", "same-site"])
def test_a_window_is_closed_in_the_middle_of_a_call(scene_on, hosts, request):
    scene = scene_on(request.getfixturevalue(hosts))
    desktop, held = scene.desktop, scene.hold("/app/call", '"tool":"add_note"')
    scene.start()
    route = held()
    desktop.page.get_by_role("button", name="Close Customers").click()
    expect(desktop.page.locator("iframe[title=Customers]")).to_have_count(0)
    with suppress(Error):
        route.continue_()
    scene.assert_unsaved("STOPPED_BY_USER")
    assert scene.state() == "withdrawn"
    assert desktop.run(scene.steps()[:2])["status"] == "passed"
