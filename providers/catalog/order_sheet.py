"""Orders as rows of a file, a row for each line item. Shopify's order export is one such layout."""

import re
from collections.abc import Iterator
from typing import get_args

from providers.catalog.models import Line, Order
from providers.catalog.orders import MAX_LINES, Quantity, checked_total
from providers.catalog.records import orders
from providers.catalog.shipments import end_of
from providers.kit import Cells, Column, Context, Draft, Link, Refused, Sheet, Text, Values
from shared_domain.shop import CustomerCard, OrderStatus, ShipmentStatus

STATUSES = {name: name for name in get_args(OrderStatus)} | {
    "Fulfilled": "Shipped",
    "Unfulfilled": "Processing",
    "Partial": "Processing",
    "Partially fulfilled": "Processing",
    "Pending": "Processing",
    "Scheduled": "Processing",
    "Open": "Processing",
    "Completed": "Delivered",
    "Canceled": "Cancelled",
    "Restocked": "Cancelled",
}
# An order number that a spreadsheet has shown as 7,001 or 7001.0.
FORMATTED = re.compile(r"([1-9]\d{0,2}(?:[,. ]\d{3})+|\d+(?=[.,]))(?:[.,]00?)?")
SHIPMENT = ("shipment_status", "carrier", "tracking_number", "promised_date", "delivered_date")

COLUMNS = [
    Column(
        "number",
        "Order",
        aliases=["Order number", "Order no", "Order name", ("Name", "Lineitem name"), "Order ID", "Number"],
        required=True,
        type=Text,
    ),
    Column("email", "Email", aliases=["Customer email", "Email address", "Billing email"], required=True),
    Column("customer", "Customer", aliases=["Customer name"]),
    Column("date", "Date", "moment", aliases=["Created at", "Order date", "Placed at", "Date created"]),
    Column("status", "Status", "choice", aliases=["Order status", "Fulfillment status"], choices=STATUSES),
    Column("payment", "Payment status", aliases=["Financial status"], extra=True),
    Column("cancelled", "Cancelled at", "moment", aliases=["Canceled at"], extra=True),
    Column(
        "item",
        "Item",
        aliases=["Lineitem name", "Item name", "Product", "Product name", "Description"],
        required=True,
        instead=["sku", "total"],
        part=True,
        type=Text,
    ),
    Column("sku", "SKU", aliases=["Lineitem SKU", "Item SKU", "Product code"], part=True),
    Column(
        "quantity",
        "Quantity",
        "count",
        aliases=["Lineitem quantity", "Qty", "Units"],
        required=True,
        default=1,
        part=True,
        type=Quantity,
    ),
    Column(
        "price",
        "Price",
        "amount",
        aliases=["Lineitem price", "Unit price", "Item price", "Price each"],
        required=True,
        instead=["total"],
        part=True,
    ),
    Column("currency", "Currency", "currency", aliases=["Currency code"]),
    Column("shipping", "Shipping", "amount", aliases=["Shipping cost", "Shipping amount", "Postage"]),
    Column("tax", "Tax", "amount", aliases=["Taxes", "Tax amount", "VAT"]),
    Column("discount", "Discount", "amount", aliases=["Discount amount"]),
    Column("total", "Total", "amount", aliases=["Order total", "Grand total", "Total amount"]),
    Column("refunded", "Refunded", "amount", aliases=["Refunded amount", "Amount refunded", "Refund"]),
    Column(
        "shipment_status",
        "Shipment status",
        "choice",
        choices={name: name for name in get_args(ShipmentStatus)},
    ),
    Column("carrier", "Carrier", aliases=["Shipping carrier", "Tracking company"]),
    Column("tracking_number", "Tracking number", aliases=["Tracking", "Tracking no"]),
    Column("promised_date", "Promised date", "date", aliases=["Promised", "Estimated delivery"]),
    Column("delivered_date", "Delivered date", "date", aliases=["Delivered on", "Delivered at"]),
]


def _number(text: str) -> str:
    number = text.lstrip("# ")
    return re.sub(r"\D", "", found[1]) if (found := FORMATTED.fullmatch(number)) else number


def _tidy(cells: Cells, _above: Cells) -> Cells:
    # The name is there for people who read an export. Customers has the real one.
    cells.pop("customer", None)
    if "email" in cells:
        cells["email"] = str(cells["email"]).lower()
    if "sku" in cells:
        cells.setdefault("item", cells["sku"])
    return cells


def _line(part: Values, currency: str) -> Values:
    quantity, price, sku = part["quantity"], part["price"], part.get("sku", "").upper()
    line = {"name": part["item"], "sku": sku, "quantity": quantity, "price": price}
    return line | {"amount": quantity * price, "currency": currency}


def _charges(values: Values, lines: list[Values], context: Context) -> tuple[Values, str]:
    """The file's total is what was paid, so the charges are made to add up to it."""
    charges = {name: values.get(name, 0) for name in ("shipping", "tax", "discount")}
    summed = (
        sum(line["amount"] for line in lines) + charges["shipping"] + charges["tax"] - charges["discount"]
    )
    total = values.get("total", summed)
    if len(lines) > 1 and total < summed and all(line["amount"] == total for line in lines):
        raise Refused("Total seems to be that of each line. Under Columns, set Total to “Not in the file”.")
    gap, note = total - summed, ""
    if gap == -charges["tax"]:
        # The prices include it.
        charges["tax"] = 0
    elif gap > 0 and not lines:
        lines.append(_line({"item": "Items", "quantity": 1, "price": gap}, values["currency"]))
    elif gap:
        name, amount = (
            "shipping" if gap > 0 else "discount",
            context.formats.money(abs(gap), values["currency"]),
        )
        charges[name] += abs(gap)
        note = (
            f"Total is {amount} {'more' if gap > 0 else 'less'} than its parts, which is added to the {name}."
        )
    return charges | {"total": total}, note


def _refunded(values: Values, total: int) -> int:
    payment = values.get("payment", "").lower().replace("_", " ")
    if payment == "partially refunded" and "refunded" not in values:
        raise Refused("It is partly refunded, but Refunded does not say by how much.")
    refunded: int = values.get("refunded") or (total if payment == "refunded" else 0)
    return refunded


def _shipment(values: Values, context: Context) -> tuple[Values, Values]:
    """What the file states, and the moments that follow from it."""
    stated = {name: values[name] for name in SHIPMENT if name in values}
    if not stated:
        return {}, {}
    promised, delivered = stated.get("promised_date"), stated.get("delivered_date")
    usual = {"Shipped": "In transit", "Delivered": "Delivered", "Cancelled": "Cancelled"}
    status = "Delivered" if delivered else usual.get(values.get("status", ""), "Label created")
    status = stated.get("shipment_status", status)
    if delivered and (status != "Delivered" or delivered > context.today):
        raise Refused("Delivered date needs the shipment status Delivered, and cannot be in the future.")
    if promised and status == "Delivered" and not delivered:
        raise Refused("Delivered date is missing, so the order would count as late for ever.")
    moments = {"due_at": promised and end_of(promised, context)}
    moments["delivered_at"] = delivered and min(context.now, end_of(delivered, context))
    return stated, moments | {"shipment_status": status}


def _build(values: Values, parts: list[Values], context: Context) -> Draft:
    if len(parts) > MAX_LINES:
        raise Refused(f"An order holds at most {MAX_LINES} lines.")
    currency = values["currency"]
    lines = [_line(part, currency) for part in parts]
    charges, note = _charges(values, lines, context)
    refunded = _refunded(values, charges["total"])
    stated = {"number": _number(values["number"]), "currency": currency}
    stated["total"] = checked_total(charges.pop("total"), currency, context, refunded)
    if "cancelled" in values or values.get("payment", "").lower() == "voided":
        values["status"] = "Cancelled"
    if "status" in values:
        stated["status"] = values["status"]
    if refunded or "refunded" in values:
        stated["refunded_elsewhere"] = refunded
    shipment, defaults = _shipment(values, context)
    if "date" in values:
        defaults["created_at"] = values["date"]
    return Draft(stated | shipment, defaults | charges, lines, note)


def _rows(order: Order, lines: list[Line]) -> Iterator[Values]:
    """What concerns the whole order stands on its first row only, so that the totals can be summed."""
    each = {"number": order.number, "email": order.customer.fields.email, "currency": order.currency}
    each["customer"] = order.customer.label
    first = dict(order) | {"date": order.created_at, "refunded": order.refunded_elsewhere}
    items = [
        {"item": line.name, "sku": line.sku, "quantity": line.quantity, "price": line.price} for line in lines
    ]
    for at, item in enumerate(items or [{}]):
        yield ({} if at else first) | each | item


def _describe(order: Order, lines: list[Line], context: Context) -> str:
    money, count = context.formats.money, f"{len(lines)} {'line' if len(lines) == 1 else 'lines'}"
    parts = [
        order.customer.label,
        context.formats.date(order.created_at),
        count,
        money(order.total, order.currency),
    ]
    refunded = (
        [f"{money(order.refunded_elsewhere, order.currency)} refunded"] if order.refunded_elsewhere else []
    )
    return " · ".join(parts + refunded)


SHEET = Sheet(
    orders,
    COLUMNS,
    key="number",
    normal=_number,
    parts=(Line, "order_id"),
    link=Link("email", CustomerCard, "email", into="customer"),
    tidy=_tidy,
    build=_build,
    rows=_rows,
    describe=_describe,
    hint="Give each line item a row. Shopify’s order export works as it is.",
)
