"""What can be done to an order and its lines."""

from bisect import bisect_left
from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, Field

from providers.catalog import shipments
from providers.catalog.models import Line, Order, OrderCounter, Product
from providers.catalog.records import app, events_of, lines_of, orders, spending
from providers.kit import (
    Amount,
    Change,
    Context,
    Effect,
    Input,
    Own,
    Ref,
    Refused,
    create,
    delete,
    lasting,
    quietly,
    to_major,
    to_minor,
    update,
)
from shared_domain.shop import CustomerCard, OrderStatus

MAX_LINES = 200
MAX_NUMBER = 10**9

Quantity = Annotated[int, Field(ge=1, le=10_000)]


class OfCustomer(Input):
    customer: Ref[CustomerCard]


class NewOrder(OfCustomer):
    product: Own[Product] | None = None
    quantity: Quantity = 1


class EditOrder(shipments.OnOrder):
    status: OrderStatus = "Processing"
    shipping: Amount = Decimal()
    tax: Amount = Decimal()
    discount: Amount = Decimal()


class NewLine(shipments.OnOrder):
    product: Own[Product]
    quantity: Quantity = 1


class OnLine(Input):
    line: Own[Line]


class EditLine(OnLine):
    quantity: Quantity
    price: Amount


class LifetimeValue(BaseModel):
    orders: int
    by_currency: dict[str, Decimal]


def _pass_number(context: Context, number: int) -> Effect:
    """Make sure that neither this number nor a lower one is given out from now on."""
    if counter := context.first(OrderCounter):
        return lasting(update(counter, next_number=max(counter.next_number, number + 1)))
    return lasting(create(OrderCounter(next_number=max(OrderCounter().next_number, number + 1))))


def _free_number(context: Context) -> int:
    def is_free(number: int) -> bool:
        return context.first(Order, Order.number == str(number)) is None

    number = (context.first(OrderCounter) or OrderCounter()).next_number
    # Imported orders may have taken a long run of numbers.
    return number if is_free(number) else bisect_left(range(MAX_NUMBER), True, lo=number, key=is_free)


def _line(product: Product, quantity: int, currency: str) -> Line:
    if product.archived:
        raise Refused(f"{product.name} is archived, so it cannot be ordered.")
    if product.currency != currency:
        raise Refused(f"{product.name} is priced in {product.currency}, but the order is in {currency}.")
    return Line(
        name=product.name,
        sku=product.sku,
        quantity=quantity,
        price=product.price,
        amount=product.price * quantity,
        currency=currency,
    )


def checked_total(total: int, currency: str, context: Context, refunded: int = 0) -> int:
    if total < refunded:
        floor = context.formats.money(refunded, currency)
        raise Refused(
            f"The total cannot be less than {f'the {floor} already refunded' if refunded else floor}."
        )
    if to_major(total, currency) >= 10**12:
        raise Refused("The total must be less than a trillion.")
    return total


def _repriced(order: Order, context: Context, by: int, effect: Effect, summary: str) -> Change:
    """A change to one line, with what it does to the order's total."""
    if order.status == "Cancelled":
        raise Refused(f"Order {order.label} is cancelled, so its lines cannot change.")
    total = checked_total(order.total + by, order.currency, context, order.refunded_elsewhere)
    has_left = order.status in ("Shipped", "Delivered")
    warnings = [f"Order {order.label} has already been {order.status.lower()}."] if has_left else []
    return Change(effect, update(order, total=total), summary=summary, warnings=warnings)


@app.write(orders, title="New order")
def create_order(form: NewOrder, context: Context) -> Change:
    """Start an order, optionally with its first line. It is in the product's currency."""
    currency = form.product.currency if form.product else context.person.currency
    lines = [_line(form.product, form.quantity, currency)] if form.product else []
    total, number = (
        checked_total(sum(line.amount for line in lines), currency, context),
        _free_number(context),
    )
    order = Order(number=str(number), customer=form.customer, currency=currency, total=total)
    return Change(
        # Quiet, so that a colleague who takes this number first does not make the preview stale.
        quietly(create(order)),
        *(create(line, order_id=order) for line in lines),
        _pass_number(context, number),
        summary=f"Added order {order.label} for {form.customer.label}",
        consequences=[f"Starts an order for {form.customer.label}, with the next free number."],
        total=context.formats.money(total, currency),
    )


@app.write(orders, edits="order")
def edit_order(form: EditOrder, context: Context) -> Change:
    """Change an order's status or charges. Delivered and Cancelled carry over to its shipment."""
    order = form.order
    shipping, tax, discount = (
        to_minor(each, order.currency) for each in (form.shipping, form.tax, form.discount)
    )
    total = order.total + (shipping + tax - discount) - (order.shipping + order.tax - order.discount)
    total = checked_total(total, order.currency, context, order.refunded_elsewhere)
    followed, events = shipments.following(order, form.status, context)
    return Change(
        update(
            order, status=form.status, shipping=shipping, tax=tax, discount=discount, total=total, **followed
        ),
        *events,
        summary=f"Edited order {order.label}",
    )


@app.write(orders, approval=True)
def delete_order(form: shipments.OnOrder, context: Context) -> Change:
    """Delete an order with its lines and shipment. Its credits and refunds stay in Cases."""
    order, number = form.order, form.order.number
    shipment = ["Its shipment goes with it."] if order.shipment_status else []
    could_recur = number.isdecimal() and int(number) < MAX_NUMBER
    return Change(
        *(quietly(delete(event)) for event in events_of(order, context)),
        *map(delete, lines_of(order, context)),
        delete(order),
        *([_pass_number(context, int(number))] if could_recur else []),
        summary=f"Deleted order {order.label}",
        consequences=[*shipment, "Its cases, credits and refunds stay in Cases."],
    )


@app.write(orders)
def add_line(form: NewLine, context: Context) -> Change:
    """Add a product to an order, at its present price."""
    order = form.order
    if len(lines_of(order, context)) >= MAX_LINES:
        raise Refused(f"An order holds at most {MAX_LINES} lines.")
    line = _line(form.product, form.quantity, order.currency)
    line.order_id = order.id
    return _repriced(order, context, line.amount, create(line), f"Added {line.label} to {order.label}")


@app.write(orders, edits="line")
def edit_line(form: EditLine, context: Context) -> Change:
    """Change the quantity or unit price of a line."""
    line, order = form.line, context.get(Order, form.line.order_id)
    price = to_minor(form.price, order.currency)
    amount = price * form.quantity
    edit = update(line, quantity=form.quantity, price=price, amount=amount)
    return _repriced(order, context, amount - line.amount, edit, f"Edited {line.name} on {order.label}")


@app.write(orders)
def remove_line(form: OnLine, context: Context) -> Change:
    """Take a line off its order."""
    line, order = form.line, context.get(Order, form.line.order_id)
    return _repriced(order, context, -line.amount, delete(line), f"Removed {line.label} from {order.label}")


@app.read()
def lifetime_value(form: OfCustomer, context: Context) -> LifetimeValue:
    """What a customer's uncancelled orders came to. Refunds recorded in Cases are not taken off."""
    spent = spending(form.customer.id, context)
    return LifetimeValue(
        orders=sum(count for _, count, _ in spent),
        by_currency={currency: to_major(total, currency) for currency, _, total in spent},
    )
