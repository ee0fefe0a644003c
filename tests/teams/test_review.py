"""The access review, by the person and through an agent."""

import re
from datetime import timedelta
from types import SimpleNamespace

import pytest
from sqlmodel import select

from root_host.accounts.tables import SignIn, now
from root_host.agents.tables import AgentToken
from root_host.grants.tables import Grant
from root_host.teams.tables import Invitation
from tests.harness.mcp import connect, token_for
from tests.teams.people import NEW_PASSWORD, Denied, cookie_of, is_signed_in, text_of


def neglect(stack, account):
    """Gives the account a sign-in, a token and a grant, and leaves them and its invitations unused."""
    made = SimpleNamespace(
        cookie=cookie_of(stack, account), token=token_for(stack, account, "Old laptop agent")
    )
    then, own = now() - timedelta(days=9), {"account": account.id}
    with stack.database("root").write("tests") as session:
        sign_in = session.exec(select(SignIn).filter_by(**own).order_by(SignIn.created_at.desc())).first()
        sign_in.browser, sign_in.created_at, sign_in.used_at = "Firefox on Windows", then, then
        for table in (AgentToken, Invitation):
            for row in session.exec(select(table).filter_by(**own)):
                row.created_at = then
        tool = {
            "provider": "cases",
            "provider_label": "Lab",
            "origin": stack.origins["cases"],
            "tool": "list_notes",
        }
        terms = {
            "fingerprint": "",
            "contract": {},
            "asks": False,
            "assurance": "password",
            "created_at": then,
        }
        session.add(Grant(id=account.id, workspace=account.workspace, **own, **tool, **terms))
    return made


@pytest.fixture
def old(stack, admin, email):
    link = admin.invite(email)
    return SimpleNamespace(link=link, **vars(neglect(stack, admin.account)))


def ticked(person):
    return re.findall(r'value="([\w-]+)" checked', person.panel("access-review"))


def propose(person, keys):
    return person.ask("propose-review", keys=keys)["query"]["id"]


def held(stack, account):
    counts = (f"SELECT count(*) FROM {name} WHERE account = :id" for name in TABLES)
    return [stack.sql("root", each, id=account.id)[0][0] for each in counts]


TABLES = ("sign_in", "agent_token", "tool_grant", "invitation")


def works(stack, stranger, old):
    bearer = {"Authorization": f"Bearer {old.token}"}
    reached = stranger.post("/mcp", headers=bearer, json={}).status_code != 401
    return [is_signed_in(stack, old.cookie), reached, stranger.get(old.link).status_code == 200]


def test_the_stale_entries_go_in_one_approval_and_undo_brings_them_back(stack, admin, stranger, old):
    token_for(stack, admin.account, "Fresh agent")
    keys = ticked(admin)
    assert [key.rpartition("-")[0] for key in keys] == ["sign-in", "token", "grant", "invitation"]
    review = propose(admin, keys)
    assert "Signed in Signed out That browser must sign in again." in text_of(
        admin.panel("review", id=review)
    )
    assert "prove" in admin.ask("apply-review", id=review)
    assert held(stack, admin.account) == [2, 2, 1, 1]

    admin.do("apply-review", id=review)
    assert (held(stack, admin.account), works(stack, stranger, old)) == ([1, 1, 0, 0], [False] * 3)
    with pytest.raises(Denied, match="is applied"):
        admin.do("apply-review", id=review)

    admin.do("undo-review", id=review)
    assert (held(stack, admin.account), works(stack, stranger, old)) == ([2, 2, 1, 1], [True] * 3)
    with pytest.raises(Denied, match="cannot be undone"):
        admin.do("undo-review", id=review)


def test_the_current_sign_in_and_locked_entries_are_protected(admin, old):
    keys = ticked(admin)
    [current] = re.findall(r'value="([\w-]+)" disabled', admin.panel("access-review"))
    admin.ask("lock-access", key=keys[1], locked=True)
    assert keys[1] not in ticked(admin)
    for key, why in ((current, "current sign-in"), (keys[1], "is locked")):
        with pytest.raises(Denied, match=why):
            propose(admin, [keys[0], key])
    admin.ask("lock-access", key=keys[1], locked=False)
    assert ticked(admin) == keys


@pytest.mark.parametrize("meanwhile", ["used", "locked", "withdrawn"])
def test_a_review_is_refused_whole_if_an_entry_has_changed(stack, admin, old, email, meanwhile):
    keys = ticked(admin)
    review = propose(admin, keys)
    proof = admin.proof("apply-review", id=review)
    {
        "used": lambda: is_signed_in(stack, old.cookie),
        "locked": lambda: admin.ask("lock-access", key=keys[2], locked=True),
        "withdrawn": lambda: admin.do("withdraw-invitation", email=email),
    }[meanwhile]()
    with pytest.raises(Denied, match="nothing was removed"):
        admin.ask("apply-review", id=review, proof=proof)
    assert held(stack, admin.account)[:3] == [2, 1, 1]
    assert "Review again" in admin.panel("review", id=review)


def test_undo_leaves_out_what_has_moved_on_and_ends_with_a_new_password(stack, admin, old, email):
    review = propose(admin, ticked(admin))
    admin.do("apply-review", id=review)
    admin.invite(email, "viewer")
    assert "Stays removed: that person has joined" in admin.ask("undo-review", id=review)["prove"]
    admin.do("undo-review", id=review)
    assert held(stack, admin.account) == [2, 1, 1, 1]

    review = propose(admin, ticked(admin))
    admin.do("apply-review", id=review)
    admin.do("change-password", password=NEW_PASSWORD)
    with pytest.raises(Denied, match="cannot be undone"):
        admin.ask("undo-review", id=review)


def test_nobody_else_reaches_a_persons_entries_or_review(person, admin, old):
    keys = ticked(admin)
    review = propose(admin, keys)
    for other in (person("approver"), person(workspace="another")):
        for key in keys:
            with pytest.raises(Denied, match="no entry"):
                propose(other, [key])
            with pytest.raises(Denied, match="no longer exists"):
                other.ask("lock-access", key=key, locked=True)
        for request in ("apply-review", "reject-review", "undo-review"):
            with pytest.raises(Denied, match="no such review"):
                other.ask(request, id=review)


def test_only_a_token_that_allows_it_can_propose_and_only_the_person_applies(stack, admin, old):
    with connect(stack.origin, token_for(stack, admin.account)) as ordinary:
        assert "review_access" not in [each.name for each in ordinary.use("list_tools").tools]
        assert ordinary.call("review_access")["ok"] is False
    assert admin.ask("gateway", name="review_access", input="{}", call="1")["ok"] is False

    with connect(stack.origin, token_for(stack, admin.account, "Tidy", extras=["review_access"])) as agent:
        assert "review_access" in [each.name for each in agent.use("list_tools").tools]
        entries = agent.result("review_access")["entries"]
        stale = [each["key"] for each in entries if each["stale"]]
        assert sorted(stale) == sorted(ticked(admin))
        current = [each["key"] for each in entries if each.get("protected")]
        assert agent.call("review_access", remove=current)["error"]["code"] == "POLICY_REFUSED"

        replaced, rejected = (agent.result("review_access", remove=stale)["review_id"] for _ in range(2))
        assert "Tidy proposes this" in admin.panel("review")
        admin.ask("reject-review", id=rejected)
        applied = agent.result("review_access", remove=stale)["review_id"]
        assert held(stack, admin.account) == [2, 3, 1, 1]
        admin.do("apply-review", id=applied)
        replies = [
            agent.call("review_access", review_id=each, wait_seconds=25)
            for each in (replaced, rejected, applied)
        ]
    outcomes = [(each["result"]["status"], each["changed"]) for each in replies]
    assert outcomes == [("replaced", False), ("rejected", False), ("applied", True)]
    assert held(stack, admin.account) == [1, 2, 0, 0]
