"""The provider and its kinds of record."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel
from sqlalchemy import any_
from sqlmodel import col, func, select

from providers.catalog import manifest
from providers.catalog.models import NOT_ON_TIME, Line, Order, Product, ShipmentEvent
from providers.kit import Context, Filter, Own, Provider, Ref, to_major
from shared_domain.shop import CustomerCard, LineCard, OrderCard, OrderStatus, ProductCard

app = Provider(manifest, "providers.catalog")


class Contents(BaseModel):
    lines: list[str]


def lines_of(order: Order, context: Context) -> list[Line]:
    return context.all(Line, Line.order_id == order.id)


def events_of(order: Order, context: Context) -> list[ShipmentEvent]:
    return context.all(ShipmentEvent, ShipmentEvent.order_id == order.id)


def spending(customer_id: str, context: Context) -> list[tuple[str, int, int]]:
    """For each currency, how many uncancelled orders a customer has and what they came to."""
    sums = select(Order.currency, func.count(), func.sum(Order.total - Order.refunded_elsewhere)).where(
        Order.workspace == context.person.workspace,
        Order.customer_id == customer_id,
        Order.status != "Cancelled",
    )
    rows = context.session.exec(sums.group_by(Order.currency).order_by(Order.currency))
    return [(currency, count, int(total)) for currency, count, total in rows]


def _is_late(late: bool, context: Context) -> Any:
    # As a subquery, so that the database starts from the partial index rather than from every order.
    overdue = select(Order.id).where(
        Order.workspace == context.person.workspace,
        NOT_ON_TIME,
        col(Order.due_at) < context.now,
        Order.status != "Cancelled",
        Order.shipment_status != "Cancelled",
    )
    ids = overdue.correlate(None).scalar_subquery()
    # PostgreSQL guesses that a third of all orders are late, and as a join would read them all.
    found = col(Order.id).in_(ids) if context.database.is_sqlite else col(Order.id) == any_(func.array(ids))
    return found if late else ~found


def _order_card(order: Order, context: Context) -> OrderCard:
    return OrderCard(
        number=order.number,
        customer=order.customer,
        status=order.status,
        currency=order.currency,
        total=to_major(order.total, order.currency),
        refunded_elsewhere=to_major(order.refunded_elsewhere, order.currency),
        promised_date=order.promised_date,
        hours_late=order.hours_late(context.now),
    )


def _product_card(product: Product, _context: Context) -> ProductCard:
    price = to_major(product.price, product.currency)
    return ProductCard(
        name=product.name, sku=product.sku, price=price, currency=product.currency, archived=product.archived
    )


def _line_card(line: Line, _context: Context) -> LineCard:
    return LineCard(name=line.name, quantity=line.quantity, price=to_major(line.price, line.currency))


def _contents(order: Order, context: Context) -> Contents:
    return Contents(lines=[f"{line.label}: {line.summary}" for line in lines_of(order, context)])


def _order_page(order: Order, context: Context) -> dict[str, Any]:
    return {
        "lines": lines_of(order, context),
        "events": events_of(order, context),
        "spending": spending(order.customer.id, context),
    }


def _customer_spending(criteria: Mapping[str, str], context: Context) -> dict[str, Any]:
    return {"spending": spending(criteria["customer"], context) if criteria.get("customer") else None}


orders = app.entity(
    Order,
    shares=OrderCard,
    search=["number", "customer.label", "customer.fields.email", "tracking_number"],
    filters={"customer": Ref[CustomerCard], "status": OrderStatus, "late": Filter(bool, _is_late)},
    icon="package",
    many=True,
    card=_order_card,
    details=_contents,
    page=_order_page,
    listing=_customer_spending,
)
products = app.entity(
    Product,
    shares=ProductCard,
    search=["name", "sku"],
    filters={"archived": bool},
    icon="tag",
    card=_product_card,
)
lines = app.entity(
    Line,
    shares=LineCard,
    search=["name", "sku"],
    filters={"order": Own[Order]},
    listed=False,
    card=_line_card,
)
