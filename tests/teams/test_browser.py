"""Passkeys, with Chromium's virtual authenticator, and a team's work in real browser contexts."""

import json
from hashlib import sha256
from urllib.parse import parse_qsl

import pytest
from playwright.sync_api import expect

from tests.harness.desktop import Desktop, bind, step
from tests.harness.mcp import connect, token_for
from tests.teams.people import NEW_PASSWORD, Denied, Person
from tests.teams.test_review import held, neglect

# Drawing costs more than anything that these tests check.
STILL = {"reduced_motion": "reduce", "viewport": {"width": 1280, "height": 720}}


def settings(desktop, title):
    desktop.page.get_by_role("menuitem", name="Root", exact=True).click()
    desktop.page.get_by_role("menuitem", name=title).click()
    return desktop.page.get_by_role("complementary", name="Inspector")


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def asked(desktop):
    return desktop.page.get_by_role("dialog", name="Approve")


def confirm(desktop, verb):
    asked(desktop).get_by_label("Password").fill(desktop.stack.password)
    press(asked(desktop), verb)
    expect(asked(desktop)).to_be_hidden()


def enrol(desktop):
    """Gives the browser an authenticator, and the account a passkey on it."""
    devtools = desktop.page.context.new_cdp_session(desktop.page)
    devtools.send("WebAuthn.enable")
    abilities = dict.fromkeys(("hasResidentKey", "hasUserVerification", "isUserVerified"), True)
    options = {"protocol": "ctap2", "transport": "internal", **abilities}
    device = devtools.send("WebAuthn.addVirtualAuthenticator", {"options": options})
    panel = settings(desktop, "Account")
    panel.get_by_label("Passkey name").fill("Laptop")
    press(panel, "Add a passkey")
    confirm(desktop, "Continue")
    expect(panel.get_by_role("list", name="Passkeys")).to_contain_text("Laptop")
    return lambda command, **more: devtools.send(f"WebAuthn.{command}", device | more)


def save(desktop, app, title):
    expect(desktop.app(app).get_by_role("heading", name=title, exact=True)).to_be_visible()
    desktop.press(app, "Save")


def propose_refund(desktop, amount):
    """On a new order of 1,500.00, so that the policy allows any amount that these tests type."""
    run = desktop.start(
        [
            step("who", "customers.create_customer", name="Imani Cole", email="imani@example.org"),
            step("what", "catalog.create_product", name="Standing desk", sku="DESK-1", price="1500"),
            step("order", "catalog.create_order", customer=bind("who"), product=bind("what")),
            step("refund", "cases.request_refund", order=bind("order"), amount=amount),
        ]
    )
    save(desktop, "Customers", "New customer")
    save(desktop, "Catalog", "New product")
    save(desktop, "Catalog", "New order")
    save(desktop, "Cases", "Request refund")
    return run


def paid(desktop):
    query = "SELECT amount FROM ledger_entry WHERE workspace = :workspace"
    return [amount for (amount,) in desktop.stack.sql("cases", query, workspace=desktop.account.workspace)]


@pytest.fixture
def member(open_desktop, stack, workspace):
    def open_(role="admin", name="Sam Rivera"):
        return open_desktop(stack, stack.account(role, workspace, name), **STILL)

    return open_


def test_a_passkey_that_approves_ten_pays_no_thousand(member):
    desktop = member()
    authenticator = enrol(desktop)
    run = propose_refund(desktop, "10.00")
    expect(asked(desktop)).to_contain_text("$10.00")
    # The dialog blocks the person, but software that drives the browser can still reach the field.
    desktop.app("Cases").get_by_label("Amount").evaluate("(field) => field.value = '1,000.00'")
    press(asked(desktop), "Use a passkey")
    expect(desktop.app("Cases").get_by_text("no longer what you approved")).to_be_visible()
    assert (paid(desktop), desktop.report(run)["status"]) == ([], "waiting")

    desktop.press("Cases", "Save")
    expect(asked(desktop)).to_contain_text("$1,000.00")
    # A touch is not enough: the device must have checked who touched it.
    authenticator("setResponseOverrideBits", isBadUV=True)
    press(asked(desktop), "Use a passkey")
    expect(asked(desktop).get_by_role("alert")).to_contain_text("passkey")
    assert paid(desktop) == []
    authenticator("setResponseOverrideBits", isBadUV=False)
    press(asked(desktop), "Use a passkey")
    receipt = desktop.ended(run)["steps"][-1]["receipt"]
    assert (paid(desktop), receipt["assurance"]) == ([100000], "passkey")
    assert desktop.errors == []


def test_a_signature_covers_one_change_of_one_person_and_enrols_no_other_passkey(stack, member, admin, email):
    desktop = member()
    enrol(desktop)

    def signed(person, request, **data):
        challenge = person.ask(request, **data)["challenge"]
        script = """async (challenge) => JSON.stringify(await navigator.credentials.get(
          { publicKey: { challenge: new Uint8Array(challenge), userVerification: "required" } }))"""
        answer = desktop.page.evaluate(script, list(sha256(challenge.encode()).digest()))
        return {"challenge": challenge, "passkey": answer}

    shown, other = ({"email": email, "role": role} for role in ("viewer", "admin"))
    with Person(stack, desktop.account) as holder:
        proof = signed(holder, "invite", **shown)
        with pytest.raises(Denied, match="not accepted"):
            holder.ask(
                "invite", **other, proof=proof | {"challenge": holder.ask("invite", **other)["challenge"]}
            )
        assert holder.ask("invite", **shown, proof=proof)["dialog"]
        with pytest.raises(Denied, match="password is wrong"):
            holder.ask("begin-passkey", name="Second", proof=signed(holder, "begin-passkey", name="Second"))
    with pytest.raises(Denied, match="someone else's"):
        admin.ask("invite", **shown, proof=signed(admin, "invite", **shown))


def test_a_passkey_signs_in_until_it_is_removed(member, stranger):
    desktop = member("viewer")
    page = desktop.page
    enrol(desktop)

    def sign_out_and_try():
        page.get_by_role("menuitem", name="Root", exact=True).click()
        page.get_by_role("menuitem", name="Sign out").click()
        page.wait_for_url("**/sign-in*")
        with page.expect_request(lambda request: request.method == "POST") as sent:
            press(page, "Use a passkey")
        return dict(parse_qsl(sent.value.post_data))

    form = sign_out_and_try()
    page.wait_for_url(f"{desktop.stack.origin}/")
    assert stranger.post("/sign-in", data=form).status_code == 401

    panel = settings(desktop.connected(), "Account")
    press(panel, "Remove Laptop")
    confirm(desktop, "Remove")
    sign_out_and_try()
    expect(page.get_by_role("alert")).to_contain_text("does not know that passkey")


def test_a_refund_by_two_people(member, chromium, email):
    approver = member(name="Sam Rivera")
    panel = settings(approver, "Members")
    panel.get_by_label("Email").fill(email)
    press(panel, "Invite")
    expect(asked(approver)).to_contain_text("Operator")
    confirm(approver, "Invite")
    invitation = approver.page.get_by_role("dialog", name="Invitation")
    link = invitation.locator("pre").inner_text()
    press(invitation, "Done")

    with chromium.new_context(**STILL) as context:
        page = context.new_page()
        page.goto(link)
        page.get_by_label("Your name").fill("Noor Haddad")
        page.get_by_label("Password").fill(NEW_PASSWORD)
        press(page, "Join")
        page.wait_for_url(f"{approver.stack.origin}/")
        operator = Desktop(approver.stack, page, None).connected()
        run = propose_refund(operator, "25.00")
        report = operator.until(run, lambda report: "approv" in json.dumps(report.get("waiting", "")))
        assert (report["status"], paid(approver)) == ("waiting", [])
        # The run waits without the window, and through a reload.
        assert operator.reload().run([step("found", "cases.search_cases", query="x")])["status"] == "passed"

        panel.get_by_role("button", name="Waiting for you").click()
        panel.get_by_role("button", name="Noor Haddad asks").click()
        approver.press("Cases", "Approve")
        save(approver, "Cases", "Approve request")
        expect(asked(approver)).to_contain_text("$25.00")
        confirm(approver, "Approve")
        report = operator.ended(run)
    receipt = report["steps"][-1]["receipt"]
    assert (report["status"], paid(approver)) == ("passed", [2500])
    assert [receipt[name] for name in ("requester", "approver", "assurance")] == [
        "Noor Haddad",
        "Sam Rivera",
        "password",
    ]


def test_a_demotion_stops_a_form_that_is_already_open(stack, member, admin):
    desktop = member("operator")
    customers = desktop.show("Customers")
    desktop.press("Customers", "New customer")
    customers.get_by_label("Name").fill("Typed too late")
    customers.get_by_label("Email").fill("late@example.org")
    with desktop.page.expect_response("**/app/leave"):
        admin.do("change-role", id=desktop.account.id, role="viewer")
    desktop.press("Customers", "Save")
    expect(customers.get_by_text("viewer role may not")).to_be_visible()
    assert not stack.sql("customers", "SELECT id FROM customer WHERE name = 'Typed too late'")


def test_an_agents_review_waits_for_the_person_who_applies_and_undoes_it(stack, member):
    desktop = member()
    neglect(stack, desktop.account)
    panel = settings(desktop, "Access review")
    press(panel, "Lock list_notes in Lab")
    expect(panel.get_by_role("checkbox", name="list_notes in Lab")).to_be_disabled()
    press(panel, "Preview removal")
    expect(panel.get_by_role("rowheader")).to_contain_text(["Firefox on Windows", "Old laptop agent"])
    press(panel, "Reject")

    with connect(stack.origin, token_for(stack, desktop.account, "Tidy", extras=["review_access"])) as agent:
        stale = [each["key"] for each in agent.result("review_access")["entries"] if each["stale"]]
        review = agent.result("review_access", remove=stale)["review_id"]
        panel.get_by_role("button", name="Waiting for you").click()
        panel.get_by_role("button", name="Review access to remove").click()
        press(panel, "Apply")
        confirm(desktop, "Remove")
        assert agent.result("review_access", review_id=review, wait_seconds=25)["status"] == "applied"
    assert held(stack, desktop.account) == [1, 1, 1, 0]
    press(panel, "Undo")
    confirm(desktop, "Restore")
    expect(panel.get_by_role("status")).to_have_text("This review was undone.")
    assert held(stack, desktop.account) == [2, 2, 1, 0]
    assert desktop.errors == []
