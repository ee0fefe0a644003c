"""The gateway's tools for moving windows."""

from root_host.gateway.tools import Call, Input, tool
from shared_domain.codes import Code, Refused
from shared_domain.schemas import Json


class Which(Input):
    provider: str


async def _move(call: Call, provider: str, action: str) -> Json:
    engine, label = call.desk.engine, call.window(provider).provider.label
    if provider in engine.controlled:
        raise Refused(f"The operator has control of {label}.", Code.WINDOW_BUSY)
    if action == "close" and any(step.provider == provider for step in (*engine.active, *engine.withdrawing)):
        raise Refused(f"A run is using {label}.", Code.WINDOW_BUSY, "Let the run end, or cancel it.")
    moved = await call.desk.ask("move-window", provider=provider, action=action)
    if moved["draft"]:
        raise Refused(f"{label} holds the operator's draft.", Code.WINDOW_BUSY)
    call.changed = moved["before"] != moved["after"]
    return {"provider": provider, "state": moved["after"]}


@tool("Open a window", harmless=True)
async def open_window(call: Call, form: Which) -> Json:
    """Show an app's window. Plans open their own."""
    return await _move(call, form.provider, "open")


@tool("Minimise a window", harmless=True)
async def minimize_window(call: Call, form: Which) -> Json:
    """Put an app's window in the dock."""
    return await _move(call, form.provider, "minimize")


@tool("Maximise a window", harmless=True)
async def maximize_window(call: Call, form: Which) -> Json:
    """Let an app's window fill the desktop."""
    return await _move(call, form.provider, "maximize")


@tool("Close a window", harmless=True)
async def close_window(call: Call, form: Which) -> Json:
    """Close an app's window, unless it holds a draft or a run."""
    return await _move(call, form.provider, "close")
