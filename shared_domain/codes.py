"""Error codes, and the one shape in which every failure travels."""

from enum import StrEnum, auto

from pydantic import BaseModel, ValidationError


class Code(StrEnum):
    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[str]) -> str:
        return name

    INVALID_INPUT = auto()
    UNKNOWN_PROVIDER = auto()
    TOOL_NOT_ALLOWED = auto()
    INVALID_BIND = auto()
    LIMIT_EXCEEDED = auto()
    NO_MATCH = auto()
    TOOL_DRIFT = auto()
    SNAPSHOT_STALE = auto()
    STALE_PAGE_STATE = auto()
    POLICY_REFUSED = auto()
    INVALID_OUTPUT = auto()
    PROVIDER_UNAVAILABLE = auto()
    OUTCOME_UNKNOWN = auto()
    STOPPED_BY_USER = auto()
    REJECTED_BY_USER = auto()
    NO_RESPONSE = auto()
    APPROVAL_NOT_RECORDED = auto()
    AUTH_REQUIRED = auto()
    FORBIDDEN = auto()
    TOOL_NOT_GRANTED = auto()
    TICKET_REQUIRED = auto()
    TICKET_INVALID = auto()
    NOT_FOUND = auto()
    WINDOW_BUSY = auto()
    DESKTOP_OFFLINE = auto()
    ROOT_UNAVAILABLE = auto()
    CANCELLED = auto()


RECOVERY = {
    Code.INVALID_INPUT: "Correct the input and send it again.",
    Code.UNKNOWN_PROVIDER: "Use an id from list_providers.",
    Code.TOOL_NOT_ALLOWED: "Use a tool from discover_capabilities.",
    Code.INVALID_BIND: 'Search, select, then pass the select step as {"$bind": "<step id>"}.',
    Code.LIMIT_EXCEEDED: "Ask for less at a time.",
    Code.NO_MATCH: "Search with other words, or ask the operator.",
    Code.TOOL_DRIFT: "Discover the tool again and prepare a new plan.",
    Code.SNAPSHOT_STALE: "Find the record again in a new run.",
    Code.STALE_PAGE_STATE: "Nothing was written. Read the record again before proposing the change anew.",
    Code.POLICY_REFUSED: "Tell the operator the reason. The same request will be refused again.",
    Code.INVALID_OUTPUT: "Report this to the team that runs the provider.",
    Code.PROVIDER_UNAVAILABLE: "Try again once the window loads.",
    Code.OUTCOME_UNKNOWN: "It may be saved: do not repeat it. Inspect this run again later.",
    Code.STOPPED_BY_USER: "Leave the job to the operator unless they ask again.",
    Code.REJECTED_BY_USER: "Do not propose it again unless the operator asks.",
    Code.NO_RESPONSE: "Ask the operator before running it again.",
    Code.APPROVAL_NOT_RECORDED: "Nothing is written until the operator saves. Inspect again later.",
    Code.AUTH_REQUIRED: "Ask the operator to sign in to Root.",
    Code.FORBIDDEN: "Ask the operator for access.",
    Code.TOOL_NOT_GRANTED: "Only the operator can grant a tool.",
    Code.TICKET_REQUIRED: "Call execute_workflow on Root's top-level page.",
    Code.TICKET_INVALID: "Call execute_workflow on Root's top-level page.",
    Code.NOT_FOUND: "Check the id.",
    Code.WINDOW_BUSY: "Try again once the operator is done with the window.",
    Code.DESKTOP_OFFLINE: "Ask the operator to open Root.",
    Code.ROOT_UNAVAILABLE: "Try again shortly. Inspect a run before repeating it.",
    Code.CANCELLED: "Start a new run if the job is still wanted.",
}


class Fault(BaseModel, frozen=True):
    code: Code
    step: str | None = None
    message: str
    recovery: str
    expected: str | None = None


def fault(code: Code, message: str, recovery: str | None = None, **where: str | None) -> Fault:
    return Fault(code=code, message=message, recovery=recovery or RECOVERY[code], **where)


class Refused(Exception):
    """A request that will not be carried out. The message is shown to people and agents."""

    def __init__(self, message: str, code: Code = Code.POLICY_REFUSED, recovery: str | None = None) -> None:
        super().__init__(message)
        self.fault = fault(code, message, recovery)


def explain(error: ValidationError, most: int = 5) -> str:
    """Name each bad field without echoing its value."""
    problems = error.errors(include_input=False)[:most]
    return "; ".join(f"{'.'.join(map(str, p['loc']))[:80] or 'input'}: {p['msg']}" for p in problems)
