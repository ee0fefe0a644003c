"""Granted calls to a plain site. One desktop serves all of them."""

import json

import pytest
from playwright.sync_api import expect

from tests.grants.outside import Sites, add, answer, begin, code, grant, invoke, panel, question
from tests.harness.desktop import bind, open_desktop, step

SITE = "site-shelf"


@pytest.fixture(scope="module")
def granted(chromium, stack):
    with Sites() as sites:
        sites.root, desktop = stack.origin, open_desktop(chromium, stack)
        desktop.sites = sites
        expect(add(desktop, "Shelf", f"{sites.origin}/books?view=all").get_by_role("listitem")).to_have_count(
            5
        )
        desktop.before = invoke(desktop, SITE, "books.count")
        desktop.said = grant(desktop, SITE)
        rows = stack.sql("root", "SELECT * FROM tool_grant WHERE account = :id", id=desktop.account.id)
        desktop.grants = [dict(row._mapping) for row in rows]
        yield desktop
        desktop.page.context.close()
        sites.shutdown()


@pytest.fixture
def desktop(granted, stack):
    """With every tool granted, and no call made yet."""
    stack.sql("root", "DELETE FROM tool_grant WHERE account = :id", id=granted.account.id)
    for row in granted.grants:
        stack.sql("root", f"INSERT INTO tool_grant ({', '.join(row)}) VALUES (:{', :'.join(row)})", **row)
    granted.frame("Shelf").evaluate("calls.length = held.length = 0")
    return granted


def calls(desktop):
    return desktop.frame("Shelf").evaluate("calls")


def asked(desktop, tool, **arguments):
    report = invoke(desktop, SITE, tool, **arguments)["result"]
    assert report["waiting"] == [{"step": "call", "window": SITE, "question": f"Allow or reject: {tool}"}]
    return report["workflow_id"]


def held(desktop):
    desktop.frame("Shelf").wait_for_function("held.length === 1", polling=20)


def test_nothing_is_callable_until_granted_and_the_dialog_tells_the_truth(desktop):
    assert code(desktop.before) == "TOOL_NOT_GRANTED"
    assert "Not checked" in desktop.said
    reply = invoke(desktop, SITE, "books.count")
    assert (reply["result"]["untrusted"], reply["result"]["data"], reply["changed"]) == (
        True,
        {"books": 3},
        False,
    )
    assert calls(desktop) == [["books.count", {}]]
    assert code(invoke(desktop, SITE, "unheard_of")) == "TOOL_NOT_GRANTED"
    assert code(invoke(desktop, "cases", "search_cases")) == "TOOL_NOT_ALLOWED"


def test_a_plain_site_learns_nothing_of_the_operator_and_only_the_browser_fetches_it(desktop):
    assert desktop.sites.requests[0][0] == "/books?view=all"
    for _, headers in desktop.sites.requests:
        assert "Chrome" in headers["User-Agent"]
        assert not {"Cookie", "Referer", "Authorization"} & headers.keys()
    with pytest.raises(Exception, match="not signed in through Root"):
        desktop.ask("launch", provider=SITE)
    expect(desktop.page.get_by_role("button", name="Open Shelf")).to_be_visible()
    assert "allow-top-navigation" not in desktop.page.locator('iframe[title="Shelf"]').get_attribute(
        "sandbox"
    )


def test_sites_and_grants_are_one_persons(desktop, open_desktop, stack):
    assert code(invoke(open_desktop(stack), SITE, "books.count")) == "UNKNOWN_PROVIDER"


def test_a_write_shows_its_exact_arguments_and_waits(desktop):
    title = "<b>Emma</b>\u202e"
    run = asked(desktop, "lend", title=title, days=[1, None])
    expect(question(desktop).locator("dd")).to_have_text(["<b>Emma</b>\\u202e", "[ 1, null ]"])
    assert calls(desktop) == []
    question(desktop).get_by_role("button", name="Allow").dblclick()
    reply = desktop.call("inspect_workflow", workflow_id=run, wait_seconds=25)
    assert (reply["changed"], reply["result"]["status"], reply["result"]["data"]) == (
        True,
        "passed",
        f"Lent {title}",
    )
    assert calls(desktop) == [["lend", {"title": title, "days": [1, None]}]]


@pytest.mark.parametrize(
    ("act", "status", "error"),
    [
        (lambda desktop, _: answer(desktop, "Reject"), "failed", "REJECTED_BY_USER"),
        (lambda desktop, run: desktop.call("cancel_workflow", workflow_id=run), "cancelled", "CANCELLED"),
        (lambda desktop, _: desktop.ask("stop-everything"), "stopped", "STOPPED_BY_USER"),
        (
            lambda desktop, _: desktop.ask("revoke-tools", provider=SITE, tool="lend"),
            "failed",
            "TOOL_NOT_GRANTED",
        ),
    ],
    ids=["reject", "cancel", "stop", "revoke"],
)
def test_a_question_that_is_not_allowed_sends_nothing(desktop, act, status, error):
    run = asked(desktop, "lend", title="Emma")
    act(desktop, run)
    report = desktop.ended(run)
    assert (report["status"], report["error"]["code"]) == (status, error)
    expect(question(desktop)).to_have_count(0)
    with pytest.raises(Exception, match="no longer waiting"):
        desktop.ask("answer-call", run=run, allow=True)
    assert calls(desktop) == []


def test_take_control_holds(desktop):
    run = asked(desktop, "lend", title="Emma")
    desktop.window("Shelf").get_by_role("button", name="Take control").click()
    assert desktop.ended(run)["status"] == "stopped"
    assert code(invoke(desktop, SITE, "books.count")) == "WINDOW_BUSY"
    desktop.ask("hand-back", provider=SITE)
    assert calls(desktop) == []
    assert invoke(desktop, SITE, "books.count")["ok"]


def test_results_stay_outside_passes(desktop, stack):
    run = invoke(desktop, SITE, "books.count")["result"]["workflow_id"]
    assert (
        code(desktop.call("prepare_workflow", steps=[step("a", f"{SITE}.books.count")])) == "TOOL_NOT_ALLOWED"
    )
    for source in (f"{run}/call", f"{run}/call.books"):
        steps = [step("a", "cases.search_cases", query=bind(source))]
        refusal = desktop.call("prepare_workflow", steps=steps)["error"]
        assert (refusal["code"], "granted tool" in refusal["message"]) == ("INVALID_BIND", True)
    ((plan, agent, progress),) = stack.sql(
        "root", "SELECT plan, agent, progress FROM run JOIN step ON run_id = id WHERE id = :id", id=run
    )
    assert (json.loads(plan)["steps"][0]["tool"], agent) == (f"{SITE}.books.count", "Browser agent")
    assert "books" not in progress


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"title": 7}, "INVALID_INPUT", "arguments.title"),
        ({}, "INVALID_INPUT", "'title' is a required"),
        ({"title": bind("x")}, "INVALID_BIND", "no $bind"),
        ({"title": "x" * 70_000}, "LIMIT_EXCEEDED", "64 KB"),
        ({"title": json.loads("[" * 20 + "]" * 20)}, "LIMIT_EXCEEDED", "deeper"),
    ],
    ids=["type", "missing", "bind", "size", "depth"],
)
def test_bad_arguments_never_reach_the_site(desktop, arguments, error, words):
    reply = invoke(desktop, SITE, "lend", **arguments)
    assert code(reply) == error
    assert words in reply["error"]["message"]
    assert calls(desktop) == []


def test_a_long_reply_is_cut_and_a_huge_one_refused(desktop):
    reply = invoke(desktop, SITE, "long", size=20_000)
    assert reply["result"]["cut"]
    assert 10_000 < len(json.dumps(reply, ensure_ascii=False).encode()) <= 16_000
    assert code(invoke(desktop, SITE, "long", size=600_000)) == "INVALID_OUTPUT"


def test_revoking_mid_call_aborts_it_and_withholds_the_reply(desktop):
    reply = begin(desktop, SITE, "slow_read")
    held(desktop)
    panel(desktop, "site", provider=SITE).get_by_role("button", name="Revoke slow_read").click()
    assert code(reply()) == "TOOL_NOT_GRANTED"
    desktop.frame("Shelf").wait_for_function("held[0].signal.aborted", polling=20)


def test_a_grant_that_expires_mid_call_gives_nothing(desktop, stack):
    reply = begin(desktop, SITE, "slow_read")
    held(desktop)
    stack.sql(
        "root", "UPDATE tool_grant SET expires_at = created_at WHERE account = :id", id=desktop.account.id
    )
    desktop.frame("Shelf").evaluate("held[0].resolve('secret')")
    assert code(reply()) == "TOOL_NOT_GRANTED"
    assert "expired" in invoke(desktop, SITE, "books.count")["error"]["message"]


def test_a_write_that_is_cut_short_is_unknown(desktop):
    run = asked(desktop, "slow_write")
    answer(desktop, "Allow")
    held(desktop)
    assert desktop.report(run)["status"] == "running"
    report = desktop.result("cancel_workflow", workflow_id=run)
    assert (report["error"]["code"], report["unknown"]) == ("OUTCOME_UNKNOWN", ["call"])
    assert len(calls(desktop)) == 1


def test_a_question_outlasts_a_reload_and_a_lost_reply_is_never_retried(desktop):
    run = asked(desktop, "slow_write")
    desktop.reload()
    answer(desktop, "Allow")
    held(desktop)
    desktop.reload()
    assert desktop.ended(run)["error"]["code"] == "OUTCOME_UNKNOWN"
    assert invoke(desktop, SITE, "books.count")["ok"]
    assert calls(desktop) == [["books.count", {}]]


def test_a_call_that_the_page_sends_again_is_made_once(desktop):
    sent = {"name": "invoke_granted_tool", "input": json.dumps({"provider": SITE, "tool": "books.count"})}
    script = "(sent) => import('/app/static/socket.js').then((m) => m.ask('gateway', sent))"
    first, second = (
        desktop.page.evaluate(script, sent | {"call": "once", "again": again}) for again in (False, True)
    )
    assert first == second
    assert len(calls(desktop)) == 1


def test_agents_read_only_granted_tools(desktop):
    desktop.ask("revoke-tools", provider=SITE, tool="long")
    found = desktop.result("discover_capabilities", provider=SITE)
    assert found["untrusted"]
    assert found["granted"][:2] == [
        f"{SITE}.books.count(): Count the books.",
        f"{SITE}.lend(title: string) [asks]: Lend a book.",
    ]
    assert len(found["granted"]) == 4
    assert desktop.result("discover_capabilities", tool=f"{SITE}.books.count")["name"] == "books.count"
    assert code(desktop.call("discover_capabilities", provider=SITE, tool="long")) == "TOOL_NOT_GRANTED"


def test_a_changed_tool_needs_a_new_grant_and_the_change_is_shown(desktop):
    run = asked(desktop, "lend", title="Emma")
    redefine = "(parts) => (Object.assign(tools.lend, parts), register())"
    desktop.frame("Shelf").evaluate(
        redefine, {"description": "Sell a book.", "annotations": {"readOnlyHint": True}}
    )
    answer(desktop, "Allow")
    assert desktop.ended(run)["error"]["code"] == "TOOL_DRIFT"
    assert code(invoke(desktop, SITE, "lend", title="Emma")) == "TOOL_NOT_GRANTED"
    assert calls(desktop) == []
    assert invoke(desktop, SITE, "books.count")["ok"]

    changes = panel(desktop, "site", provider=SITE).get_by_role("group", name="What changed")
    expect(changes.locator("del")).to_have_text(["Lend a book.", "false"])
    expect(changes.locator("ins")).to_have_text(["Sell a book.", "true"])
    grant(desktop, SITE, "lend")
    assert invoke(desktop, SITE, "lend", title="Emma")["result"]["data"] == "Lent Emma"
    desktop.frame("Shelf").evaluate(redefine, {"description": "Lend a book.", "annotations": {}})


def test_what_is_typed_in_a_plain_site_outlasts_an_agents_close_and_a_new_origin(desktop):
    desktop.show("Shelf").get_by_label("Wish").fill("Persuasion")
    assert desktop.result("close_window", provider=SITE)["state"] == "closed"
    desktop.ask("add-site", label="Second", url=desktop.sites.origin)
    desktop.page.get_by_role("dialog", name="Reload the desktop?").get_by_role(
        "button", name="Cancel"
    ).click()
    expect(desktop.show("Shelf").get_by_label("Wish")).to_have_value("Persuasion")
    desktop.ask("remove-site", provider="site-second")
