"""A new installation: its owner, its commands, and OpenID Connect against a mock provider on loopback."""

import re

import httpx2
import pytest
from playwright.sync_api import expect
from pydantic import ValidationError

from root_host.accounts.openid import OpenIdSettings
from tests.harness import command
from tests.harness.mcp import token_for
from tests.teams.people import NEW_PASSWORD, Person, browser, cookie_of, is_signed_in, text_of

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.fixture
def stack(empty):
    return empty


@pytest.fixture
def page(chromium):
    with chromium.new_context(timezone_id="Europe/Berlin") as context:
        # These tests end at the desktop's door, and the mock's page names a stylesheet on the internet.
        context.route(
            lambda url: (
                re.search(r"(?<!zone)(?<!elements)\.js$", url) or not url.startswith("http://localhost:")
            ),
            lambda route: route.abort(),
        )
        yield context.new_page()


def rootdesk(stack, *arguments):
    return command.rootdesk(*arguments, "--data-dir", stack.folder.path)


def test_the_printed_link_creates_the_owner_once(stack, stranger, page):
    assert stranger.get(stack.link[:-4]).status_code == 403
    assert [stranger.request(method, stack.link).status_code for method in ("HEAD", "GET")] == [200, 200]
    page.goto(stack.link)
    typed = {
        "Your name": "Noor Haddad",
        "Email": "Noor@Example.org",
        "Password": NEW_PASSWORD,
        "Currency": "euro",
    }
    for label, text in typed.items():
        page.get_by_label(label).fill(text)
    expect(page.get_by_label("Time zone")).to_have_value("Europe/Berlin")
    page.get_by_label("Time zone").select_option("Europe/Paris")
    page.get_by_role("button", name="Create workspace").click()
    expect(page.get_by_label("Currency")).to_have_accessible_description(
        "Write a three-letter currency code, such as USD or EUR"
    )
    page.get_by_label("Currency").fill("eur")
    page.get_by_label("Password").fill(NEW_PASSWORD)
    page.get_by_role("button", name="Create workspace").click()
    expect(page).to_have_url(f"{stack.origin}/")

    again = {"name": "M", "email": "m@example.org", "password": NEW_PASSWORD, "workspace": "W"}
    reply = stranger.post(stack.link, data=again | {"time_zone": "UTC", "currency": "USD"})
    assert (reply.status_code, "has been used" in reply.text) == (403, True)
    [(*owner, password_hash)] = stack.sql(
        "root", "SELECT email, role, time_zone, currency, password_hash FROM account, workspace"
    )
    assert owner == ["noor@example.org", "admin", "Europe/Paris", "EUR"]
    assert password_hash.startswith("$argon2id$v=19$m=65536,t=3")


def test_the_sample_shop_is_shut_without_the_demo(stack, stranger):
    account = stack.account()
    assert (
        stranger.post("/sign-in", data={"email": account.email, "password": stack.password}).status_code
        == 401
    )
    assert not is_signed_in(stack, cookie_of(stack, account))


def test_a_further_workspace_from_the_command_line(stack, admin, stranger):
    taken = rootdesk(stack, "create-workspace", "Kiosk", "--admin", admin.account.email)
    assert (taken.returncode, "already has an account" in taken.stderr) == (1, True)
    made = rootdesk(stack, "create-workspace", "Kiosk", "--admin", "kai@example.org", "--currency", "jpy")
    assert "Join Kiosk" in stranger.get(link := made.stdout.strip()).text
    assert stranger.post(link, data={"name": "Kai", "password": NEW_PASSWORD}).status_code == 303
    joined = "SELECT role, currency FROM account JOIN workspace w ON w.id = workspace WHERE w.name = 'Kiosk'"
    assert stack.sql("root", joined) == [("admin", "JPY")]
    assert "kai@example.org" not in admin.panel("team")


def test_a_reset_link_works_once_and_ends_what_the_old_password_gave(stack, admin, stranger):
    token_for(stack, admin.account)
    link = rootdesk(stack, "reset-password", admin.account.email.upper()).stdout.strip()
    assert [stranger.request(method, link).status_code for method in ("HEAD", "GET")] == [200, 200]
    assert is_signed_in(stack, admin.cookie)

    assert stranger.post(link, data={"password": NEW_PASSWORD}).status_code == 303
    assert (stranger.get("/").status_code, is_signed_in(stack, admin.cookie)) == (200, False)
    assert not stack.sql("root", "SELECT id FROM agent_token WHERE account = :id", id=admin.account.id)
    assert stranger.post(link, data={"password": "another new password"}).status_code == 403


def answer_of(web, **form):
    """Where the provider sends the browser back to."""
    there = web.get("/sign-in/openid", params={"then": "/?open=cases"}).headers["location"]
    assert "code_challenge_method=S256" in there
    return httpx2.post(there, data=form, trust_env=False).headers["location"]


def test_the_password_links_an_identity_once_and_an_email_never_does(stack, issuer, workspace):
    account = stack.account(workspace=workspace)
    for subject in ("noor", "impostor"):
        claims = {"email": account.email, "email_verified": True}
        httpx2.put(f"{issuer}/users/{subject}", json=claims, trust_env=False).raise_for_status()
    with browser(stack.origin) as web:
        assert "Link your account" in web.get(answer_of(web, sub="noor")).text
        typed = {"email": account.email, "password": "a wrong guess"}
        assert web.post("/sign-in/openid/return", data=typed).status_code == 401
        assert web.get("/").status_code == 303
        reply = web.post("/sign-in/openid/return", data=typed | {"password": stack.password})
        assert reply.headers["location"] == f"{stack.origin}/?open=cases"

    def signs_in(subject):
        with browser(stack.origin) as web:
            web.get(answer_of(web, sub=subject))
            return web.get("/").status_code == 200

    assert (signs_in("noor"), signs_in("impostor")) == (True, False)
    with Person(stack, account) as noor:
        assert issuer in noor.panel("account")
        noor.do("unlink-identity")
    assert not signs_in("noor")


def test_an_answer_serves_only_the_browser_that_asked_and_a_refusal_is_explained(stack, admin, stranger):
    with browser(stack.origin) as web:
        answer = answer_of(web, sub="noor")
        assert "was not accepted" in stranger.get(answer).text
        typed = {"email": admin.account.email, "password": stack.password}
        assert stranger.post("/sign-in/openid/return", data=typed).status_code == 401
        refused = web.get(answer_of(web, action="deny"))
        assert "Signing in with Acme ID failed: it was cancelled" in text_of(refused.text)


def test_single_sign_on_in_a_browser(stack, issuer, workspace, page):
    account = stack.account(workspace=workspace)
    page.goto(stack.origin)
    page.get_by_role("link", name="Continue with Acme ID").click()
    page.get_by_placeholder("sub").fill(account.email)
    page.get_by_role("button", name="Authorize").click()
    expect(page.get_by_label("Email")).to_have_value(account.email)
    page.get_by_label("Password").fill(stack.password)
    page.get_by_role("button", name="Link and sign in").click()
    expect(page).to_have_url(f"{stack.origin}/")
    assert stack.sql("root", "SELECT issuer, subject, account FROM identity") == [
        (issuer, account.email, account.id)
    ]


@pytest.mark.parametrize(
    ("given", "advice"),
    [
        ({"oidc_issuer": "http://id.example.com", "oidc_client_id": "root"}, "must use https"),
        ({"oidc_issuer": "https://id.example.com"}, "must be set"),
    ],
)
def test_unfit_settings_are_named(given, advice):
    with pytest.raises(ValidationError, match=advice):
        OpenIdSettings(**given)
