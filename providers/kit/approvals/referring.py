"""Files the request for a write that needs an approver."""

from datetime import timedelta

from providers.kit.approvals.referrals import Request, Status
from providers.kit.declaring.changes import Change, apply, create, would_create
from providers.kit.operating.forms import Form, Proposal
from providers.kit.operating.previews import preview_of
from shared_domain.outcomes import COLLEAGUE_SECONDS
from shared_domain.schemas import Json


def described(form: Form, proposal: Proposal) -> Json:
    """What a request says of the change, as it would be now."""
    slots = [slot for slot in form.tool.slots.values() if slot.is_record]
    labels = [record["label"] for slot in slots for record in form.records(slot)]
    return {
        "about": ", ".join(labels[:3]) + (f" and {len(labels) - 3} more" if len(labels) > 3 else ""),
        "total": proposal.change.total,
        "lines": [list(pair) for pair in preview_of(form.context, proposal.change).lines()],
        "creates": would_create(form.context, proposal.change),
    }


def file(form: Form, proposal: Proposal, status: Status) -> Request:
    context, operation = form.context, form.operation
    request = Request(
        key=operation.key,
        operator=operation.operator,
        requester=operation.operator_name,
        agent=operation.agent,
        title=form.tool.title,
        status=status,
        created_at=context.now,
        expires_at=context.now + timedelta(seconds=COLLEAGUE_SECONDS),
        **described(form, proposal),
    )
    if status == "Approved":
        request.decider, request.creates = context.person.name, []
    apply(context, Change(create(request)))
    return request


def refer(form: Form, proposal: Proposal) -> None:
    """Write nothing yet, and leave the operation to wait on a colleague."""
    operation, request, values = form.operation, file(form, proposal, "Pending"), form.values()
    # The approver may write numbers another way, so what was typed is kept as it was read.
    operation.entered = {name: values.get(name) for name in operation.entered}
    operation.state, operation.touched, operation.expires_at = "pending", False, request.expires_at
    operation.closed = True
    operation.question = f"Saved by {operation.operator_name}; waits for a colleague to approve it."
    operation.place = form.context.app.entity_of(Request).place(request)
