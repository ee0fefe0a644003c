"""What a provider's page may ask of its server, with no web framework involved."""

import json
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from providers.kit import calls, decisions, screens
from providers.kit.context import Context
from providers.kit.service import Service
from shared_domain.claims import Approval, Challenge, Launch, Parcel, Ticket
from shared_domain.codes import Code, Refused, explain
from shared_domain.contracts import TICKET
from shared_domain.schemas import Json
from shared_domain.seals import BadSeal
from shared_domain.snapshots import MAX_RECORDS

APPROVAL_SECONDS = 600

Short = Annotated[str, Field(max_length=2000)]


class Body(BaseModel):
    """What the page may send. Each request reads the parts that it needs."""

    place: Short = "/"
    resume: bool = False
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
    basis: Short = ""
    approval: Short = ""
    query: Short = ""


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
    with service.context(person) as context:
        return REQUESTS[name](service, context, parsed) | {"edition": service.edition}


def _ticket(service: Service, context: Context, body: Body) -> Ticket:
    arguments = dict(body.arguments)
    token = arguments.pop(TICKET, None)
    if not isinstance(token, str):
        step = {"id": "step", "tool": f"{service.app.id}.{body.tool}", "args": {}}
        recovery = f"Call execute_workflow on Root's top-level page with {json.dumps({'steps': [step]})}."
        raise Refused("This tool runs only as a step of a plan.", Code.TICKET_REQUIRED, recovery)
    ticket = service.sealer.unseal_for(context.person, "ticket", token, Ticket)
    if ticket.tool != body.tool or any(
        ticket.arguments.get(name) != value for name, value in arguments.items()
    ):
        raise BadSeal("The ticket is for a different call.")
    return ticket


@request
def tools(service: Service, _context: Context, _body: Body) -> Json:
    return {"tools": service.listing, "supports": service.app.supports}


@request
def call(service: Service, context: Context, body: Body) -> Json:
    outcome, screen = calls.answer(context, _ticket(service, context, body), body.key)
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
    records = {body.field: service.delivered(context, body.parcel)} if body.parcel else {}
    for field, id_ in body.records.items():
        if field not in tool.slots or not (model := tool.slots[field].own):
            raise Refused("That field does not take a record of this app.", Code.INVALID_INPUT)
        snapshot = service.app.entity_of(model).snapshot(context, context.get(model, id_))
        records[field] = [snapshot.model_dump(mode="json")]
    if tool.kind == "search" and tool.entity:
        criteria = tool.entity.criteria_of(
            tool.parse(context, {name: each[0] for name, each in records.items()})
        )
        return service.show(context, screens.listing(tool.entity, tool.entity.find(context, criteria)))
    return service.show(context, decisions.begin(context, tool.name, records, body.place))


@request
def enter(service: Service, context: Context, body: Body) -> Json:
    form = decisions.enter(context, body.key, body.texts)
    return {"preview": service.views.preview(form)} if form else {}


@request
def put(service: Service, context: Context, body: Body) -> Json:
    records = service.delivered(context, body.parcel) if body.parcel else []
    return service.show(context, decisions.put(context, body.key, body.field, records))


@request
def save(service: Service, context: Context, body: Body) -> Json:
    approval = (
        service.sealer.unseal_for(context.person, "approval", body.approval, Approval)
        if body.approval
        else None
    )
    answer = decisions.save(context, body.key, decisions.Save(body.texts, body.basis, approval))
    if isinstance(answer, Challenge):
        return {"challenge": service.sealer.seal("challenge", answer, APPROVAL_SECONDS)}
    return service.show(context, answer)


@request
def reject(service: Service, context: Context, body: Body) -> Json:
    return service.show(context, decisions.reject(context, body.key))


@request
def pick(service: Service, context: Context, body: Body) -> Json:
    return service.show(context, decisions.pick(context, body.key, body.ids))


@request
def parcel(service: Service, context: Context, body: Body) -> Json:
    """Seal records that the person chose by hand, for Root to pass on."""
    entity, person = service.app.entity_typed(body.entity), context.person
    records = [entity.snapshot(context, row, "person") for row in context.by_id(entity.model, body.ids)]
    if len(records) != len(set(body.ids)):
        raise Refused(f"That {entity.name} no longer exists.", Code.NOT_FOUND)
    claims = Parcel(workspace=person.workspace, operator=person.operator, records=records)
    return {"parcel": service.sealer.seal("parcel", claims)}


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
