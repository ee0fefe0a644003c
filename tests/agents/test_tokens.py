import json
import tomllib

import pytest
from playwright.sync_api import expect
from sqlmodel import select

from root_host.agents import tokens
from root_host.agents.tables import AgentToken
from shared_domain.codes import Refused
from tests.harness.command import rootdesk
from tests.harness.mcp import connect, token_for


def status(web, secret, path="/mcp", method="POST"):
    return web.request(method, path, headers={"Authorization": f"Bearer {secret}"}).status_code


def test_a_token_is_made_in_settings_with_the_password_and_revoked_there(stack, desktop, web):
    page = desktop.page
    page.evaluate("import('/app/static/panels.js').then((m) => m.openPanel('agent-tokens'))")
    panel = page.get_by_role("complementary", name="Inspector")
    panel.get_by_label("Name").fill("Desk <helper>")
    panel.get_by_label("Cases").uncheck()
    panel.get_by_role("button", name="Make token").click()
    approve = page.get_by_role("dialog", name="Approve")
    expect(approve).to_contain_text("Customers, Catalog")
    assert not stack.sql("root", "SELECT id FROM agent_token WHERE account = :id", id=desktop.account.id)
    approve.get_by_label("Password", exact=True).fill(stack.password)
    approve.get_by_role("button", name="Make token").click()

    texts = page.get_by_role("dialog", name="New token").locator("pre")
    expect(texts).to_have_count(4)
    secret, claude, codex, cursor = texts.all_text_contents()
    url, headers = f"{stack.origin}/mcp", {"Authorization": f"Bearer {secret}"}
    assert url in claude and secret in claude
    assert tomllib.loads(codex)["mcp_servers"]["root"] == {"url": url, "http_headers": headers}
    assert json.loads(cursor)["mcpServers"]["root"] == {"url": url, "headers": headers}
    with connect(stack.origin, secret) as agent:
        assert [each["id"] for each in agent.result("list_providers")["providers"]] == [
            "customers",
            "catalog",
        ]

    page.get_by_role("button", name="Done").click()
    panel.get_by_role("button", name="Revoke Desk <helper>").click()
    page.get_by_role("dialog").get_by_role("button", name="Revoke").click()
    expect(panel.get_by_role("listitem")).to_have_count(0)
    assert status(web, secret) == 401
    assert secret not in page.content()
    assert desktop.errors == []


def test_the_command_prints_only_the_token_then_lists_and_revokes_it(stack, web):
    def token(*arguments):
        return rootdesk("token", *arguments, "--data-dir", stack.folder.path)

    secret = token("create", "From a terminal", "--provider", "cases", "--read-only").stdout.removesuffix(
        "\n"
    )
    _, operator = tokens.holder(stack.database("root"), secret, demo=True)
    assert operator.email == "sam@example.com"
    assert "From a terminal\tcases (read-only)\t" in token("list").stdout
    assert token("revoke", "From a terminal").returncode == 0
    assert status(web, secret) == 401
    refused = token("create", "Typo", "--provider", "case")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "case is not one of customers" in refused.stderr


def test_a_token_is_stored_hashed_notes_its_use_and_expires(stack, web):
    account = stack.account()
    secret = token_for(stack, account)
    assert status(web, secret) != 401
    with stack.database("root").write("tokens") as session:
        row = session.exec(select(AgentToken).where(AgentToken.account == account.id)).one()
        assert row.used_at and secret[-20:] not in row.model_dump_json()
        row.expires_at = row.created_at
    assert status(web, secret) == 401


def test_a_token_opens_only_the_gateway_and_a_sign_in_does_not_open_mcp(stack, web):
    account = stack.account()
    secret, cookie = token_for(stack, account), stack.cookie(account)
    assert status(web, secret, "/", "GET") == 303
    assert web.get("/", headers={"Cookie": f"{cookie['name']}={secret}"}).status_code == 303
    signed_in = {"Cookie": f"{cookie['name']}={cookie['value']}", "Origin": stack.origin}
    assert web.post("/mcp", headers=signed_in).status_code == 401
    assert status(web, cookie["value"]) == 401
    foreign = {"Authorization": f"Bearer {secret}", "Origin": stack.origins["cases"]}
    assert web.post("/mcp", headers=foreign).status_code == 403


def test_a_token_is_its_owners_to_revoke_and_a_demo_token_ends_with_the_demo(stack):
    database, secret = stack.database("root"), token_for(stack, stack.account())
    token, _ = tokens.holder(database, secret, demo=True)
    with pytest.raises(Refused, match="no such token"):
        tokens.revoke(database, stack.account().id, token.id)
    assert tokens.holder(database, secret, demo=False) is None
