"""The list of requests, and the writes that amend, withdraw, approve and decline one."""

from copy import copy
from datetime import date
from typing import Any, Literal, cast

from pydantic import Field, create_model
from pydantic_core import to_jsonable_python
from sqlmodel import col

from providers.kit.approvals.referrals import Request, Status
from providers.kit.approvals.referring import described
from providers.kit.declaring.changes import Change, update
from providers.kit.declaring.context import Context
from providers.kit.declaring.inputs import Amount, Input, OptionalLongText, OptionalText, Own, Slot
from providers.kit.declaring.provider import Provider
from providers.kit.operating import operations, saving
from providers.kit.operating.forms import Form
from providers.kit.operating.operations import Operation
from shared_domain.codes import Code, Refused, fault
from shared_domain.outcomes import Assurance
from shared_domain.roles import allows, require
from shared_domain.schemas import Json
from shared_domain.snapshots import Card

MAX_AWAITING = 50
_TYPES = {"decimal": Amount, "date": date, "integer": int, "boolean": bool, "text": OptionalText}


class RequestCard(Card):
    status: str
    total: str
    about: str
    requester: str
    decider: str
    reason: str


class About(Input):
    request: Own[Request]


class Decline(About):
    reason: OptionalText = ""


def _waiting(context: Context, request: Request, own: bool = False) -> Operation:
    if request.status != "Pending" or request.expires_at <= context.now:
        status = "Expired" if request.status == "Pending" else request.status
        raise Refused(f"This request is no longer pending: it is {status.lower()}.")
    if not own:
        require(context.person.role, "approve")
    elif request.operator != context.person.operator:
        raise Refused(f"Only {request.requester} can change this request.", Code.FORBIDDEN)
    return context.session.get_one(Operation, request.key)


def _ending(context: Context, change: Change, asked: Operation, state: str, message: str) -> Change:
    error = fault(Code.REJECTED_BY_USER, message)
    change.then = lambda _: operations.end(context, asked, state, error=error)
    return change


def approve_request(form: About, context: Context) -> Change:
    """Carry out a colleague's request, if policy still allows it."""
    asked = Form(context, _waiting(context, form.request))
    if asked.operation.agent and asked.operation.fingerprint != asked.tool.contract.fingerprint:
        raise Refused("The app has changed since this was asked for. Decline it, and have it asked anew.")
    proposal = asked.propose()
    change = copy(proposal.change)
    change.approval = True
    change.consequences = [f"Asked for by {form.request.requester}.", *change.consequences]

    def carry_out(approving: Operation, assurance: Assurance) -> None:
        form.request.sqlmodel_update(described(asked, proposal))
        saving.commit(asked, proposal, assurance)
        # The receipt is the requester's operation's, so this one is no activity entry of its own.
        approving.place = context.app.entity_of(Request).place(form.request)
        operations.end(context, approving, "approved")

    change.instead = carry_out
    return change


def decline_request(form: Decline, context: Context) -> Change:
    """Turn down a colleague's request."""
    request, name = form.request, context.person.name
    declined = update(request, status="Declined", reason=form.reason, decider=name)
    change = Change(declined, summary=f"Declined {request.requester}'s request. {request.label}")
    return _ending(
        context, change, _waiting(context, request), "rejected", f"{name} declined it. {form.reason}".strip()
    )


def withdraw_request(form: About, context: Context) -> Change:
    """Withdraw the operator's own pending request."""
    request = form.request
    change = Change(update(request, status="Withdrawn"), summary=f"Withdrew a request. {request.label}")
    asked = _waiting(context, request, own=True)
    return _ending(context, change, asked, "withdrawn", "The operator withdrew the request.")


def _as_asked(context: Context, request: Request) -> Json:
    asked = Form(context, _waiting(context, request, own=True))
    values = asked.values()
    return {name: values.get(name) for name, slot in asked.tool.slots.items() if not slot.is_record}


def _amended(form: About, context: Context) -> Change:
    asked, was = _waiting(context, form.request, own=True), _as_asked(context, form.request)
    given = to_jsonable_python({name: value for name, value in form if name != "request"})
    if stray := [name for name, value in given.items() if name not in was and value is not None]:
        raise Refused(f"This request has no {stray[0]}.", Code.INVALID_INPUT)
    entered = asked.entered | {
        name: given[name] for name in was if given[name] != (None if was[name] == "" else was[name])
    }
    copied: Json = dict(asked) | {"entered": entered}
    trial = Form(context, Operation(**copied))
    proposal = trial.propose()
    change = Change(
        update(form.request, **described(trial, proposal)),
        summary=f"Amended a request. {form.request.label}",
        consequences=["It stays pending until an approver decides."],
        warnings=proposal.change.warnings,
        refused=proposal.change.refused,
        total=proposal.change.total,
    )
    change.then = lambda _: setattr(asked, "entered", entered)
    return change


def _loose(slots: list[Slot]) -> Any:
    """A field that fits each write's field of that name. The write itself then checks the value."""
    widgets = {slot.widget for slot in slots}
    if widgets == {"select"}:
        type_ = cast(Any, Literal)[tuple(option for slot in slots for option in slot.schema["enum"])]
    else:
        type_ = _TYPES.get(widgets.pop() if len(widgets) == 1 else "", OptionalLongText)
    return type_ | None, Field(None, title=slots[0].label)


def awaiting(context: Context) -> list[Json]:
    """What this person could approve now."""
    if Request not in context.app.entities_by_model or not allows(context.person.role, "approve"):
        return []
    pending = context.query(Request, Request.status == "Pending", Request.expires_at > context.now)
    return [
        {
            "question": f"{each.requester} asks. {each.label}",
            "place": context.app.entity_of(Request).place(each),
        }
        for each in context.session.exec(pending.order_by(col(Request.id)).limit(MAX_AWAITING))
    ]


def declare(app: Provider) -> None:
    plain: dict[str, list[Slot]] = {}
    for tool in app.tools.values():
        for slot in tool.slots.values() if tool.needs == "approve" else ():
            if not slot.is_record:
                plain.setdefault(slot.name, []).append(slot)
    fields: dict[str, Any] = {name: _loose(slots) for name, slots in plain.items()}
    amendment: Any = create_model("Amendment", __base__=About, **fields)

    def amend_request(form: amendment, context: Context) -> Change:
        """Change the values of the operator's own pending request."""
        return _amended(form, context)

    card = create_model("RequestCard", __base__=RequestCard)
    card.entity = f"{app.id}.request"
    search = ["title", "about", "requester"]
    requests = app.entity(
        Request, shares=card, search=search, filters={"status": Status}, icon="stamp", title=app.requests
    )
    requests.empty = "What needs an approver will be listed here."
    app.write(requests, edits="request", undo=False)(amend_request)
    app.tools["amend_request"].starting = _as_asked
    app.write(requests, undo=False)(withdraw_request)
    for decide in (approve_request, decline_request):
        app.write(requests, tool=False, undo=False)(decide)
