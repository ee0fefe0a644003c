"""The Apps tab: how each window is reached, its contracts, and a form that runs one tool."""

from pydantic import BaseModel

from root_host.desk.desk import Desk
from root_host.desk.handlers import handler
from root_host.desk.windows import Window
from root_host.inspector.forms import start, tool_entries, values_of
from root_host.inspector.steps import action_of
from root_host.panels import Query, panel
from shared_domain.codes import Code, Refused
from shared_domain.contracts import Contract
from shared_domain.schemas import Json
from workflow.signatures import signature

AGENT = "Tool form"


class Trial(BaseModel):
    provider: str
    tool: str
    values: dict[str, str | bool] = {}


async def _listed(desk: Desk, provider: str) -> Window:
    window = desk.window(provider)
    try:
        await desk.discover(window)
    except Refused as refusal:
        message = f"{window.provider.label} did not list its tools: {refusal}."
        raise Refused(message, refusal.fault.code) from None
    return window


def _contract(window: Window, name: str) -> Contract:
    if name not in window.allowed:
        raise Refused(f"{window.provider.label} has no such tool for plans.", Code.TOOL_NOT_ALLOWED)
    return window.allowed[name]


@panel("Apps", "layout-grid", "inspector/apps.html", parent=None)
async def apps(desk: Desk, _query: Query) -> Json:
    return {"windows": desk.windows}


@panel("Connection", "plug", "inspector/connection.html", parent="apps")
async def connection(_desk: Desk, _query: Query) -> Json:
    return {}


@panel("App", "app-window", "inspector/app.html", parent="apps")
async def app_details(desk: Desk, query: Query) -> Json:
    window = await _listed(desk, query.get("provider", ""))
    return {"heading": window.provider.label, "window": window}


@panel("Tool", "wrench", "inspector/tool.html", parent="app-details")
async def tool_details(desk: Desk, query: Query) -> Json:
    window = desk.window(query.get("provider", ""))
    contract = _contract(window, query.get("tool", ""))
    return {
        "heading": action_of(contract),
        "back": {"provider": window.provider.id},
        "provider": window.provider,
        "contract": contract,
        "signature": signature(window.provider.id, contract),
        "entries": tool_entries(contract),
        "windows": desk.windows,
    }


@handler
async def run_tool(desk: Desk, body: Trial) -> Json:
    contract = _contract(await _listed(desk, body.provider), body.tool)
    arguments = values_of(desk, tool_entries(contract), body.values)
    steps = [{"id": "step", "tool": f"{body.provider}.{body.tool}", "args": arguments}]
    run = await start(desk, AGENT, {"title": action_of(contract), "steps": steps})
    return {
        "started": contract.shape.kind == "write",
        "open": "run-details",
        "query": {"id": run, "step": "step"},
    }
