"""What a provider's page may ask of its server, with no web framework involved."""

import json
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError
from sqlalchemy.exc import DBAPIError

from providers.kit.approvals import approving, rereading
from providers.kit.declaring.context import Context
from providers.kit.erasure import untold
from providers.kit.operating import calls, decisions, operations, saving
from providers.kit.serving import pulse, screens
from providers.kit.serving.service import Service
from shared_domain.claims import Approval, Challenge, Launch, Parcel, Ticket
from shared_domain.codes import Code, Refused, explain
from shared_domain.contracts import TICKET
from shared_domain.hosting.logs import log, log_failure
from shared_domain.roles import require
from shared_domain.schemas import Json
from shared_domain.seals import BadSeal
from shared_domain.snapshots import MAX_RECORDS

APPROVAL_SECONDS = 600

Short = Annotated[str, Field(max_length=2000)]


class Body(BaseModel):
    """What the page may send. Each request reads the parts that it needs."""

    place: Short = "/"
    resume: bool = False
    # The page asks for the view after a decision itself, so that the run need not wait for it.
    view_later: bool = False
    # The operation on screen.
    key: Short = ""
    tool: Short = ""
    arguments: Json = {}
    texts: dict[str, str] = {}
    field: Short = ""
    entity: Short = ""
    ids: list[str] = Field([], max_length=MAX_RECORDS)
    records: dict[str, str] = {}
    parcel: str = ""
    parcels: dict[str, str] = {}
    # Deliveries of the records that a Save asked to have read again.
    reread: list[str] | None = None
    # A parcel may leave out records that no longer exist.
    partial: bool = False
    basis: Short = ""
    approval: Short = ""
    query: Short = ""
    seal: Short = ""


Handler = Callable[[Service, Context, Body], Json]
REQUESTS: dict[str, Handler] = {}


def request(handler: Handler) -> Handler:
    REQUESTS[handler.__name__] = handler
    return handler


def handle(service: Service, person: Launch, name: str, body: bytes) -> Json:
    if name not in REQUESTS:
        raise Refused("There is no such request.", Code.NOT_FOUND)
    try:
        parsed = Body.model_validate_json(body)
    except ValidationError as error:
        raise Refused(explain(error), Code.INVALID_INPUT) from None
    if b"\\u0000" in body.replace(b"\\\\", b""):
        raise Refused("Text may not hold a NUL character.", Code.INVALID_INPUT)
    require(person.role, "read")
    try:
        with service.context(person) as context:
            # Read first, so that a view never claims to be newer than it is.
            beat = pulse.beat(context.session, person.workspace)
            reply = REQUESTS[name](service, context, parsed)
    except DBAPIError as error:
        message = f"{service.app.label} could not finish: {log_failure(error)}. It is safe to try again."
        raise Refused(message, Code.PROVIDER_UNAVAILABLE) from None
    return reply | {"edition": service.edition, "beat": beat}


def _act_as(context: Context, role: str) -> None:
    """A seal that Root made just now outranks the role that the window signed in with."""
    context.person = context.person.model_copy(update={"role": role})


def _ticket(service: Service, context: Context, body: Body) -> Ticket:
    arguments = dict(body.arguments)
    token = arguments.pop(TICKET, None)
    if not isinstance(token, str):
        app = service.app
        gateway, example = (
            ("execute_workflow", {"steps": [{"id": "step", "tool": f"{app.id}.{body.tool}", "args": {}}]})
            if app.manifest.trusted
            else ("invoke_granted_tool", {"provider": app.id, "tool": body.tool, "arguments": {}})
        )
        recovery = f"Call {gateway} on Root's top-level page with {json.dumps(example)}."
        raise Refused("This tool runs only through Root.", Code.TICKET_REQUIRED, recovery)
    ticket = service.sealer.unseal_for(context.person, "ticket", token, Ticket)
    if ticket.tool != body.tool or any(
        ticket.arguments.get(name) != value for name, value in arguments.items()
    ):
        raise BadSeal("The ticket is for a different call.")
    return ticket


def _decided(service: Service, context: Context, body: Body, shown: screens.Shown) -> Json:
    """With the outcome of an agent's step that has ended, which spares Root a call to `settle`."""
    operation = operations.find(context, body.key)
    if not (operation and operation.agent and operation.ended_at):
        return service.show(context, shown)
    reply = {"outcome": service.sealer.seal("outcome", operations.outcome_of(context, operation))}
    if body.view_later and shown is operation:
        return reply | {"place": screens.place_of(operation)}
    return reply | service.show(context, shown)


@request
def tools(service: Service, context: Context, _body: Body) -> Json:
    offered = {"tools": service.listing, "supports": service.app.supports, "approves": service.app.approves}
    return offered | untold.news(context, service.sealer)


@request
def forgotten(service: Service, context: Context, body: Body) -> Json:
    untold.confirm(context, service.sealer, body.seal)
    return {}


@request
def call(service: Service, context: Context, body: Body) -> Json:
    ticket = _ticket(service, context, body)
    _act_as(context, ticket.role)
    outcome, screen = calls.answer(context, ticket, body.key)
    log.info("call", run=operations.run_of(ticket.key), tool=ticket.tool, state=outcome.state)
    shown = service.show(context, screen) if screen else {"banner": service.views.banner(context, body.key)}
    return shown | {"outcome": service.sealer.seal("outcome", outcome)}


@request
def view(service: Service, context: Context, body: Body) -> Json:
    return service.show(context, (screens.resumed if body.resume else screens.at)(context, body.place))


@request
def begin(service: Service, context: Context, body: Body) -> Json:
    """Open a form by hand, on this app's own records or on a delivery; or a list filtered by one."""
    tool = service.app.tools.get(body.tool)
    if tool is None:
        raise Refused("There is no such form.", Code.NOT_FOUND)
    parcels = body.parcels | ({body.field: body.parcel} if body.parcel else {})
    records, texts = {field: service.delivered(context, each) for field, each in parcels.items()}, {}
    for field, text in body.records.items():
        slot = tool.slots.get(field)
        if not slot or slot.foreign:
            raise Refused("That field takes neither text nor a record of this app.", Code.INVALID_INPUT)
        if slot.own:
            snapshot = service.app.entity_of(slot.own).snapshot(context, context.get(slot.own, text))
            records[field] = [snapshot.model_dump(mode="json")]
        else:
            texts[field] = text
    if tool.kind == "search" and tool.entity:
        criteria = tool.entity.criteria_of(
            tool.parse(context, {name: each[0] for name, each in records.items()})
        )
        return service.show(
            context, screens.listing(context, tool.entity, tool.entity.find(context, criteria))
        )
    return service.show(context, decisions.begin(context, tool.name, records, texts, body.place))


@request
def enter(service: Service, context: Context, body: Body) -> Json:
    form = decisions.enter(context, body.key, body.texts)
    return {"preview": service.views.preview(form)} if form else {}


@request
def put(service: Service, context: Context, body: Body) -> Json:
    records = service.delivered(context, body.parcel) if body.parcel else []
    return service.show(context, decisions.put(context, body.key, body.field, records))


def _named(copies: list[list[Json]]) -> list[Json]:
    return [{"entity": each[0]["entity"], "ids": [copy["id"] for copy in each]} for each in copies]


@request
def save(service: Service, context: Context, body: Body) -> Json:
    approval = (
        service.sealer.unseal_for(context.person, "approval", body.approval, Approval)
        if body.approval
        else None
    )
    if approval:
        _act_as(context, approval.role)
    if body.reread is not None:
        fresh = [record for each in body.reread for record in service.delivered(context, each)]
        if refusal := rereading.renew(context, body.key, fresh, body.texts):
            return _decided(service, context, body, refusal)
    elif due := rereading.due(context, body.key, approval is not None):
        return {"reread": _named(due)}
    answer = saving.save(context, body.key, saving.Save(body.texts, body.basis, approval))
    if isinstance(answer, Challenge):
        challenge = service.sealer.seal("challenge", answer, APPROVAL_SECONDS)
        return {"challenge": challenge, "reread_next": _named(rereading.due(context, body.key, True))}
    return _decided(service, context, body, answer) | untold.news(context, service.sealer)


@request
def reject(service: Service, context: Context, body: Body) -> Json:
    return _decided(service, context, body, decisions.reject(context, body.key))


@request
def pick(service: Service, context: Context, body: Body) -> Json:
    return _decided(service, context, body, decisions.pick(context, body.key, body.ids))


@request
def parcel(service: Service, context: Context, body: Body) -> Json:
    """Seal records that the person chose by hand, for Root to pass on."""
    entity, person = service.app.entity_typed(body.entity), context.person
    records = [entity.snapshot(context, row, "person") for row in context.by_id(entity.model, body.ids)]
    if len(records) != len(set(body.ids)) and not body.partial:
        raise Refused(f"That {entity.name} no longer exists.", Code.NOT_FOUND)
    claims = Parcel(workspace=person.workspace, operator=person.operator, records=records)
    return {"parcel": service.sealer.seal("parcel", claims)}


@request
def awaiting(_service: Service, context: Context, _body: Body) -> Json:
    """Colleagues' requests, for the desktop's *Waiting for you*."""
    return {"items": approving.awaiting(context)}


@request
def find(service: Service, context: Context, body: Body) -> Json:
    """A few matches of each listed entity, for the desktop's palette."""
    found: list[dict[str, Any]] = [
        {"group": entity.title, "label": row.label, "summary": row.summary, "place": entity.place(row)}
        for entity in service.app.entities.values()
        if entity.listed
        for row in entity.find(context, {"query": body.query}, 4).rows
    ]
    return {"found": found}
