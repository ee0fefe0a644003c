"""The demo's cases, credits and refunds."""

from datetime import datetime, timedelta
from typing import Any

from providers.cases.models import Case, CaseEvent, Entry, Policy
from providers.kit import Context, insert_many, to_minor
from shared_domain import sample_shop as shop

Values = dict[str, Any]

_BATCH = 2000
_MAYA, _TOM = shop.STAFF
# By order: days ago, subject, what the customer said, priority and status.
_CASES = {
    22: (70, "Arrived with a cracked base", "The box was crushed at one corner.", "Normal", "Resolved"),
    31: (41, "Wants to return an opened item", "It does not suit the room.", "Low", "Resolved"),
    shop.CREDITED_ORDER: (
        5,
        "Where is my order?",
        "Tracking has not moved for a week.",
        "Normal",
        "Resolved",
    ),
    40: (4, "One item missing from the box", "The packing slip lists it.", "High", "Open"),
    41: (3, "Needs an invoice with a VAT number", "It is for their accountant.", "Low", "Waiting"),
    86: (1.2, "Change the delivery address", "They move house on Friday.", "Urgent", "Open"),
    shop.LINS_ORDER: (
        0.9,
        "Package has not arrived",
        "Lin wrote in: the order was promised days ago and tracking still says it is in transit. "
        "The keyboard is a birthday present.",
        "High",
        "Open",
    ),
}
# By order: hours after the case was opened, who, what they did and what they wrote.
_EVENTS = (
    (22, 3, _TOM, "commented", "The photos show the crack clearly. They would rather keep it."),
    (22, 6, _MAYA, "resolved the case", "Kept the item and took a partial refund."),
    (31, 20, _MAYA, "resolved the case", "Explained the return window."),
    (shop.CREDITED_ORDER, 5, _MAYA, "resolved the case", "Apologised and credited the delay."),
    (41, 2, _TOM, "commented", "Asked for the company's VAT number."),
    (shop.LINS_ORDER, 2, _TOM, "commented", "The carrier has a backlog at its depot and gives no new date."),
)
# By order: kind, cents and reason.
_ENTRIES = {22: ("Refund", 2000, "Damaged in transit"), shop.CREDITED_ORDER: ("Delay credit", 1000, "")}
_ROUTINE = (
    "Asked for a copy of the invoice",
    "Wrong colour sent",
    "Question about the warranty",
    "Needs spare screws",
    "Discount code was not applied",
    "Box arrived damaged",
    "Help with assembly",
)


def _case(number: int, sale: shop.Sale, opened: datetime, **values: Any) -> Values:
    customer = sale.order.fields.customer
    return {"id": shop.row_id(number), "customer": customer, "opened_by": _TOM, "created_at": opened} | values


def _entry(case: Values, sale: shop.Sale, kind: str, amount: int, reason: str = "") -> Values:
    return {
        "id": case["id"],
        "case_id": case["id"],
        "created_at": case["created_at"] + timedelta(hours=4),
        "kind": kind,
        "amount": amount,
        "currency": sale.order.fields.currency,
        "reason": reason,
        "customer": case["customer"],
        "order_id": sale.order.id,
        "order_number": sale.order.fields.number,
        "order_version": sale.order.version,
        "refundable": to_minor(sale.order.fields.total, sale.order.fields.currency),
        "requested_by": _TOM,
        "approved_by": _MAYA,
    }


def seed(context: Context) -> None:
    terms = {"delay_hours": 48, "usual_credit": 1000, "cap_per_order": 2500}
    insert_many(context, Policy, [{"currency": context.person.currency, **terms}])
    cases, entries = {}, []
    for number, (order, (age, subject, said, priority, status)) in enumerate(_CASES.items(), 1):
        sale, opened = shop.sale(order, context.now), context.now - timedelta(days=age)
        values = {"subject": subject, "description": said, "priority": priority, "status": status}
        cases[order] = _case(number, sale, opened, order=sale.order, **values)
        if order in _ENTRIES:
            entries.append(_entry(cases[order], sale, *_ENTRIES[order]))
    insert_many(context, Case, cases.values())
    insert_many(context, Entry, entries)
    events = (
        {"case_id": cases[order]["id"], "author": author, "action": action, "text": text}
        | {"created_at": cases[order]["created_at"] + timedelta(hours=hours)}
        for order, hours, author, action, text in _EVENTS
    )
    insert_many(context, CaseEvent, events)


def fill(context: Context, numbers: range) -> None:
    for start in range(0, len(numbers), _BATCH):
        cases, entries = [], []
        for number in numbers[start : start + _BATCH]:
            sale = shop.sale(number, context.now)
            values = {"subject": _ROUTINE[number % len(_ROUTINE)], "status": "Resolved"}
            cases.append(_case(number, sale, sale.placed_at + timedelta(days=6), **values))
            kind = "Refund" if number % 3 else "Goodwill credit"
            entries.append(_entry(cases[-1], sale, kind, 500 + number % 4 * 250))
        insert_many(context, Case, cases)
        insert_many(context, Entry, entries)
