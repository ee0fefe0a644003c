"""An order's shipment, and how the two statuses move each other."""

from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated, Any

from pydantic import BaseModel, Field

from providers.catalog.models import Order, ShipmentEvent
from providers.catalog.records import app, events_of, orders
from providers.kit import (
    Change,
    Context,
    Effect,
    Input,
    OptionalText,
    Own,
    Refused,
    Text,
    create,
    delete,
    quietly,
    update,
)
from shared_domain.shop import OrderStatus, ShipmentStatus

_UNDER_WAY = ("In transit", "Out for delivery", "Delivery exception")

Day = Annotated[date, Field(ge=date(2000, 1, 1), le=date(2100, 1, 1))]


class OnOrder(Input):
    order: Own[Order]


class Shipment(OnOrder):
    carrier: Text
    tracking_number: OptionalText = ""
    promised_date: Day
    shipment_status: ShipmentStatus = "Label created"
    delivered_date: Day | None = Field(None, description="Only once it is delivered. Empty means today.")


class Tracking(BaseModel):
    status: str
    carrier: str
    tracking_number: str
    promised_date: date | None
    delivered_date: date | None
    hours_late: int
    history: list[str]


def end_of(day: date, context: Context) -> datetime:
    return datetime.combine(day + timedelta(days=1), time(), context.formats.zone).astimezone(UTC)


def _delivery(order: Order, day: date | None, context: Context) -> dict[str, Any]:
    """A delivery entered on a later day counts from the end of its own day."""
    if day == order.delivered_date:
        return {}
    if day and day > context.today:
        raise Refused("The delivered date cannot be in the future.")
    return {"delivered_date": day, "delivered_at": day and min(context.now, end_of(day, context))}


def _events(order: Order, status: ShipmentStatus) -> list[Effect]:
    event = ShipmentEvent(order_id=order.id, status=status)
    return [quietly(create(event))] if status != order.shipment_status else []


def _order_status(order: Order, shipment: ShipmentStatus | None) -> OrderStatus:
    if shipment == order.shipment_status or order.status == "Cancelled":
        return order.status
    if shipment == "Delivered":
        return "Delivered"
    if shipment in _UNDER_WAY:
        return "Shipped"
    moves = order.status in ("Shipped", "Delivered") or (order.status, shipment) == (
        "Processing",
        "Label created",
    )
    return "Confirmed" if moves else order.status


def following(order: Order, status: OrderStatus, context: Context) -> tuple[dict[str, Any], list[Effect]]:
    """What becomes of the shipment when someone sets the order's status."""
    shipment = order.shipment_status
    if status == order.status or shipment in (None, "Cancelled"):
        return {}, []
    if shipment == "Delivered":
        contradicts = status not in ("Delivered", "Cancelled")
    else:
        contradicts = shipment in _UNDER_WAY and status in ("Processing", "Confirmed")
    if contradicts:
        raise Refused(f"The order cannot be {status} while its shipment is {shipment}. Change the shipment.")
    if shipment != "Delivered" and status == "Delivered":
        return {"shipment_status": status} | _delivery(order, context.today, context), _events(order, status)
    if shipment != "Delivered" and status == "Cancelled":
        return {"shipment_status": status}, _events(order, status)
    return {}, []


@app.write(orders, edits="order")
def set_shipment(form: Shipment, context: Context) -> Change:
    """Set or update an order's shipment; a new one needs carrier and promised_date. The order follows it."""
    order, status = form.order, form.shipment_status
    if order.status == "Cancelled":
        raise Refused(f"Order {order.label} is cancelled, so it cannot be shipped.")
    if status != "Delivered" and form.delivered_date not in (None, order.delivered_date):
        raise Refused("A delivered date needs the status Delivered.")
    values = {name: value for name, value in form if name not in ("order", "delivered_date")}
    values |= _delivery(
        order, (form.delivered_date or context.today) if status == "Delivered" else None, context
    )
    if form.promised_date != order.promised_date:
        values["due_at"] = end_of(form.promised_date, context)
    return Change(
        update(order, **values, status=_order_status(order, status)),
        *_events(order, status),
        summary=f"Shipment of {order.label}: {status}",
    )


@app.write(orders)
def delete_shipment(form: OnOrder, context: Context) -> Change:
    """Remove an order's shipment and its history. A shipped order goes back to Confirmed."""
    order = form.order
    if not order.shipment_status:
        raise Refused(f"Order {order.label} has no shipment.")
    emptied = dict.fromkeys(("shipment_status", "promised_date", "due_at"))
    emptied |= _delivery(order, None, context)
    return Change(
        update(order, carrier="", tracking_number="", **emptied, status=_order_status(order, None)),
        *(quietly(delete(event)) for event in events_of(order, context)),
        summary=f"Deleted the shipment of {order.label}",
        consequences=["Its tracking history goes with it."],
    )


@app.read()
def track_order(form: OnOrder, context: Context) -> Tracking:
    """Where an order's shipment is. Hours late count from the end of the promised day."""
    order = form.order
    return Tracking(
        status=order.shipment_status or "No shipment",
        carrier=order.carrier,
        tracking_number=order.tracking_number,
        promised_date=order.promised_date,
        delivered_date=order.delivered_date,
        hours_late=order.hours_late(context.now),
        history=[
            f"{event.created_at.astimezone(context.formats.zone):%Y-%m-%d %H:%M %Z} {event.status}"
            for event in events_of(order, context)
        ],
    )
