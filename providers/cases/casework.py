"""What can be done to a case."""

from providers.cases.models import Case, CaseEvent
from providers.cases.records import app, awaited, cases, entries_of, events_of, statement
from providers.kit import (
    Change,
    Context,
    Effect,
    Input,
    LongText,
    OptionalLongText,
    Own,
    Ref,
    Refused,
    Text,
    create,
    delete,
    quietly,
    update,
)
from shared_domain.shop import CaseStatus, CustomerCard, OrderCard, Priority, ProductCard


class NewCase(Input):
    customer: Ref[CustomerCard]
    product: Ref[ProductCard] | None = None
    order: Ref[OrderCard] | None = None
    subject: Text
    description: OptionalLongText = ""
    priority: Priority = "Normal"


class OnCase(Input):
    case: Own[Case]


class EditCase(OnCase):
    subject: Text
    description: OptionalLongText = ""
    priority: Priority = "Normal"
    status: CaseStatus = "Open"
    product: Ref[ProductCard] | None = None
    order: Ref[OrderCard] | None = None


class Comment(OnCase):
    text: LongText


class Resolve(OnCase):
    summary: LongText


def check_buyer(order: Ref[OrderCard] | None, customer: Ref[CustomerCard]) -> None:
    if order and (buyer := order.fields.customer).id != customer.id:
        raise Refused(f"Order {order.label} belongs to {buyer.label}, not to {customer.label}.")


def _event(case: Case, context: Context, action: str, text: str = "") -> Effect:
    return quietly(create(CaseEvent(case_id=case.id, author=context.person.name, action=action, text=text)))


@app.write(cases, title="New case")
def create_case(form: NewCase, context: Context) -> Change:
    """Open a case for a customer, optionally about a product or one of their orders."""
    check_buyer(form.order, form.customer)
    case = Case(**dict(form), opened_by=context.person.name)
    return Change(create(case), summary=f"Opened “{form.subject}” for {form.customer.label}")


@app.write(cases, edits="case")
def edit_case(form: EditCase, context: Context) -> Change:
    """Change a case, or link a product or order to it. Waiting means waiting on the customer."""
    case = form.case
    check_buyer(form.order, case.customer)
    if form.status != case.status and "Resolved" in (form.status, case.status):
        raise Refused("Use Resolve or Reopen for that, so that the timeline says how the case ended.")
    edit = update(case, **{name: value for name, value in form if name != "case"})
    told = [
        f"{name} to {getattr(value, 'label', value or 'none')}" if name != "description" else name
        for name, value in edit.values.items()
    ]
    events = [_event(case, context, f"changed the {', '.join(told)}")] if told else []
    return Change(edit, *events, summary=f"Edited “{form.subject}”")


@app.write(cases, title="Add comment")
def comment_on_case(form: Comment, context: Context) -> Change:
    """Add a comment to a case's timeline. The customer does not see it."""
    return Change(
        _event(form.case, context, "commented", form.text),
        summary=f"Commented on “{form.case.subject}”",
        consequences=["Adds this to the timeline. Nothing is sent to the customer."],
    )


@app.write(cases)
def resolve_case(form: Resolve, context: Context) -> Change:
    """Close a case, recording how it ended."""
    case = form.case
    if case.status == "Resolved":
        raise Refused("This case is already resolved.")
    return Change(
        update(case, status="Resolved"),
        _event(case, context, "resolved the case", form.summary),
        summary=f"Resolved “{case.subject}”",
        warnings=awaited(case, context),
    )


@app.write(cases)
def reopen_case(form: OnCase, context: Context) -> Change:
    """Open a resolved case again."""
    if form.case.status != "Resolved":
        raise Refused("This case is not resolved.")
    return Change(
        update(form.case, status="Open"),
        _event(form.case, context, "reopened the case"),
        summary=f"Reopened “{form.case.subject}”",
    )


@app.write(cases, approval=True)
def delete_case(form: OnCase, context: Context) -> Change:
    """Delete a case and its timeline. Its credits and refunds stay in the ledger."""
    if undecided := awaited(form.case, context):
        raise Refused(f"{undecided[0]} Have it decided or withdrawn first.")
    events = events_of(form.case, context)
    going = [f"Its timeline goes with it: {len(events)} {'entry' if len(events) == 1 else 'entries'}."]
    staying = [f"Stays in the ledger: {statement(each, context)}" for each in entries_of(form.case, context)]
    return Change(
        *(quietly(delete(event)) for event in events),
        delete(form.case),
        summary=f"Deleted “{form.case.subject}”",
        consequences=(going if events else []) + staying,
    )
