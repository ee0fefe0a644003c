"""What prepare refuses, and what a provider refuses without Root's ticket."""

from playwright.sync_api import expect

from shared_domain.claims import Ticket
from tests.harness.desktop import bind, reference_pass, step
from tests.spine.helpers import ending, new_customer, stored

FOUND = reference_pass()[:4]
FORGED = {"provider": "customers", "entity": "customers.customer", "id": "1", "version": 1, "label": "Ada"}


def case(**args):
    return step("case", "cases.create_case", **{"customer": bind("who"), "subject": "Broken"} | args)


def nested(depth):
    return [nested(depth - 1)] if depth else "deep"


BAD_PLANS = {
    "unknown provider": ([step("a", "bank.pay")], "UNKNOWN_PROVIDER", "bank"),
    "unknown tool": ([step("a", "customers.drop_tables")], "TOOL_NOT_ALLOWED", "drop_tables"),
    "reserved tool": ([step("a", "customers.settle")], "TOOL_NOT_ALLOWED", "settle"),
    "extra argument": ([*FOUND, case(approved=True)], "INVALID_INPUT", "approved"),
    "mistyped argument": ([*FOUND, case(subject=7)], "INVALID_INPUT", "subject"),
    "literal id": ([*FOUND, case(customer="1")], "INVALID_BIND", "customer"),
    "hand-made snapshot": ([*FOUND, case(customer=FORGED)], "INVALID_BIND", "customer"),
    "bind to a search": ([*FOUND, case(customer=bind("people"))], "INVALID_BIND", "search<"),
    "bind to the wrong entity": ([*FOUND, case(customer=bind("what"))], "INVALID_BIND", "catalog.product"),
    "forward bind": ([case(), *FOUND], "INVALID_BIND", "before"),
    "too many steps": ([step(f"s{n}", FOUND[0]["tool"]) for n in range(257)], "LIMIT_EXCEEDED", "256"),
    "too large": ([*FOUND, case(subject="x" * 5_000_000)], "LIMIT_EXCEEDED", "256 KB"),
    "too deep": ([*FOUND, case(subject=nested(17))], "LIMIT_EXCEEDED", "16"),
}


def test_prepare_refuses_before_any_step_runs(desktop, stack):
    for name, (steps, code, cause) in BAD_PLANS.items():
        for action in ("prepare_workflow", "execute_workflow"):
            reply = desktop.call(action, steps=steps)
            assert (reply["ok"], reply["changed"], reply["error"]["code"]) == (False, False, code), name
            assert cause in reply["error"]["message"] and reply["error"]["recovery"], name
    assert not stack.sql("root", "SELECT id FROM run WHERE operator = :id", id=desktop.account.id)
    expect(desktop.show("Customers").get_by_role("searchbox")).to_have_value("")

    reply = desktop.call("prepare_workflow", steps=[*FOUND, case(customer="1", subject=7)])
    assert [each["step"] for each in reply["errors"]] == ["case", "case"]
    assert reply["error"]["expected"].startswith("cases.create_case(customer: customers.customer")


def test_no_call_goes_round_root(desktop, stack):
    run = desktop.run([step("a", "customers.search_customers", query="")])
    fingerprint = desktop.report(run["workflow_id"], step="a")["steps"][0]["fingerprint"]
    arguments = {"query": "lovelace"}

    def ticket(app="customers", seconds=30, **changes):
        claims = {"workspace": "demo", "operator": desktop.account.id, "role": "admin", "agent": "Driver"}
        claims |= {"key": "k", "tool": "search_customers", "fingerprint": fingerprint, "patience": 5}
        return stack.sealer(app).seal("ticket", Ticket(**claims | changes, arguments=arguments), seconds)

    frame, searchbox = desktop.frame("Customers"), desktop.app("Customers").get_by_role("searchbox")
    good = ticket()
    attempts = [
        (arguments, "TICKET_REQUIRED"),
        ({"_ticket": good[:20] + ("A" if good[20] != "A" else "B") + good[21:]}, "TICKET_INVALID"),
        ({"_ticket": good, "query": "chen"}, "TICKET_INVALID"),
        ({"_ticket": ticket(seconds=-31)}, "TICKET_INVALID"),
        ({"_ticket": ticket("cases")}, "TICKET_INVALID"),
        ({"_ticket": ticket(operator="someone-else")}, "TICKET_INVALID"),
        ({"_ticket": ticket(tool="open_customer")}, "TICKET_INVALID"),
    ]
    for given, code in attempts:
        reply = frame.webmcp.call_tool("search_customers", given)
        assert (sorted(reply), reply["error"]["code"]) == (["error", "ok"], code)
        assert "execute_workflow" in reply["error"]["recovery"]
        assert searchbox.input_value() == ""
    assert "outcome" in frame.webmcp.call_tool("search_customers", {"_ticket": good})
    expect(searchbox).to_have_value("lovelace")


def test_a_providers_refusal_and_a_malformed_record_are_named(open_desktop, odd_stack):
    desktop = open_desktop(odd_stack)
    report = desktop.run([step("a", "customers.merge_customers")])
    assert ending(report) == ("failed", "POLICY_REFUSED")
    assert report["error"]["message"] == "Merging is closed during the audit."

    report = desktop.run(reference_pass(customer="lovelace")[:2])
    assert ending(report) == ("failed", "INVALID_OUTPUT")
    assert "fields.email" in report["error"]["message"]


def test_a_changed_contract_stops_the_step(open_desktop, odd_stack):
    desktop, child = open_desktop(odd_stack), odd_stack.children["customers"]
    (first, name), (second, _) = new_customer(), new_customer()
    runs = [desktop.result("prepare_workflow", steps=steps)["workflow_id"] for steps in (first, second)]

    def deploy(factory):
        child.factory = f"tests.spine.variants:{factory}"
        odd_stack.kill("customers")
        odd_stack.revive("customers")

    deploy("reworded")
    try:
        # The page still lists the old contract, so its server refuses; after a reload Root does.
        assert ending(desktop.run(workflow_id=runs[0])) == ("failed", "TOOL_DRIFT")
        assert ending(desktop.reload().run(workflow_id=runs[1])) == ("failed", "TOOL_DRIFT")
        expect(desktop.app("Customers").get_by_role("button", name="Save")).to_have_count(0)
        assert not stored(odd_stack, name)
    finally:
        deploy("faulty")
