"""The Agents panel of Settings: the operator's tokens, and how to give one to a client."""

import asyncio
import json

from pydantic import BaseModel

from root_host.accounts.proofs import Change
from root_host.agents import tokens
from root_host.agents.tables import AgentToken
from root_host.approvals import Proven, guarded, prove
from root_host.desk.desk import Desk
from root_host.desk.handlers import handler
from root_host.panels import Query, dialog, panel
from shared_domain.schemas import Json


def configurations(origin: str, secret: str) -> list[tuple[str, str, str]]:
    """For each client: its name, where the text goes, and the text."""
    url, bearer = f"{origin}/mcp", f"Bearer {secret}"
    return [
        (
            "Claude Code",
            "Run this in a terminal.",
            f'claude mcp add --transport http root {url} --header "Authorization: {bearer}"',
        ),
        (
            "Codex",
            "Add this to ~/.codex/config.toml.",
            f'[mcp_servers.root]\nurl = "{url}"\nhttp_headers = {{ Authorization = "{bearer}" }}',
        ),
        (
            "Cursor",
            "Add this to ~/.cursor/mcp.json.",
            json.dumps(
                {"mcpServers": {"root": {"url": url, "headers": {"Authorization": bearer}}}}, indent=2
            ),
        ),
    ]


def _labels(desk: Desk) -> dict[str, str]:
    return {id_: window.provider.label for id_, window in desk.windows.items()}


@panel(
    "Agents", "bot", "agents/tokens.html", summary="Tokens for Claude Code, Codex, Cursor or any MCP client"
)
async def agent_tokens(desk: Desk, _query: Query) -> Json:
    def read() -> list[AgentToken]:
        with desk.hub.database.read() as session:
            return tokens.of(session, desk.operator.id)

    return {
        "tokens": await asyncio.to_thread(read),
        "labels": _labels(desk),
        "extras": tokens.EXTRAS,
        "chosen": tokens.Choices(
            providers=[id_ for id_, each in desk.windows.items() if each.provider.trusted]
        ),
    }


class NewToken(tokens.Choices, Proven):
    pass


@guarded
async def make_token(desk: Desk, body: NewToken) -> Json:
    labels = _labels(desk)
    terms = tokens.Choices(**body.model_dump(exclude={"proof"})).terms(labels)
    lines = [
        ("Name", terms.name),
        ("Apps", ", ".join(labels[id_] for id_ in body.providers)),
        ("Access", "Read only" if terms.read_only else "Read, and propose changes for you to save"),
        *(("Also", tokens.EXTRAS[each]) for each in terms.extras),
        ("Lasts", f"{terms.days} days"),
    ]
    await prove(desk, body, Change("Make an agent token", lines, terms.model_dump(), verb="Make token"))
    secret = await asyncio.to_thread(tokens.create, desk.hub.database, desk.operator.id, terms)
    clients = configurations(desk.hub.settings.origin, secret)
    return dialog(desk, "New token", "agents/made.html", name=terms.name, secret=secret, clients=clients)


class Which(BaseModel):
    id: str


@handler
async def revoke_token(desk: Desk, body: Which) -> Json:
    await asyncio.to_thread(tokens.revoke, desk.hub.database, desk.operator.id, body.id)
    return {"notice": "The token is revoked."}
