"""What an agent reads before its first plan."""

from benchmarks import peer
from benchmarks.measure import table


def _tool_list(agent):
    return len(agent.use("list_tools").model_dump_json(by_alias=True, exclude_none=True).encode())


def run(bench):
    stack = bench.stack()
    agent = bench.agent(bench.desktop(stack))
    tools = _tool_list(agent)
    discovered = len(agent.use("call_tool", "discover_capabilities", {}).content[0].text.encode())
    sizes = {
        "Root's tool list": tools,
        "A full `discover_capabilities`": discovered,
        "Both": tools + discovered,
        "The peer's tool list": _tool_list(peer.start(bench, stack, [])[0]),
    }
    table(("Text", "Bytes"), [(name, f"{size:,}") for name, size in sizes.items()])
