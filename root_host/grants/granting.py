"""The panel in which a person grants and revokes a site's tools."""

import asyncio
import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal

from pydantic import Field

from root_host.accounts.proofs import Change
from root_host.accounts.tables import now
from root_host.approvals import Proven, guarded, prove
from root_host.desk.desk import Desk
from root_host.desk.handlers import InWindow, handler
from root_host.desk.windows import MAX_TOOLS
from root_host.grants import store, terms
from root_host.grants.questions import visible
from root_host.grants.sites import outsider
from root_host.grants.tables import Grant
from root_host.panels import Query, panel
from root_host.registry import Registered
from shared_domain.codes import Code, Refused
from shared_domain.contracts import Contract
from shared_domain.roles import allows, require
from shared_domain.schemas import Json

SPANS = {
    "hour": ("For an hour", timedelta(hours=1)),
    "day": ("For a day", timedelta(days=1)),
    "month": ("For 30 days", timedelta(days=30)),
    "lasting": ("Until you revoke it", None),
}
ASKING = {
    "writes": "Ask me unless it is marked read-only",
    "always": "Ask me before every call",
    "never": "Do not ask me",
}
_PARTS = {
    "title": "Title",
    "description": "Description",
    "read_only": "Marked read-only",
    "input_schema": "Arguments",
}


class Granting(InWindow, Proven):
    # Fingerprints, so that the person grants exactly what was on their screen.
    tools: list[str] = Field([], max_length=MAX_TOOLS)
    span: Literal["hour", "day", "month", "lasting"] = "month"
    asking: Literal["writes", "always", "never"] = "writes"


class Revoking(InWindow):
    tool: str | None = Field(None, pattern=r"^[\w.-]+$")


@dataclass(frozen=True)
class Entry:
    """One tool: as the site lists it now, or else as it was granted."""

    provider: Registered
    contract: Contract
    grant: Grant | None
    listed: bool

    @property
    def fingerprint(self) -> str:
        return terms.fingerprint(self.contract)

    @property
    def ticketed(self) -> bool:
        return terms.is_ticketed(self.provider, self.contract)

    @property
    def schema(self) -> Json:
        return {name: each for name, each in self.contract.input_schema.items() if name != "x-root"}

    @property
    def state(self) -> str:
        grant = self.grant
        if self.contract.name in self.provider.disabled:
            return "disabled"
        if len(terms.text_of(self.contract)) > terms.MAX_CONTRACT_CHARACTERS:
            return "oversized"
        if not grant or grant.origin != self.provider.origin:
            return "new"
        if grant.fingerprint != self.fingerprint:
            return "changed"
        return "expired" if grant.expired else "granted"

    @property
    def grantable(self) -> bool:
        return self.listed and self.state not in ("disabled", "oversized")

    @property
    def changes(self) -> list[tuple[str, list[str], list[str]]]:
        """Each part that differs from what was granted, with the lines that went and those that came."""
        before, after = self.grant.contract if self.grant else {}, self.contract.model_dump()
        found = []
        for name, label in _PARTS.items():
            old, new = (dict.fromkeys(_lines(each.get(name))) for each in (before, after))
            went, came = [line for line in old if line not in new], [line for line in new if line not in old]
            found += [(label, went, came)] if went or came else []
        return found


def _lines(value: Any, *path: str) -> Iterator[str]:
    """One for each plain value, after the names that lead to it."""
    if isinstance(value, dict) and value:
        for name, each in value.items():
            yield from _lines(each, *path, name)
    elif path:
        yield visible(
            f"{' › '.join(path).removeprefix('properties › ')}: {json.dumps(value, ensure_ascii=False)}"
        )
    else:
        yield visible(value)


async def _entries(desk: Desk, provider: str) -> list[Entry]:
    window = outsider(desk, provider)
    every = await asyncio.to_thread(store.grants_of, desk.hub.database, desk.operator.id)
    grants = {each.tool: each for each in every if each.provider == provider}
    contracts = {name: Contract.model_validate(each.contract) for name, each in grants.items()}
    return [
        Entry(window.provider, contract, grants.get(name), name in window.tools)
        for name, contract in sorted((contracts | dict(window.tools)).items())
    ]


@panel("Site", "globe", "grants/site.html", parent="sites", wide=True)
async def site(desk: Desk, query: Query) -> dict[str, Any]:
    provider = outsider(desk, query.get("provider", "")).provider
    return {
        "heading": provider.label,
        "provider": provider,
        "entries": await _entries(desk, provider.id),
        "may_write": allows(desk.operator.role, "write"),
        "root": desk.hub.settings.origin,
        "seconds": desk.engine.answer_seconds,
        "spans": SPANS,
        "asking": ASKING,
        "visible": visible,
    }


def _change(provider: Registered, chosen: list[Entry], body: Granting) -> Change:
    bare = [each.contract.name for each in chosen if not each.ticketed]
    tickets = f"Checked, except by {', '.join(bare)}." if bare else "Checked: no call can go round Root."
    if len(bare) == len(chosen):
        tickets = "Not checked. Software that drives this browser can call these tools without a grant."
    lines = [
        ("Site", provider.origin),
        ("Tools", ", ".join(each.contract.name for each in chosen)),
        ("Lasts", SPANS[body.span][0]),
        ("Each call", ASKING[body.asking]),
        ("Root's tickets", tickets),
    ]
    bound = [provider.id, *(each.fingerprint for each in chosen)]
    return Change(f"Let your agents use {provider.label}", lines, bound, verb="Grant")


@guarded
async def grant_tools(desk: Desk, body: Granting) -> Json:
    provider, operator = outsider(desk, body.provider).provider, desk.operator
    offered = {each.fingerprint: each for each in await _entries(desk, provider.id) if each.grantable}
    if not body.tools:
        raise Refused("Tick the tools that you want to grant.", Code.INVALID_INPUT)
    if not offered.keys() >= set(body.tools):
        raise Refused("The site's tools have changed. Test it again, and read them anew.", Code.TOOL_DRIFT)
    chosen = [each for mark, each in offered.items() if mark in body.tools]
    require(operator.role, "read" if all(each.contract.read_only for each in chosen) else "write")
    assurance = await prove(desk, body, _change(provider, chosen, body))
    span = SPANS[body.span][1]
    grants = [
        Grant(
            id=store.grant_id(operator.id, provider.id, each.contract.name),
            workspace=operator.workspace,
            account=operator.id,
            provider=provider.id,
            provider_label=provider.label,
            origin=provider.origin,
            tool=each.contract.name,
            fingerprint=each.fingerprint,
            contract=each.contract.model_dump(),
            asks=body.asking == "always" or (body.asking == "writes" and not each.contract.read_only),
            assurance=assurance,
            expires_at=now() + span if span else None,
            used_at=None,
        )
        for each in chosen
    ]
    await asyncio.to_thread(store.put_grants, desk.hub.database, operator.id, grants)
    return {"notice": f"Granted {len(grants)} tool{'s' * (len(grants) > 1)}."}


@handler
async def revoke_tools(desk: Desk, body: Revoking) -> None:
    provider = outsider(desk, body.provider).provider
    await asyncio.to_thread(store.revoke, desk.hub.database, desk.operator.id, provider.id, body.tool)
    await desk.hub.cluster.publish("grants", desk.operator.id)
