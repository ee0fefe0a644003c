from hypothesis import example, given, settings
from hypothesis import strategies as st

from shared_domain.codes import Code, fault
from shared_domain.outcomes import Outcome
from tests.workflow.shop import CREDIT, QUICK, QUOTE, REFERENCE, WHO, Desk, done, frozen, step, waiting
from workflow.report import report, size_of
from workflow.run import Run


def test_the_reference_pass_is_reported_briefly(desk):
    shown = report(desk.finish(desk.start(*REFERENCE)))
    assert shown["steps"][:2] == [
        {"id": "whos", "status": "passed", "count": 2},
        {"id": "who", "status": "passed", "label": "Ada Lovelace"},
    ]
    assert shown["steps"][-1]["receipt"]["assurance"] == "click"
    assert (shown["status"], shown["saved"], shown["untrusted"]) == ("passed", ["case"], True)
    assert size_of(shown) < 800


def test_a_prepared_run():
    assert report(Run("run", "Agent", frozen([QUOTE])))["status"] == "prepared"


def test_a_step_that_nothing_binds_shows_its_result(desk):
    (view,) = report(desk.finish(desk.start(WHO[0])))["steps"]
    assert view["result"] == {"total": 2, "rows": [{"label": "Ada", "summary": "London"}]}


def test_a_wait_names_its_window_and_question(desk):
    run = desk.start(CREDIT)
    desk.answer("credit", waiting)
    assert report(run)["waiting"] == [{"step": "credit", "window": "cases", "question": "Save this?"}]
    (view,) = report(run, run.steps["credit"])["steps"]
    assert (view["args"], view["error"]["code"]) == ({"amount": "10.00"}, "APPROVAL_NOT_RECORDED")


def test_only_what_is_large_is_cut(desk):
    run = desk.start(QUOTE, CREDIT)
    desk.answer("quote", data={"lines": list(range(9000))})
    shown = report(desk.finish(run))
    assert (shown["steps"][0]["cut"], len(shown["steps"][0]["result"]["data"]["lines"])) == (True, 50)
    assert "cut" in shown and "cut" not in shown["steps"][1]


@settings(QUICK, max_examples=15)
@given(st.integers(1, 254), st.sampled_from("a\x01😀"), st.integers(0, 4000), st.booleans())
@example(254, "\x01", 4000, True)
@example(254, "\x01", 4000, False)
def test_a_report_always_fits_and_lists_every_saved_write(count, letter, length, fails):
    desk, text = Desk(), letter * length
    ids = [f"{n:040}" for n in range(count)]
    run = desk.start(*(step(id, "customers.purge") for id in ids), QUOTE, CREDIT)
    for n, id in enumerate(ids):
        desk.answer(id, done, data={"text": text, text: [text]} if n < 3 else {})
    desk.answer("credit", lambda step: waiting(step).model_copy(update={"question": text}))
    if fails:
        error = fault(Code.POLICY_REFUSED, text, text, expected=text)
        desk.answer("quote", lambda step: Outcome(key=step.key, state="failed", error=error))
    for shown in (report(run), report(run, run.steps[ids[0]])):
        assert size_of({"ok": True, "action": "execute_workflow", "changed": True, "result": shown}) <= 16_000
        assert shown["saved"] == ids
        assert (
            shown["error"]["code"] == "POLICY_REFUSED" if fails else shown["waiting"][0]["step"] == "credit"
        )
    assert "cut" in report(run) or len(report(run)["steps"]) == count + 2
