"""Signing in and out, and the guards around every request."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier, Event
from types import SimpleNamespace

import pytest
from sqlmodel import select
from websockets.exceptions import ConnectionClosed, InvalidStatus

from root_host.accounts import pages, passwords, sign_ins
from root_host.accounts.tables import Attempt, SignIn, now
from shared_domain.codes import Refused
from tests.teams.people import NEW_PASSWORD, browser, cookie_of, is_signed_in, open_socket, text_of


def sign_in(web, email, password, query=""):
    return web.post(f"/sign-in{query}", data={"email": email, "password": password})


def test_a_password_signs_in_however_the_email_is_typed(stack, stranger):
    account = stack.account()
    reply = sign_in(stranger, f" {account.email.upper()} ", stack.password)
    assert reply.status_code == 303
    assert {"HttpOnly", "SameSite=lax"} <= set(reply.headers["set-cookie"].split("; "))
    assert stranger.get("/").status_code == 200
    [secret] = stranger.cookies.values()
    assert not stack.sql("root", "SELECT id FROM sign_in WHERE id = :secret", secret=secret)


@pytest.mark.parametrize("typed", ["nobody@example.com", "", "a\0b", pytest.param("é" * 5000, id="long")])
def test_an_unknown_address_reads_as_a_wrong_password(stack, stranger, typed):
    reply = sign_in(stranger, typed, stack.password)
    assert (reply.status_code, "set-cookie" in reply.headers) == (401, False)
    assert "The email or password is wrong." in reply.text


def test_attempts_made_at_once_are_throttled_and_the_lock_passes(stack, admin, stranger):
    email = admin.account.email
    with ThreadPoolExecutor(8) as pool:
        codes = sorted(pool.map(lambda _: sign_in(stranger, email, "a wrong guess").status_code, range(8)))
    assert codes == [401] * passwords.MAX_ATTEMPTS + [429] * 3
    assert "Try again in 5 minutes" in text_of(sign_in(stranger, email, stack.password).text)
    # Guesses at the door do not keep the person inside from approving.
    assert admin.do("unlink-identity")

    with stack.database("root").write("tests") as session:
        for attempt in session.exec(select(Attempt)):
            attempt.at -= timedelta(minutes=passwords.WINDOW_MINUTES)
    assert sign_in(stranger, email, stack.password).status_code == 303


@pytest.mark.parametrize(
    ("then", "reached"),
    [("/?open=cases", "/?open=cases"), ("https://elsewhere.example/", "/"), ("@elsewhere.example", "/")],
)
def test_signing_in_leads_only_to_roots_own_pages(stack, stranger, then, reached):
    reply = sign_in(stranger, stack.account().email, stack.password, f"?then={then}")
    assert reply.headers["location"] == stack.origin + reached


def test_signing_out_ends_the_cookie_and_the_socket(stack, admin):
    assert admin.web.get("/sign-out").status_code == 405
    assert admin.web.post("/sign-out").status_code == 303
    assert not is_signed_in(stack, admin.cookie)
    with pytest.raises(ConnectionClosed) as closed:
        admin.hear("nothing more")
    assert (closed.value.rcvd.code, "leave" in admin.heard) == (4002, True)


def test_signing_in_as_someone_else_ends_the_sign_in_that_it_replaces(stack, admin):
    sign_in(admin.web, admin.account.email, stack.password)
    assert is_signed_in(stack, admin.cookie)
    sign_in(admin.web, stack.account().email, stack.password)
    assert not is_signed_in(stack, admin.cookie)


def test_the_demo_link_signs_in_a_visitor_but_not_a_probe(stack, stranger):
    assert "set-cookie" not in stranger.head(stack.link).headers
    assert stranger.get(stack.link[:-4]).status_code == 403
    assert (stranger.get(stack.link).status_code, stranger.get("/").status_code) == (303, 200)


def test_a_sign_in_lapses(stack):
    cookie = cookie_of(stack, stack.account())
    with stack.database("root").write("tests") as session:
        row = session.get(SignIn, sign_ins.fingerprint(cookie.partition("=")[2]))
        row.created_at = now() - sign_ins.LIFETIME
    assert not is_signed_in(stack, cookie)


def test_another_origin_can_neither_post_nor_open_the_socket(stack, admin, stranger):
    provider = stack.origins["cases"]
    for origin in (provider, "null", stack.origin.replace("http:", "https:")):
        assert admin.web.post("/sign-out", headers={"Origin": origin}).status_code == 403
    del admin.web.headers["Origin"]
    assert admin.web.post("/sign-out").status_code == 403
    assert is_signed_in(stack, admin.cookie)

    stranger.headers["Origin"] = provider
    assert sign_in(stranger, admin.account.email, stack.password).status_code == 403
    with (
        pytest.raises(InvalidStatus, match="403"),
        open_socket(stack.origin, "/socket", admin.cookie, provider),
    ):
        pass


def test_every_app_answers_only_to_its_own_host_and_allows_no_inline_script(stack, admin):
    for origin in stack.origins.values():
        with browser(origin, admin.cookie) as web:
            assert web.get("/", headers={"Host": "rebound.example"}).status_code == 400
    for path in ("/", "/sign-in", "/join", "/reset", "/set-up"):
        reply = admin.web.get(path)
        policy = reply.headers["content-security-policy"]
        assert policy.startswith("default-src 'self';")
        assert "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy
        assert reply.headers["cache-control"] == "no-store"


def test_an_accented_domain_signs_in_however_the_browser_sends_it(stack, admin, stranger, email):
    name = email.partition("@")[0]
    stranger.post(admin.invite(f"{name}@Bücher.test"), data={"name": "Kai", "password": NEW_PASSWORD})
    for domain in ("bücher.test", "xn--bcher-kva.test"):
        assert sign_in(stranger, f"{name}@{domain}", NEW_PASSWORD).status_code == 303


def test_a_flood_of_sign_ins_is_refused_rather_than_queued(monkeypatch):
    inside, release = Barrier(pages.MAX_SIGNING_IN + 1), Event()

    def slowly_wrong(*_):
        inside.wait(30)
        release.wait(30)

    monkeypatch.setattr(passwords, "verified", slowly_wrong)
    hub = SimpleNamespace(database=None)
    with ThreadPoolExecutor(pages.MAX_SIGNING_IN) as pool:
        waiting = [pool.submit(pages.by_password, hub, {}) for _ in range(pages.MAX_SIGNING_IN)]
        inside.wait(30)
        with pytest.raises(Refused, match="at once"):
            pages.by_password(hub, {})
        release.set()
    assert {str(each.exception()) for each in waiting} == {"The email or password is wrong."}


def test_accents_match_however_a_keyboard_composes_them(stack):
    account = stack.account()
    with stack.database("root").write("tests") as session:
        session.merge(account).password_hash = passwords.hashed("caf\u00e9 au lait")
    assert passwords.verified(stack.database("root"), account.email, "cafe\u0301 au lait", "sign-in")
