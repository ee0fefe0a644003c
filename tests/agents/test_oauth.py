import base64
import hashlib
import re
import secrets
from concurrent.futures import ThreadPoolExecutor
from queue import Queue
from urllib.parse import parse_qsl, urlsplit

import pytest
from mcp.client.oauth import BrowserAuth
from playwright.sync_api import expect

from tests.harness.mcp import connect

BACK = "https://connector.example/back"
VERIFIER = secrets.token_urlsafe(40)
CHALLENGE = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode().rstrip("=")


def register(web, back=BACK, **more):
    body = {"client_name": "Connector", "redirect_uris": [back], "token_endpoint_auth_method": "none"}
    return web.post("/oauth/register", json=body | more)


class Flow:
    """A connector and its person, without a browser. No redirect is followed."""

    def __init__(self, stack, web, back=BACK):
        self.stack, self.web, self.account = stack, web, stack.account()
        cookie = stack.cookie(self.account)
        self.person = {"Cookie": f"{cookie['name']}={cookie['value']}", "Origin": stack.origin}
        self.client = register(web, back).json()["client_id"]

    def authorize(self, method="GET", **more):
        query = {"client_id": self.client, "response_type": "code", "code_challenge": CHALLENGE, "state": "s"}
        return self.web.request(method, "/oauth/authorize", params=query | more)

    def consent(self, headers=(), **fields):
        url = self.authorize().headers["location"]
        challenge = re.search(r'name="challenge" value="(.*?)"', self.web.get(url, headers=self.person).text)[
            1
        ]
        form = {
            "name": "Connector",
            "providers": "cases",
            "challenge": challenge,
            "password": self.stack.password,
        }
        return self.web.post(url, data=form | fields, headers=self.person | dict(headers))

    def code(self):
        return dict(parse_qsl(urlsplit(self.consent().headers["location"]).query))["code"]

    def exchange(self, code, **more):
        form = {"grant_type": "authorization_code", "code": code, "code_verifier": VERIFIER}
        return self.web.post("/oauth/token", data=form | {"client_id": self.client} | more).json()

    def refresh(self, given):
        form = {"grant_type": "refresh_token", "refresh_token": given["refresh_token"]}
        return self.web.post("/oauth/token", data=form | {"client_id": self.client}).json()

    def works(self, given):
        return (
            self.web.post("/mcp", headers={"Authorization": f"Bearer {given['access_token']}"}).status_code
            != 401
        )

    def tokens(self):
        return self.stack.sql("root", "SELECT id FROM agent_token WHERE account = :id", id=self.account.id)


@pytest.fixture
def flow(stack, web):
    return Flow(stack, web)


def test_the_sdks_client_connects_after_sign_in_and_consent(stack, chromium):
    account, urls = stack.account(), Queue()

    async def open_url(url):
        urls.put(url)

    def list_providers():
        with connect(stack.origin, auth=BrowserAuth("<b>Helper</b>", open_url=open_url)) as agent:
            return agent.result("list_providers")["providers"]

    with ThreadPoolExecutor() as pool, chromium.new_context() as context:
        listed, page = pool.submit(list_providers), context.new_page()
        page.goto(urls.get(timeout=30))
        page.get_by_label("Email").fill(account.email)
        page.get_by_label("Password", exact=True).fill(stack.password)
        page.get_by_role("button", name="Sign in", exact=True).click()
        expect(page.get_by_role("main")).to_contain_text("calls itself <b>Helper</b>")
        expect(page.get_by_role("main")).to_contain_text("a program on this computer")
        page.get_by_label("Catalog").uncheck()
        page.get_by_label("Password", exact=True).fill(stack.password)
        page.get_by_label("Password", exact=True).press("Enter")
        page.wait_for_url(lambda url: not url.startswith(stack.origin))
        assert [each["id"] for each in listed.result(30)] == ["customers", "cases"]


def test_nothing_is_approved_by_get_or_head(flow):
    url = flow.authorize().headers["location"]
    challenge = re.search(r'name="challenge" value="(.*?)"', flow.web.get(url, headers=flow.person).text)[1]
    filled = f"{url}&name=x&providers=cases&challenge={challenge}&password={flow.stack.password}"
    for method in ("GET", "HEAD"):
        assert "/oauth/consent?" in flow.authorize(method).headers["location"]
        assert flow.web.request(method, filled, headers=flow.person).status_code == 200
    assert not flow.tokens()


def test_consent_needs_the_password_and_roots_own_page(flow):
    assert "That password is wrong." in flow.consent(password="not it").text
    assert flow.consent({"Origin": "https://connector.example"}).status_code == 403
    assert "at least one app" in flow.consent(providers=[]).text
    denied = urlsplit(flow.consent(deny="yes").headers["location"])
    assert dict(parse_qsl(denied.query)) == {"error": "access_denied", "state": "s", "iss": flow.stack.origin}
    assert not flow.tokens()


def test_a_code_needs_its_verifier_and_client_and_works_once(flow):
    code = flow.code()
    assert flow.exchange(code, code_verifier="x" * 43)["error"] == "invalid_grant"
    assert flow.exchange(code, client_id=register(flow.web).json()["client_id"])["error"] == "invalid_grant"
    assert flow.refresh({"refresh_token": code})["error"] == "invalid_grant"
    assert flow.works(given := flow.exchange(code))
    assert flow.exchange(code)["error"] == "invalid_grant"
    assert not flow.works(given)


def test_access_lapses_and_is_renewed_until_a_refresh_token_is_reused(flow):
    first = flow.exchange(flow.code())
    lapse = "UPDATE agent_token SET secret_expires_at = created_at WHERE account = :id"
    flow.stack.sql("root", lapse, id=flow.account.id)
    assert not flow.works(first)
    assert flow.works(second := flow.refresh(first))
    assert flow.refresh(first)["error"] == "invalid_grant"
    assert not flow.works(second)


@pytest.mark.parametrize("kind", ["access_token", "refresh_token"])
def test_a_client_can_end_its_connection(flow, kind):
    given = flow.exchange(flow.code())
    flow.web.post("/oauth/revoke", data={"token": given[kind], "client_id": flow.client})
    assert not flow.tokens()
    assert flow.refresh(given)["error"] == "invalid_grant"


def test_a_bad_request_is_explained_and_redirects_nowhere(flow):
    for wrong, reason in [
        ({"redirect_uri": "https://other.example/"}, "not registered"),
        ({"resource": "https://other.example/mcp"}, "The only resource"),
        ({"code_challenge_method": "plain"}, "S256"),
        ({"client_id": "nobody"}, "not found"),
    ]:
        response = flow.authorize(**wrong)
        assert (response.status_code, reason in response.text) == (400, True)


def test_a_local_program_may_change_its_port_and_nothing_else(stack, web):
    flow = Flow(stack, web, "http://127.0.0.1:5000/back")
    assert flow.authorize(redirect_uri="http://127.0.0.1:5001/back").status_code == 302
    assert flow.authorize(redirect_uri="http://127.0.0.1:5001/other").status_code == 400


def test_registration_refuses_unsafe_addresses_and_bulk(web):
    for back in ("http://connector.example/", "javascript:alert(1)", f"{BACK}#part"):
        assert register(web, back).json()["error"] == "invalid_redirect_uri"
    assert register(web, client_name="x" * 9000).json()["error"] == "invalid_client_metadata"
    assert register(web, "cursor://oauth/callback").status_code == 201
