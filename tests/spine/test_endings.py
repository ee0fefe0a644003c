"""The ways in which a wait ends."""

from playwright.sync_api import expect

from tests.harness.desktop import reference_pass, statuses, step
from tests.spine.helpers import ending, new_customer, stored


def proposed(desktop):
    steps, name = new_customer()
    run = desktop.start([*steps, step("later", "customers.search_customers", query="lin")])
    desktop.waiting(run, "customers")
    return run, name


def test_reject_cancel_and_stop_write_nothing(desktop, stack):
    run, rejected = proposed(desktop)
    desktop.press("Customers", "Reject")
    report = desktop.ended(run)
    assert ending(report) == ("failed", "REJECTED_BY_USER")
    assert statuses(report) == {"new": "failed", "later": "skipped"}

    run, cancelled = proposed(desktop)
    assert ending(desktop.result("cancel_workflow", workflow_id=run)) == ("cancelled", "CANCELLED")
    expect(desktop.app("Customers").get_by_role("button", name="Save", exact=True)).to_have_count(0)

    run, stopped = proposed(desktop)
    desktop.app("Customers").get_by_label("Name").press("Control+.")
    assert ending(desktop.ended(run)) == ("stopped", "STOPPED_BY_USER")
    assert [stored(stack, name) for name in (rejected, cancelled, stopped)] == [0, 0, 0]


def test_silence_times_out(open_desktop, odd_stack):
    steps, name = new_customer()
    assert ending(open_desktop(odd_stack).run(steps)) == ("failed", "NO_RESPONSE")
    assert not stored(odd_stack, name)


def test_take_control_holds_and_leaves_the_form_to_the_person(desktop, stack):
    run, name = proposed(desktop)
    desktop.window("Customers").get_by_role("button", name="Take control").click()
    assert ending(desktop.ended(run)) == ("stopped", "STOPPED_BY_USER")
    assert not stored(stack, name)

    desktop.reload()
    search = [step("a", "customers.search_customers")]
    assert ending(desktop.run(search)) == ("failed", "WINDOW_BUSY")
    assert desktop.call("minimize_window", provider="customers")["error"]["code"] == "WINDOW_BUSY"

    expect(desktop.app("Customers").get_by_label("Name")).to_have_value(name)
    desktop.press("Customers", "Save")
    expect(desktop.app("Customers").get_by_role("heading", name=name)).to_be_visible()
    query = "SELECT agent FROM operation WHERE operator = :id AND state = 'saved'"
    assert (stored(stack, name), stack.sql("customers", query, id=desktop.account.id)) == (1, [(None,)])

    desktop.window("Customers").get_by_role("button", name="Hand back").click()
    expect(desktop.window("Customers").get_by_role("button", name="Take control")).to_be_visible()
    reply = desktop.call("inspect_workflow", workflow_id=run)
    assert (reply["changed"], reply["result"]["status"]) == (False, "stopped")
    assert desktop.run(search)["status"] == "passed"


def test_none_of_these_and_no_match(desktop):
    run = desktop.start(reference_pass()[:2])
    desktop.waiting(run, "customers")
    desktop.press("Customers", "None of these")
    assert ending(desktop.ended(run)) == ("failed", "NO_MATCH")
    assert ending(desktop.run(reference_pass(customer="nobody at all")[:2])) == ("failed", "NO_MATCH")


def test_repeats_make_one_write_with_one_receipt(desktop, stack):
    steps, name = new_customer()
    run = desktop.start(steps, request_id="once")
    assert desktop.start(steps, request_id="once") == desktop.start(workflow_id=run) == run
    assert desktop.call("execute_workflow", steps=new_customer()[0], request_id="once")["ok"] is False
    desktop.waiting(run, "customers")
    desktop.app("Customers").get_by_role("button", name="Save", exact=True).dblclick()

    report = desktop.ended(run)
    assert (report["status"], report["saved"], stored(stack, name)) == ("passed", ["new"], 1)
    expect(desktop.app("Customers").get_by_role("heading", name=name)).to_be_visible()
    assert desktop.reload().run(steps, request_id="once") == desktop.run(workflow_id=run) == report
    assert stored(stack, name) == 1


def test_a_draft_makes_a_step_wait_and_keeps_its_window_open(desktop):
    customers = desktop.show("Customers")
    desktop.press("Customers", "New customer")
    customers.get_by_label("Name").fill("Half typed")
    run = desktop.start([step("a", "customers.search_customers", query="lin")])
    assert "draft" in desktop.waiting(run, "customers")["waiting"][0]["question"]
    expect(customers.get_by_label("Name")).to_have_value("Half typed")
    desktop.press("Customers", "Discard")
    assert desktop.ended(run)["status"] == "passed"

    desktop.press("Customers", "New customer")
    customers.get_by_label("Name").fill("Half typed")
    assert desktop.call("close_window", provider="customers")["error"]["code"] == "WINDOW_BUSY"


def test_runs_overlap_across_windows_and_queue_within_one(desktop):
    first = desktop.start(reference_pass()[:2])
    desktop.waiting(first, "customers")
    second = desktop.start([step("a", "customers.search_customers", query="lin")])
    assert desktop.run(reference_pass()[2:4])["status"] == "passed"
    assert statuses(desktop.report(second)) == {"a": "pending"}
    desktop.press("Customers", "Pick Ada Lovelace")
    assert desktop.ended(first)["status"] == desktop.ended(second)["status"] == "passed"
