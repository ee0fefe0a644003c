"""The tools that Root offers to agents: declared once, and served on the page and over MCP."""

from root_host.gateway import discovery, workflows, windows  # noqa: F401  isort: skip  Declared in this order.
from root_host.gateway.tools import TOOLS, Call, Caller, answer, tool, tools_for

__all__ = ["TOOLS", "Call", "Caller", "answer", "tool", "tools_for"]
