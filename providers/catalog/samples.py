"""The demo's products, orders and shipments."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from providers.catalog.models import Line, Order, OrderCounter, Product, ShipmentEvent
from providers.kit import Context, insert_many, to_minor
from shared_domain import sample_shop as shop

_BATCH = 2000


def _product(number: int, now: datetime) -> dict[str, Any]:
    card = shop.product(number, now).fields
    price = to_minor(card.price, card.currency)
    return dict(card, id=shop.row_id(number), price=price, created_at=shop.joined(number, now))


def _order(sale: shop.Sale) -> dict[str, Any]:
    card = sale.order.fields
    return {
        "id": int(sale.order.id),
        "created_at": sale.placed_at,
        "number": card.number,
        "customer": card.customer,
        "status": card.status,
        "currency": card.currency,
        "shipping": to_minor(sale.shipping, card.currency),
        "total": to_minor(card.total, card.currency),
        "shipment_status": sale.shipment_status,
        "carrier": sale.carrier,
        "tracking_number": sale.tracking_number,
        "promised_date": card.promised_date,
        "delivered_date": sale.delivered_at and sale.delivered_at.date(),
        "due_at": sale.due_at,
        "delivered_at": sale.delivered_at,
    }


def _lines(sale: shop.Sale) -> Iterator[dict[str, Any]]:
    for product, quantity in sale.lines:
        card = product.fields
        price = to_minor(card.price, card.currency)
        yield {
            "order_id": int(sale.order.id),
            "created_at": sale.placed_at,
            "name": card.name,
            "sku": card.sku,
            "quantity": quantity,
            "price": price,
            "amount": price * quantity,
            "currency": card.currency,
        }


def _events(sale: shop.Sale) -> Iterator[dict[str, Any]]:
    hours = {"Label created": 5, "In transit": 21, "Out for delivery": 66}
    hours |= {"Delivery exception" if sale.shipment_status == "Delivery exception" else "Delivered": 99}
    for status in hours if sale.shipment_status else ():
        happened = sale.placed_at + timedelta(hours=hours[status])
        yield {"order_id": int(sale.order.id), "status": status, "created_at": happened}
        if status == sale.shipment_status:
            return


def seed(context: Context) -> None:
    sales = [shop.sale(number, context.now) for number in shop.ORDERS]
    insert_many(context, Product, (_product(number, context.now) for number in shop.PRODUCTS))
    insert_many(context, Order, map(_order, sales))
    insert_many(context, Line, (line for sale in sales for line in _lines(sale)))
    insert_many(context, ShipmentEvent, (event for sale in sales for event in _events(sale)))
    insert_many(context, OrderCounter, [{"next_number": int(shop.order_number(shop.ORDERS.stop))}])


def fill(context: Context, numbers: range) -> None:
    insert_many(context, Product, (_product(number, context.now) for number in numbers))
    for start in range(0, len(numbers), _BATCH):
        sales = [shop.sale(number, context.now) for number in numbers[start : start + _BATCH]]
        insert_many(context, Order, map(_order, sales))
        insert_many(context, Line, (next(_lines(sale)) | {"id": int(sale.order.id)} for sale in sales))
