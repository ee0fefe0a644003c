"""What the shop's apps share of their records. Amounts are in major units, such as 94.50."""

from datetime import date
from decimal import Decimal
from typing import Annotated, Literal

from babel.numbers import is_currency
from pydantic import AfterValidator

from shared_domain.snapshots import Card, Ref


def _currency(code: str) -> str:
    if not is_currency(code := code.strip().upper()):
        raise ValueError("Use a three-letter currency code, such as USD")
    return code


Currency = Annotated[str, AfterValidator(_currency)]
OrderStatus = Literal["Processing", "Confirmed", "On hold", "Shipped", "Delivered", "Cancelled"]
ShipmentStatus = Literal[
    "Label created", "In transit", "Out for delivery", "Delivered", "Delivery exception", "Cancelled"
]
CaseStatus = Literal["Open", "Waiting", "Resolved"]
Priority = Literal["Low", "Normal", "High", "Urgent"]
EntryKind = Literal["Delay credit", "Goodwill credit", "Refund"]


class CustomerCard(Card):
    entity = "customers.customer"

    name: str
    email: str


class NoteCard(Card):
    entity = "customers.note"

    text: str
    author: str


class ProductCard(Card):
    entity = "catalog.product"

    name: str
    sku: str
    price: Decimal
    currency: str
    archived: bool


class OrderCard(Card):
    entity = "catalog.order"

    number: str
    customer: Ref[CustomerCard]
    status: OrderStatus
    currency: str
    total: Decimal
    # Paid back before the order came here, so Cases has no entry for it.
    refunded_elsewhere: Decimal
    promised_date: date | None
    hours_late: int


class LineCard(Card):
    entity = "catalog.line"

    name: str
    quantity: int
    price: Decimal


class CaseCard(Card):
    entity = "cases.case"

    subject: str
    status: CaseStatus
    priority: Priority
    customer: Ref[CustomerCard]
    order: Ref[OrderCard] | None
    product: Ref[ProductCard] | None


class EntryCard(Card):
    entity = "cases.entry"

    kind: EntryKind
    amount: Decimal
    currency: str
    # What was saved, as a sentence. A note that binds this cannot claim any other amount.
    statement: str


def without_identity(customer: Ref[CustomerCard]) -> Ref[CustomerCard]:
    """What another app keeps of an erased customer: only the id, which holds their records together."""
    name = "Erased customer"
    return customer.model_copy(update={"label": name, "fields": CustomerCard(name=name, email="")})
