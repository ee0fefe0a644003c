from math import inf

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared_domain.codes import Code, fault
from shared_domain.outcomes import Outcome
from tests.workflow.shop import (
    CASE,
    CREDIT,
    CUSTOMER,
    PURGE,
    QUICK,
    QUOTE,
    REFERENCE,
    WHO,
    Desk,
    done,
    frozen,
    journalled,
    pick,
    snapshot,
    step,
    to,
    waiting,
    withdrawn,
)
from workflow.report import report
from workflow.run import Run

CANCEL = fault(Code.CANCELLED, "Cancelled.")
LOOK = step("look", "cases.search_cases")


def failed(step, code):
    return Outcome(key=step.key, state="failed", error=fault(code, "No."))


def statuses(run):
    return [each.status for each in run.steps.values()]


def asked(desk, *steps):
    """A run whose credit waits for Save."""
    run = desk.start(CREDIT, *steps)
    desk.answer("credit", waiting)
    return run


def cancel(desk, run):
    desk.engine.end(run, CANCEL, desk.now)
    desk.tick()


def in_doubt(desk, *steps):
    run = desk.start(CREDIT, *steps)
    desk.tick(15)
    assert (run.status, run.ending.code, run.live) == ("failed", Code.OUTCOME_UNKNOWN, True)
    assert desk.asking == {"credit": "withdraw"}
    return run


def test_the_reference_pass(desk):
    run = desk.start(*REFERENCE)
    assert desk.asking == {"whos": "call", "whats": "call"}
    desk.answer("whos")
    assert desk.arguments["who"] == {"from": {"query": "ada"}}
    desk.answer("who", waiting)
    desk.finish(run)
    assert (run.status, statuses(run)) == ("waiting", ["passed", "waiting", "passed", "passed", "pending"])
    desk.engine.nudge("customers", desk.now)
    desk.tick()
    assert desk.asking == {"who": "settle"}
    desk.finish(run)
    assert desk.arguments["case"]["customer"]["fields"] == {"name": "Ada Lovelace"}
    assert (run.status, run.live, desk.engine.wake_at()) == ("passed", False, inf)


def test_starting_twice_sends_once(desk):
    run = Run("run", "Agent", frozen([CREDIT]))
    desk.engine.start(run, 0)
    desk.engine.start(run, 0)
    desk.tick()
    desk.engine.start(run, 0)
    assert desk.engine.tick(0) == []
    assert desk.finish(run).status == "passed"
    assert desk.engine.runs == []


def test_runs_overlap_across_windows_and_queue_within_one(desk):
    asked(desk)
    for id in ("first", "second"):
        desk.start(step(id, "cases.search_cases"))
        desk.tick(1)
    desk.start(QUOTE)
    assert list(desk.open) == ["quote"]
    desk.answer("quote")
    desk.tick(5)
    desk.answer("credit")
    assert list(desk.open) == ["first"]


def test_a_record_that_the_run_changed_travels_on_in_its_new_state(desk):
    notes = [step(id, "customers.add_note", customer=to("who"), text="Hi") for id in "ab"]
    desk.start(*WHO, *notes)
    desk.answer("whos")
    desk.answer("who", record=snapshot(CUSTOMER) | {"picked_by": "person"})
    desk.answer("a", record=snapshot(CUSTOMER, version=2))
    assert desk.arguments["b"]["customer"].items() >= {"version": 2, "picked_by": "person"}.items()


def test_a_whole_answer_can_be_bound(desk):
    desk.finish(desk.start(QUOTE, step("a", "catalog.archive", why=to("quote"))))
    assert desk.arguments["a"] == {"why": {"price": "9.50", "days": 3}}


@pytest.mark.parametrize("fields", [{"customer": snapshot(CUSTOMER)}, {}])
def test_an_empty_output_is_left_out_unless_it_is_required(desk, fields):
    again = step("a", "cases.create_case", customer=to("it.customer"), product=to("it.product"), subject="x")
    run = desk.start(*pick("it", CASE), again)
    desk.answer("its")
    desk.answer("it", record=snapshot(CASE, **fields))
    desk.finish(run)
    if fields:
        assert set(desk.arguments["a"]) == {"customer", "subject"}
    else:
        assert (run.ending.code, run.ending.step) == (Code.NO_MATCH, "a")
        assert run.ending.message == f"“{snapshot(CASE)['label']}” has no customer."


def test_the_first_failure_withdraws_waits_and_skips_the_rest(desk):
    run = asked(desk, QUOTE, PURGE)
    desk.answer("quote", failed, code=Code.POLICY_REFUSED)
    assert (run.ended, desk.asking) == (False, {"credit": "withdraw"})
    desk.answer("credit", withdrawn)
    assert (run.status, statuses(run)) == ("failed", ["cancelled", "failed", "skipped"])


@pytest.mark.parametrize(
    ("after", "outcome", "status"),
    [([], withdrawn, "cancelled"), ([], done, "passed"), ([PURGE], done, "cancelled")],
)
def test_the_provider_decides_between_save_and_cancel(desk, after, outcome, status):
    run = asked(desk, *after)
    cancel(desk, run)
    assert not run.ended
    desk.answer("credit", outcome)
    assert (run.status, "saved" in report(run), desk.open) == (status, outcome is done, {})


def test_a_call_that_was_overtaken_is_not_sent(desk):
    run = Run("run", "Agent", frozen([CREDIT]))
    desk.engine.start(run, 0)
    (request,) = desk.engine.tick(0)
    cancel(desk, run)
    assert (desk.engine.sending(request, 0), run.status, run.live) == (None, "cancelled", False)


def test_take_control_stops_the_run_and_refuses_new_steps(desk):
    run = asked(desk)
    desk.engine.controlled.add("cases")
    assert desk.start(LOOK).ending.code is Code.WINDOW_BUSY
    assert desk.arguments["credit"] == {"key": "run1-0", "withdraw": True, "keep": True}
    desk.answer("credit", withdrawn)
    desk.engine.controlled.clear()
    desk.tick(60)
    assert (run.status, run.ending.code, desk.open) == ("stopped", Code.STOPPED_BY_USER, {})


def test_take_control_keeps_the_form_of_a_run_that_was_being_cancelled(desk):
    desk.engine.end(asked(desk), CANCEL, 0)
    desk.engine.controlled.add("cases")
    desk.tick()
    assert desk.arguments["credit"]["keep"]


def test_a_lost_call_is_sent_again_until_its_time_is_up(desk):
    run = desk.start(QUOTE)
    desk.lose("quote")
    desk.tick(desk.engine.wake_at())
    desk.lose("quote")
    desk.tick(15)
    assert run.ending.message == "catalog is unavailable: its window did not load."
    assert not run.live


def test_an_outcome_for_another_step_is_not_believed(desk):
    run = desk.start(CREDIT)
    desk.answer("credit", lambda step: done(step).model_copy(update={"key": "other-0"}))
    assert (run.status, run.steps["credit"].progress.saved) == ("running", False)


@pytest.mark.parametrize(
    ("after", "outcome", "status"),
    [([], withdrawn, "failed"), ([], done, "passed"), ([PURGE], done, "failed")],
)
def test_a_write_in_doubt_is_settled_after_its_run_ended(desk, after, outcome, status):
    run = in_doubt(desk, *after)
    desk.answer("credit", outcome)
    shown = report(run)
    assert (run.status, run.live, "saved" in shown, "unknown" in shown) == (
        status,
        False,
        outcome is done,
        False,
    )
    assert run.ending.code is Code.PROVIDER_UNAVAILABLE
    assert ("was saved" in run.ending.message) == (outcome is done)
    assert not desk.open


def test_drift_on_a_retry_does_not_blame_a_step_that_was_saved(desk):
    run = desk.start(CREDIT, PURGE)
    desk.lose("credit")
    desk.tick(1)
    desk.engine.refused(desk.open.pop("credit"), fault(Code.TOOL_DRIFT, "Changed."), desk.now)
    desk.tick()
    desk.answer("credit")
    assert (statuses(run), run.ending.recovery) == (["passed", "skipped"], "Run the skipped steps only.")


def test_a_late_pick_does_not_revive_its_run(desk):
    run = desk.start(*WHO)
    desk.answer("whos")
    desk.tick(15)
    desk.answer("who")
    assert (run.status, run.ending.code, run.live) == ("failed", Code.PROVIDER_UNAVAILABLE, False)


def test_no_call_enters_a_window_until_its_old_form_is_withdrawn(desk):
    in_doubt(desk)
    desk.start(LOOK)
    assert list(desk.open) == ["credit"]
    assert desk.engine.wake_at() > desk.now
    desk.answer("credit", withdrawn)
    assert list(desk.open) == ["look"]


@pytest.mark.parametrize("damage", [{"result": {}}, {"receipt": None}])
def test_a_malformed_outcome_cannot_hide_a_save(desk, damage):
    run = desk.start(CREDIT)
    desk.answer("credit", lambda step: done(step).model_copy(update=damage))
    assert (report(run)["saved"], run.ending.code) == (["credit"], Code.INVALID_OUTPUT)
    assert "do not repeat" in run.ending.recovery


@pytest.mark.parametrize("expires_in", [None, 0, -1, 1e9, float("nan")])
def test_a_wait_that_never_expires_is_taken_back(desk, expires_in):
    run = desk.start(CREDIT)
    while desk.asking != {"credit": "withdraw"}:
        desk.answer("credit", waiting, expires_in=expires_in)
        if not desk.open:
            assert desk.engine.wake_at() >= desk.now + 0.25
            desk.tick(5)
        assert desk.now <= 320
    desk.answer("credit", withdrawn)
    assert (run.ending.code, desk.now) == (Code.NO_RESPONSE, 320)


def test_a_nudge_in_mid_flight_is_not_lost(desk):
    desk.start(CREDIT)
    desk.engine.nudge("cases", 0)
    desk.answer("credit", waiting)
    assert desk.asking == {"credit": "settle"}


def test_a_draft_gets_the_persons_time(desk):
    run = desk.start(LOOK)
    for _ in range(60):
        assert not run.ended
        desk.engine.blocked(desk.open.pop("look"), desk.now)
        assert "draft" in report(run)["waiting"][0]["question"]
        desk.tick(5)
    assert run.ending.code is Code.NO_RESPONSE


def test_runs_outlast_a_short_absence_of_the_desktop(desk):
    run = asked(desk)
    desk.engine.disconnect(desk.now)
    desk.tick(299)
    assert report(run)["unknown"] == ["credit"]
    desk.engine.connect(desk.now)
    desk.tick()
    assert desk.finish(run).status == "passed"


def test_runs_lapse_without_a_desktop_and_writes_are_settled_on_its_return(desk):
    writing, queued, reading = asked(desk), desk.start(LOOK), desk.start(QUOTE)
    desk.open.clear()
    desk.engine.disconnect(desk.now)
    desk.tick(desk.engine.wake_at())
    assert [run.ending.code for run in (writing, queued, reading)] == [
        Code.OUTCOME_UNKNOWN,
        Code.DESKTOP_OFFLINE,
        Code.DESKTOP_OFFLINE,
    ]
    assert desk.engine.wake_at() == inf
    desk.engine.connect(desk.now)
    desk.tick()
    desk.answer("credit", withdrawn)
    assert writing.ending.code is Code.DESKTOP_OFFLINE


def test_a_cancelled_write_in_doubt_is_not_to_be_repeated(desk):
    run = asked(desk)
    desk.engine.disconnect(desk.now)
    cancel(desk, run)
    shown = report(run)
    assert (shown["status"], shown["unknown"]) == ("cancelled", ["credit"])
    assert shown["error"]["code"] == "OUTCOME_UNKNOWN"


def test_a_run_carries_on_from_its_journal(desk):
    run = desk.start(*REFERENCE)
    desk.answer("whos")
    desk.answer("who", waiting)
    desk.answer("whats")
    later = Desk()
    run = later.resume(journalled(run))
    assert later.asking == {"who": "settle", "what": "call"}
    assert later.arguments["what"] == desk.arguments["what"]
    assert later.finish(run).status == "passed"


CHOICES = [CREDIT, PURGE, QUOTE, LOOK, step("x", "catalog.archive"), step("x", "customers.search_customers")]


@QUICK
@given(
    st.lists(st.lists(st.sampled_from(CHOICES), min_size=1, max_size=5), min_size=1, max_size=3), st.data()
)
def test_one_step_a_window_and_writes_in_plan_order(plans, data):
    desk = Desk()
    runs = [
        desk.start(*(each.model_copy(update={"id": f"r{r}s{n}"}) for n, each in enumerate(plan)))
        for r, plan in enumerate(plans)
    ]
    while desk.open:
        windows = [request.step.provider for request in desk.open.values()]
        assert len(windows) == len(set(windows))
        for current in desk.engine.active:
            for earlier in list(current.run.steps.values())[: current.position]:
                if earlier.provider == current.provider or earlier.kind == current.kind == "write":
                    assert earlier.status == "passed"
        id = data.draw(st.sampled_from(sorted(desk.open)))
        if desk.asking[id] == "withdraw":
            desk.answer(id, withdrawn)
        elif data.draw(st.integers(0, 9)) < 9:
            desk.answer(id)
        else:
            desk.answer(id, failed, code=Code.POLICY_REFUSED)
            desk.open = {id: request for id, request in desk.open.items() if request.step.active}
    assert all(run.ended and not run.live for run in runs)
    assert all(journalled(run).status == run.status for run in runs)


def referred(desk, *steps):
    """A run whose credit the operator has saved, and which now waits on an approver."""
    run = asked(desk, *steps)
    desk.tick(5)
    desk.answer("credit", with_colleague)
    return run


def with_colleague(step):
    return Outcome(key=step.key, state="waiting", question="Approve?", colleague=True, expires_in=7 * 86400)


def test_a_wait_on_a_colleague_frees_the_window_and_outlasts_take_control(desk):
    run = referred(desk)
    other = desk.start(LOOK)
    desk.answer("look")
    assert other.status == "passed"
    desk.engine.controlled.add("cases")
    desk.tick(30)
    assert (report(run)["waiting"][0]["colleague"], desk.asking) == (True, {"credit": "settle"})
    assert desk.finish(run).status == "passed"


def test_a_wait_on_a_colleague_outlasts_days_offline_a_restart_and_a_dead_provider(desk):
    run = referred(desk, PURGE)
    desk.engine.disconnect(desk.now)
    desk.tick(3 * 86400)
    assert (run.status, desk.engine.wake_at()) == ("waiting", inf)
    later = Desk()
    later.now = desk.now
    run = later.resume(journalled(run))
    later.lose("credit")
    later.tick(86400)
    assert later.finish(run).status == "passed"


def test_cancelling_withdraws_a_request_without_taking_the_window_back(desk):
    run = referred(desk)
    cancel(desk, run)
    desk.start(LOOK)
    assert desk.asking == {"credit": "withdraw", "look": "call"}
    desk.answer("credit", withdrawn)
    assert run.status == "cancelled"


def test_a_provider_cannot_keep_a_request_past_seven_days(desk):
    referred(desk)
    desk.tick(8 * 86400)
    desk.answer("credit", with_colleague)
    assert desk.asking == {"credit": "withdraw"}


def test_an_outcome_that_nobody_asked_for_ends_only_its_own_step(desk):
    run = asked(desk)
    credit = run.steps["credit"]
    desk.engine.told("customers", done(credit), desk.now)
    desk.engine.told("cases", done(credit).model_copy(update={"key": "another-0"}), desk.now)
    desk.engine.told("cases", waiting(credit), desk.now)
    assert run.status == "waiting"
    desk.engine.told("cases", done(credit), desk.now)
    desk.tick()
    assert (run.status, credit.progress.saved, desk.asking) == ("passed", True, {})
