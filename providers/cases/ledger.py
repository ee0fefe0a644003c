"""Credits and refunds. They are entries in a ledger: no money moves."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import BaseModel, Field
from sqlmodel import col

from providers.cases.casework import check_buyer
from providers.cases.limits import Limits
from providers.cases.models import Case, Entry
from providers.cases.records import app, balances, entries
from providers.kit import (
    MAX_RECORDS,
    Amount,
    Change,
    Context,
    Done,
    Input,
    OptionalText,
    Own,
    Ref,
    Refused,
    Text,
    create,
    to_major,
    to_minor,
)
from shared_domain.shop import CustomerCard, EntryKind, OrderCard

_NO_MONEY_MOVES = "This is a ledger entry: no money moves."

UsualAmount = Annotated[Amount | None, Field(description="Leave empty for the policy's usual credit.")]


class OnOrder(Input):
    order: Ref[OrderCard]


class Credit(OnOrder):
    kind: Literal["Delay", "Goodwill"] = "Delay"
    amount: UsualAmount = None
    reason: OptionalText = ""
    case: Own[Case] | None = None


class Credits(Input):
    orders: list[Ref[OrderCard]] = Field(min_length=1, max_length=MAX_RECORDS)
    amount: UsualAmount = None


class Refund(OnOrder):
    amount: Amount
    reason: OptionalText = ""
    case: Own[Case] | None = None


class Reversal(Input):
    entry: Own[Entry]
    reason: Text


class OfCustomer(Input):
    customer: Ref[CustomerCard]


class Balance(BaseModel):
    credit: dict[str, Decimal]
    refunded: dict[str, Decimal]


def _total(made: Sequence[Entry], context: Context) -> str:
    """Currencies never mix, so there is one sum for each."""
    sums: Counter[str] = Counter()
    for entry in made:
        sums[entry.currency] += entry.amount
    return " and ".join(context.formats.money(amount, currency) for currency, amount in sums.items())


def _one(form: Credit | Refund, kind: EntryKind, context: Context) -> Change:
    order, case = form.order, form.case
    if case:
        check_buyer(order, case.customer)
    limits = Limits(context, [order])
    entry = limits.entry(order, kind, form.amount, reason=form.reason, case_id=case and case.id)
    total, card = _total([entry], context), order.fields
    worth = context.formats.money(to_minor(card.total, card.currency), card.currency)
    return Change(
        create(entry),
        summary=f"{kind} of {total} for {entry.customer.label}, order {order.label}",
        total=total,
        # In the preview, so that a Save stops if either has changed since it was shown.
        consequences=[
            f"Order {order.label} is {card.status.lower()}, and comes to {worth}.",
            _NO_MONEY_MOVES,
        ],
        place=f"/cases/{case.id}" if case else "",
    )


@app.write(entries, needs="approve")
def request_credit(form: Credit, context: Context) -> Change:
    """Credit an order's customer, within the policy. A late order gets one Delay credit."""
    return _one(form, "Delay credit" if form.kind == "Delay" else "Goodwill credit", context)


@app.write(entries, many=True, needs="approve", title="Credit late orders")
def request_credits(form: Credits, context: Context) -> Change:
    """Give each order a Delay credit. Those that the policy refuses are left out, with the reason."""
    if form.amount is not None and len({order.fields.currency for order in form.orders}) > 1:
        raise Refused("These orders are in different currencies, so one amount cannot serve them all.")
    limits, made, refused = Limits(context, form.orders), [], []
    for order in form.orders:
        try:
            made.append(limits.entry(order, "Delay credit", form.amount))
        except Refused as refusal:
            refused.append((order.label, str(refusal)))
    amounts = Counter(_total([entry], context) for entry in made)
    total = _total(made, context)
    return Change(
        *map(create, made),
        summary=f"{len(made)} delay {'credit' if len(made) == 1 else 'credits'}, {total} in all",
        total=total,
        consequences=[*(f"{count} × {amount}" for amount, count in amounts.items()), _NO_MONEY_MOVES],
        refused=refused,
    )


@app.write(entries, needs="approve")
def request_refund(form: Refund, context: Context) -> Change:
    """Record a refund. An order's refunds never add up to more than its total."""
    return _one(form, "Refund", context)


def _reversal(made: Sequence[Entry], reason: str, context: Context) -> Change:
    reversals = context.all(Entry, col(Entry.reverses_id).in_([entry.id for entry in made]))
    gone = {each.reverses_id for each in (*reversals, *context.pending(Entry))}
    kept = (
        "kind",
        "currency",
        "customer",
        "case_id",
        "order_id",
        "order_number",
        "order_version",
        "refundable",
    )
    taken_back = [
        Entry(
            **{name: getattr(entry, name) for name in kept},
            amount=-entry.amount,
            reason=reason,
            reverses_id=entry.id,
            requested_by=context.requester,
            approved_by=context.person.name,
        )
        for entry in made
        if entry.amount > 0 and entry.id not in gone
    ]
    if not taken_back:
        raise Refused("This has already been reversed, or a reversal of it awaits approval.")
    total = _total(taken_back, context)
    return Change(
        *map(create, taken_back),
        summary=f"{taken_back[0].label}: {total}" if len(made) == 1 else f"Reversed delay credits: {total}",
        total=total,
        consequences=["The ledger keeps what was recorded, and gains a negative entry for it."],
        refused=[(entry.label, "It has already been reversed.") for entry in made if entry.id in gone],
    )


@app.undo(request_credit, request_credits, request_refund)
def take_back(done: Done, context: Context) -> Change:
    return _reversal(done.created(Entry), "Undone", context)


@app.write(entries, needs="approve", tool=False, undo=False)
def reverse_entry(form: Reversal, context: Context) -> Change:
    """Take back one credit or refund, such as one of a batch."""
    return _reversal([form.entry], form.reason, context)


@app.read()
def read_balance(form: OfCustomer, context: Context) -> Balance:
    """A customer's granted credit and their refunds, in each currency."""
    sums = balances(form.customer.id, context)
    return Balance(
        credit={currency: to_major(credit, currency) for currency, credit, _ in sums},
        refunded={currency: to_major(refunded, currency) for currency, _, refunded in sums},
    )
