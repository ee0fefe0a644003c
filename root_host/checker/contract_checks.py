"""Checks of what the provider's tools say of themselves."""

from root_host.checker.agent import Agent
from root_host.checker.findings import Findings, Untried, some
from root_host.checker.stand_in import StandIn
from root_host.desk.windows import MAX_TOOLS
from shared_domain.codes import Refused
from shared_domain.contracts import SETTLE, Contract
from shared_domain.schemas import Json
from workflow.validation import check_contract, checked_result, parameters

# In characters, as Chrome advises.
NAME, DESCRIPTION, PARAMETER = 30, 500, 150
_CONSTRAINTS = {"type", "enum", "const", "anyOf", "oneOf", "allOf", "$ref"}


def _tools(root: StandIn) -> list[Contract]:
    if tools := [each for each in root.discover() if each.name != SETTLE]:
        return tools
    raise Untried("Root sees no tool.", "Mend the other checks first.")


def _properties(tool: Contract) -> dict[str, Json]:
    given = tool.input_schema.get("properties")
    return (
        {name: each for name, each in given.items() if isinstance(each, dict)}
        if isinstance(given, dict)
        else {}
    )


def budgets(root: StandIn, _agent: Agent) -> Findings:
    tools = _tools(root)
    if len(tools) > MAX_TOOLS:
        yield f"It offers {len(tools)} tools.", f"Offer at most {MAX_TOOLS}."
    if long := [each.name for each in tools if len(each.name) > NAME]:
        yield f"Too long a name: {some(long)}.", f"Keep a name within {NAME} characters."
    if unfit := [each.name for each in tools if not 0 < len(each.description.strip()) <= DESCRIPTION]:
        yield f"An empty or too long description: {some(unfit)}.", f"Use 1 to {DESCRIPTION} characters."
    wordy = [
        f"{tool.name}.{name}"
        for tool in tools
        for name, schema in _properties(tool).items()
        if len(str(schema.get("description", ""))) > PARAMETER
    ]
    if wordy:
        yield f"Too long a parameter description: {some(wordy)}.", f"Use at most {PARAMETER} characters."
    return None


def _contract_problems(tool: Contract) -> Findings:
    try:
        check_contract(tool)
    except Refused as refusal:
        yield str(refusal), "Give it a valid JSON Schema, with its kind and types under x-root."
        return None
    asked, takes = parameters(tool), tool.shape.takes
    if unknown := sorted({*asked.required, *takes} - set(asked.properties)):
        yield f"{tool.name} asks for {some(unknown)}, which it does not declare.", "List them in properties."
    untyped = [
        name for name, each in asked.properties.items() if not (name in takes or _CONSTRAINTS & {*each})
    ]
    if untyped:
        yield (
            f"{tool.name} takes anything as {some(untyped)}.",
            "Give each a type, or list it in x-root.takes.",
        )
    return None


def schemas(root: StandIn, agent: Agent) -> Findings:
    tools = _tools(root)
    loose = [
        each.name
        for each in tools
        if (each.input_schema.get("type"), each.input_schema.get("additionalProperties")) != ("object", False)
    ]
    if loose:
        seen = f"Any arguments fit {some(loose)}."
        yield seen, 'Give each schema "type": "object" and "additionalProperties": false.'
    # No plan can use these, and they change nothing.
    apart = [each.name for each in tools if each.read_only and "x-root" not in each.input_schema]
    for tool in tools:
        if tool.name not in apart:
            yield from _contract_problems(tool)
    for step in agent.steps("search") if root.tokens and not root.trouble else ():
        try:
            if (outcome := agent.call(step)).state == "done":
                checked_result(root.provider.id, step.tool, outcome.result)
        except Refused as refusal:
            yield str(refusal), "Give the result that its kind and contract promise."
    return f"read-only, and in no plan for want of x-root: {some(apart)}" if apart else None
