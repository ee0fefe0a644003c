"""The agent's side: carrying out a ticket whose seal has been checked."""

from datetime import timedelta
from typing import Any, cast

from pydantic import BaseModel

from providers.kit.declaring.changes import Change, apply, create
from providers.kit.declaring.context import Context
from providers.kit.declaring.entities import Entity
from providers.kit.declaring.inputs import Input
from providers.kit.declaring.tools import Tool
from providers.kit.operating import operations
from providers.kit.operating.forms import Form
from providers.kit.operating.operations import Operation
from providers.kit.serving import screens
from providers.kit.serving.screens import Screen
from shared_domain.claims import Ticket
from shared_domain.codes import Code, Refused
from shared_domain.contracts import SETTLE
from shared_domain.outcomes import Outcome, Result, Row
from shared_domain.roles import require

AGENT_ROWS = 10

# A screen of None leaves the window as it is.
Answer = tuple[Outcome, Screen | None]


def result_of(context: Context, tool: Tool, rows: list[Any], picked_by: Any = None) -> Result:
    if tool.entity is None:
        return Result(data={})
    records = [tool.entity.snapshot(context, row, picked_by) for row in rows]
    return Result(records=records) if tool.many else Result(record=records[0])


def _done(ticket: Ticket, result: Result) -> Outcome:
    return Outcome(key=ticket.key, state="done", result=result.model_dump(mode="json", exclude_defaults=True))


def _contracted(context: Context, ticket: Ticket) -> Tool:
    tool = context.app.tools.get(ticket.tool)
    if tool is None or not tool.offered or tool.contract.fingerprint != ticket.fingerprint:
        raise Refused(f"{ticket.tool} has changed since the plan was prepared.", Code.TOOL_DRIFT)
    require(context.person.role, tool.opens_with)
    return tool


def _search(context: Context, ticket: Ticket, entity: Entity[Any], form: Input) -> Answer:
    criteria = entity.criteria_of(form)
    page = int(criteria.pop("page", 1))
    found = entity.find(context, criteria)
    # The agent's pages are shorter than the window's, which stays on its first.
    theirs = found if page == 1 else entity.find(context, criteria | {"page": str(page)}, AGENT_ROWS)
    rows = [
        Row(id=str(row.id), label=row.label, summary=row.summary)
        for row in theirs.rows[:AGENT_ROWS]
        if theirs.page == page
    ]
    result = Result(search=found.criteria, total=found.total, more=found.more or None, rows=rows)
    return _done(ticket, result), screens.listing(context, entity, found)


def _select(context: Context, ticket: Ticket, tool: Tool, entity: Entity[Any], form: Input) -> Answer:
    criteria = getattr(form, "from") | {"page": ""}
    found = entity.find(context, criteria)
    if found.total == 0:
        raise Refused(f"No {entity.name} matches that search.", Code.NO_MATCH)
    if found.total == 1:
        result = result_of(context, tool, found.rows, "only_match")
        return _done(ticket, result), screens.listing(context, entity, found, picked=str(found.rows[0].id))
    operation = operations.take(context, ticket.key) or _wait(context, ticket, f"/{entity.plural}")
    noun = f"the {entity.plural}" if tool.many else f"one {entity.name}"
    operation.question = operation.question or f"Pick {noun} from {found.total}{'+' * found.more} matches"
    return _standing(context, operation)


def _open(context: Context, ticket: Ticket, tool: Tool, entity: Entity[Any], form: Input) -> Answer:
    opened = getattr(form, next(iter(tool.slots)))
    if tool.many:
        return _done(ticket, result_of(context, tool, opened)), None
    result = result_of(context, tool, [opened])
    result.data = entity.details(opened, context).model_dump(mode="json") if entity.details else None
    return _done(ticket, result), screens.record(context, entity, opened)


def _read(context: Context, ticket: Ticket, tool: Tool, form: Input) -> Answer:
    answer: BaseModel = tool.run(context, form)
    about = [getattr(form, name) for name, slot in tool.slots.items() if slot.own and not slot.many]
    row = next(filter(None, about), None)
    screen = row and screens.record(context, context.app.entity_of(type(row)), row)
    return _done(ticket, Result(data=answer.model_dump(mode="json"))), screen


def _wait(context: Context, ticket: Ticket, place: str = "/") -> Operation:
    return operations.add(
        context,
        ticket.key,
        ticket.tool,
        "waiting",
        agent=ticket.agent,
        fingerprint=ticket.fingerprint,
        proposed=ticket.arguments,
        place=place,
        expires_at=context.now + timedelta(seconds=ticket.patience),
    )


def _write(context: Context, ticket: Ticket, tool: Tool) -> Answer:
    if operation := operations.take(context, ticket.key):
        return _standing(context, operation)
    operation = _wait(context, ticket)
    operation.question = f"Save or reject: {tool.title}"
    try:
        form = Form(context, operation)
        if changed := form.changed_since():
            raise Refused(f"{', '.join(changed[:5])} has changed since it was read.", Code.SNAPSHOT_STALE)
        form.hold()
        proposal = form.propose()
    except Refused as refusal:
        operations.end(context, operation, "failed", error=refusal.fault)
        return _standing(context, operation)
    context.session.commit()
    return operations.outcome_of(context, operation), screens.form_screen(form, proposal=proposal)


def _standing(context: Context, operation: Operation) -> Answer:
    context.session.commit()
    screen = screens.at(context, operation) if operation.is_open else None
    return operations.outcome_of(context, operation), screen


def _settle(context: Context, ticket: Ticket, showing: str | None) -> Answer:
    operation = operations.find(context, ticket.key)
    # Only to tell how it stands needs no lock.
    if not operation or ticket.arguments.get("withdraw") or operations.is_overdue(context, operation):
        operation = operations.take(context, ticket.key)
    # Root settles only what it has sent, so an unknown key is a call that may yet arrive.
    unknown = operation is None
    operation = operation or operations.add(context, ticket.key, "", "waiting", agent=ticket.agent)
    if operation.is_awaited and (unknown or ticket.arguments.get("withdraw")):
        tool = context.app.tools.get(operation.tool)
        if ticket.arguments.get("keep") and operation.is_open and tool and tool.kind == "write":
            operation.touched = True
        operations.end(context, operation, "withdrawn")
    context.session.commit()
    moved_on = showing == operation.key and not operation.is_open
    screen = screens.at(context, operation) if moved_on else None
    return operations.outcome_of(context, operation), screen


def _answer(context: Context, ticket: Ticket) -> Answer:
    tool = _contracted(context, ticket)
    if tool.kind == "write":
        return _write(context, ticket, tool)
    form, entity = tool.parse(context, ticket.arguments), cast(Entity[Any], tool.entity)
    if tool.kind == "search":
        return _search(context, ticket, entity, form)
    if tool.kind == "select":
        return _select(context, ticket, tool, entity, form)
    return (
        _open(context, ticket, tool, entity, form)
        if tool.kind == "open"
        else _read(context, ticket, tool, form)
    )


def _refuse(context: Context, ticket: Ticket, refusal: Refused) -> Answer:
    """Stored if the call could wait, so that a late repeat cannot open what Root reported as failed."""
    if _only_reads(context, ticket):
        return Outcome(key=ticket.key, state="failed", error=refusal.fault), None
    if not (operation := operations.take(context, ticket.key)):
        operation = _wait(context, ticket)
        operations.end(context, operation, "failed", error=refusal.fault)
    return _standing(context, operation)


def _only_reads(context: Context, ticket: Ticket) -> bool:
    tool = context.app.tools.get(ticket.tool)
    return (
        tool is not None
        and tool.kind not in ("select", "write")
        and tool.contract.fingerprint == ticket.fingerprint
    )


def answer(context: Context, ticket: Ticket, showing: str | None = None) -> Answer:
    """`showing` is the key of the operation on screen, if any."""
    if ticket.tool == SETTLE:
        return _settle(context, ticket, showing)
    # An operation that exists has the last word, whatever a deploy has done to its tool since.
    if (
        not _only_reads(context, ticket)
        and operations.find(context, ticket.key)
        and (operation := operations.take(context, ticket.key))
    ):
        return _standing(context, operation)
    witness = context.app.witness
    if witness and (row := witness(context, ticket.agent, ticket.tool, ticket.arguments)):
        context.lock()
        apply(context, Change(create(row)))
        context.session.commit()
    try:
        return _answer(context, ticket)
    except Refused as refusal:
        return _refuse(context, ticket, refusal)
