"""The demo's customers and notes."""

from datetime import datetime, timedelta
from typing import Any

from providers.customers.models import Customer, Note
from providers.kit import Context, insert_many
from shared_domain import sample_shop as shop

_NOTES = (
    (shop.LOVELACE, 96, "Runs a small analytics studio. Wants invoices made out to the company."),
    (shop.OKAFOR, 80, "Prefers a phone call to email, after 2 pm."),
    (shop.LIN, 61, "Parcels can be left with the front desk of the building."),
    (shop.LOVELACE, 24, "Asked about a discount on five more desks for the spring."),
    (shop.LIN, 9, "The keyboard is a birthday present, so the delivery date matters."),
)
_ROUTINE = (
    "Prefers email.",
    "Leave parcels with the neighbour.",
    "Asked to hear about new stock.",
    "Needs a receipt for expenses with every order.",
    "Referred by a colleague.",
)


def _customer(number: int, now: datetime) -> dict[str, Any]:
    card = shop.customer(number, now).fields
    return {
        "id": shop.row_id(number),
        "name": card.name,
        "email": card.email,
        # 555-0100 to 555-0199 are set aside for fiction.
        "phone": f"+1 {(212, 312, 415, 503, 617)[number % 5]} 555 01{number % 100:02}",
        "created_at": shop.joined(number, now),
    }


def _note(customer: int, written: datetime, text: str) -> dict[str, Any]:
    author = shop.STAFF[written.day % len(shop.STAFF)]
    return {"customer_id": shop.row_id(customer), "text": text, "author": author, "created_at": written}


def _routine(number: int, now: datetime) -> dict[str, Any]:
    return _note(number, shop.joined(number, now), _ROUTINE[number % len(_ROUTINE)])


def seed(context: Context) -> None:
    now = context.now
    insert_many(context, Customer, (_customer(number, now) for number in shop.CUSTOMERS))
    insert_many(context, Note, (_routine(number, now) for number in shop.CUSTOMERS[:-3:3]))
    insert_many(context, Note, (_note(who, now - timedelta(days=age), text) for who, age, text in _NOTES))


def fill(context: Context, numbers: range) -> None:
    now = context.now
    insert_many(context, Customer, (_customer(number, now) for number in numbers))
    insert_many(context, Note, (_routine(number, now) | {"id": shop.row_id(number)} for number in numbers))
