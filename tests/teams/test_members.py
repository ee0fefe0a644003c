"""Invitations, roles, removal, and the workspace's and a person's own settings."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from sqlmodel import select
from websockets.exceptions import ConnectionClosed

from root_host.accounts.tables import now
from root_host.teams.tables import INVITATION_LIFETIME, Invitation
from shared_domain.claims import Launch
from tests.harness.mcp import token_for
from tests.teams.people import NEW_PASSWORD, Denied, browser, cookie_of, is_signed_in, text_of

JOINING = {"name": "Noor Haddad", "password": NEW_PASSWORD}


def roles(stack, workspace):
    return sorted(
        each for (each,) in stack.sql("root", "SELECT role FROM account WHERE workspace = :w", w=workspace)
    )


def launch_of(person):
    return person.stack.sealer("cases").unseal("launch", person.ask("launch", provider="cases"), Launch)


def test_an_invitation_works_once_even_for_two_at_the_same_moment(stack, admin, workspace, email):
    link = admin.invite(email.upper(), "approver")

    def join(_):
        with browser(stack.origin) as web:
            reply = web.post(link, data=JOINING | {"role": "admin", "email": "other@example.com"})
            return reply.status_code, web.get("/").status_code

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(join, range(2))) == [(303, 200), (403, 303)]
    assert roles(stack, workspace) == ["admin", "approver"]
    assert f"Noor Haddad {email} Approver" in text_of(admin.panel("team"))
    with pytest.raises(Denied, match="member already"):
        admin.invite(email)


def test_a_mistake_on_the_form_does_not_use_the_invitation_up(admin, stranger, email):
    link = admin.invite(email)
    reply = stranger.post(link, data={"name": "<b>Noor</b>", "password": "short"})
    assert reply.status_code == 400
    assert "Use 10 to 200 characters" in reply.text
    assert 'value="&lt;b&gt;Noor&lt;/b&gt;"' in reply.text
    assert stranger.post(link, data=JOINING | {"name": "a\0b"}).status_code == 400
    assert stranger.post(link, data=JOINING).status_code == 303


def test_a_replaced_withdrawn_or_expired_invitation_is_dead(stack, admin, stranger, email):
    replaced, withdrawn = admin.invite(email), admin.invite(email)
    assert [stranger.get(link).status_code for link in (replaced, withdrawn)] == [403, 200]
    admin.do("withdraw-invitation", email=email)
    expired = admin.invite(f"late.{email}")
    with stack.database("root").write("tests") as session:
        late = session.exec(select(Invitation).filter_by(email=f"late.{email}")).one()
        late.created_at = now() - INVITATION_LIFETIME
    assert [stranger.post(link, data=JOINING).status_code for link in (withdrawn, expired)] == [403, 403]


def test_an_invitation_cannot_take_over_an_account_of_another_workspace(stack, admin, stranger):
    other = stack.account()
    reply = stranger.post(admin.invite(other.email), data=JOINING)
    assert (reply.status_code, "already has an account" in reply.text) == (400, True)
    [row] = stack.sql("root", "SELECT workspace, password_hash FROM account WHERE id = :id", id=other.id)
    assert tuple(row) == (other.workspace, other.password_hash)


def test_a_new_role_reaches_the_open_desktop_and_ends_the_invitations_sent(person, admin, stranger, email):
    colleague = person(name="Noor Haddad")
    link = colleague.invite(email, "admin")
    assert email in admin.ask("change-role", id=colleague.account.id, role="viewer")["prove"]
    admin.do("change-role", id=colleague.account.id, role="viewer")
    colleague.hear("role")
    assert (launch_of(colleague).role, "leave" in colleague.heard) == ("viewer", True)
    assert stranger.get(link).status_code == 403
    with pytest.raises(Denied, match="viewer role may not"):
        colleague.panel("team")


def test_the_last_admin_stays(stack, person, admin, workspace):
    person("approver")
    for request, more in (("remove-member", {}), ("change-role", {"role": "approver"})):
        with pytest.raises(Denied, match="last admin"):
            admin.do(request, id=admin.account.id, **more)

    pair = [admin, person()]
    asked = [{"id": other.account.id, "role": "viewer"} for other in reversed(pair)]
    proofs = [each.proof("change-role", **data) for each, data in zip(pair, asked, strict=True)]

    def demote(each, data, proof):
        with suppress(Denied):
            each.ask("change-role", **data, proof=proof)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(demote, pair, asked, proofs))
    assert roles(stack, workspace) == ["admin", "approver", "viewer"]


def test_a_removed_member_loses_every_way_in(stack, person, admin, stranger):
    leaver = person("operator")
    bearer = {"Authorization": f"Bearer {token_for(stack, leaver.account)}"}
    admin.do("remove-member", id=leaver.account.id)
    with pytest.raises(ConnectionClosed):
        leaver.hear("nothing more")
    assert not is_signed_in(stack, leaver.cookie)
    assert stranger.post("/mcp", headers=bearer, json={}).status_code == 401
    typed = {"email": leaver.account.email, "password": stack.password}
    assert stranger.post("/sign-in", data=typed).status_code == 401
    # They can be asked back.
    assert stranger.post(admin.invite(leaver.account.email), data=JOINING).status_code == 303


def test_workspace_settings_reach_every_members_windows(person, admin):
    colleague, settings = (
        person("viewer"),
        {"workspace": "Kiosk", "time_zone": "Asia/Tokyo", "currency": "jpy"},
    )
    for wrong, advice in (({"time_zone": "../etc"}, "time zone"), ({"currency": "yen"}, "currency code")):
        with pytest.raises(Denied, match=advice):
            admin.ask("save-workspace", **settings | wrong)
    admin.ask("save-workspace", **settings)
    colleague.hear("role")
    assert (launch_of(colleague).time_zone, launch_of(colleague).currency) == ("Asia/Tokyo", "JPY")
    assert "Viewer in Kiosk" in text_of(colleague.panel("account"))


def test_changing_the_password_signs_out_every_other_browser(stack, admin, stranger):
    elsewhere = cookie_of(stack, admin.account)
    admin.do("change-password", password=NEW_PASSWORD)
    assert [is_signed_in(stack, each) for each in (admin.cookie, elsewhere)] == [True, False]
    for password, status in ((stack.password, 401), (NEW_PASSWORD, 303)):
        typed = {"email": admin.account.email, "password": password}
        assert stranger.post("/sign-in", data=typed).status_code == status
