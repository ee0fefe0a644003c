"""The tables of Catalog."""

from datetime import date, datetime, timedelta

from sqlalchemy import Index, String, UniqueConstraint, text
from sqlmodel import Field

from providers.kit import Record, Ref, Row, json_field, money_field, to_major
from shared_domain.shop import CustomerCard, OrderStatus, ShipmentStatus

# Few orders are ever in this state, so a partial index finds the late ones among millions.
NOT_ON_TIME = text("due_at IS NOT NULL AND (delivered_at IS NULL OR delivered_at > due_at)")


class Product(Record, table=True):
    __table_args__ = (
        UniqueConstraint("workspace", "sku"),
        Index(None, "workspace", "archived"),
    )

    name: str
    # In upper case, so that no two differ only in case.
    sku: str = Field(title="SKU")
    price: int = money_field()
    currency: str
    archived: bool = False

    @property
    def label(self) -> str:
        return self.name

    @property
    def summary(self) -> str:
        price = f"{to_major(self.price, self.currency)} {self.currency}"
        return f"{self.sku} · {price}{' · Archived' if self.archived else ''}"


class Order(Record, table=True):
    """An order with its one shipment, which it has while `shipment_status` is set."""

    __tablename__ = "customer_order"
    __table_args__ = (
        UniqueConstraint("workspace", "number"),
        Index(None, "workspace", "customer_id"),
        Index(None, "workspace", "status"),
        Index(None, "workspace", "due_at", sqlite_where=NOT_ON_TIME, postgresql_where=NOT_ON_TIME),
    )

    # Without the #. It never changes: Cases keeps an order's ledger under it.
    number: str
    customer: Ref[CustomerCard] = json_field(Ref[CustomerCard])
    customer_id: str | None = None
    status: OrderStatus = Field(default="Processing", sa_type=String)
    currency: str
    shipping: int = money_field(default=0)
    tax: int = money_field(default=0)
    discount: int = money_field(default=0)
    # The lines' amounts, plus shipping and tax, less the discount.
    total: int = money_field(default=0)
    refunded_elsewhere: int = money_field(default=0)

    shipment_status: ShipmentStatus | None = Field(default=None, sa_type=String)
    carrier: str = ""
    tracking_number: str = ""
    promised_date: date | None = None
    delivered_date: date | None = None
    # Those two days as moments, fixed in the workspace's time zone when they were entered.
    due_at: datetime | None = Field(default=None, repr=False)
    delivered_at: datetime | None = Field(default=None, repr=False)

    @property
    def label(self) -> str:
        return f"#{self.number}"

    @property
    def summary(self) -> str:
        parts = [self.customer.label, f"{to_major(self.total, self.currency)} {self.currency}", self.status]
        if self.shipment_status not in (None, "Delivered"):
            parts += [self.carrier, str(self.shipment_status)]
            parts += [f"promised {self.promised_date}"] if self.promised_date else []
        return " · ".join(filter(None, parts))

    def delay(self, now: datetime) -> timedelta:
        """From the end of the promised day until delivery, or until now."""
        if not self.due_at or "Cancelled" in (self.status, self.shipment_status):
            return timedelta()
        return max((self.delivered_at or now) - self.due_at, timedelta())

    def hours_late(self, now: datetime) -> int:
        return self.delay(now) // timedelta(hours=1)

    def days_late(self, now: datetime) -> int:
        """Days past the promised date: the morning after is day one."""
        return -(-self.delay(now) // timedelta(days=1))


class Line(Record, table=True):
    """What was sold, as it was named and priced then."""

    __tablename__ = "order_line"
    __table_args__ = (Index(None, "order_id", "workspace"),)

    order_id: int = Field(default=None, foreign_key="customer_order.id")
    name: str
    sku: str = Field(default="", title="SKU")
    quantity: int
    price: int = money_field()
    # Stored so that undoing one edit conflicts with a later one that the order's total rests on.
    amount: int = money_field()
    currency: str

    @property
    def label(self) -> str:
        return f"{self.quantity} × {self.name}"

    @property
    def summary(self) -> str:
        return f"{to_major(self.amount, self.currency)} {self.currency}"

    @property
    def home(self) -> str:
        return f"/orders/{self.order_id}"


class ShipmentEvent(Row, table=True):
    __tablename__ = "shipment_event"
    __table_args__ = (Index(None, "order_id", "workspace"),)

    order_id: int = Field(foreign_key="customer_order.id")
    status: ShipmentStatus = Field(sa_type=String)


class OrderCounter(Row, table=True):
    """One row a workspace. It only rises, so that a deleted order's number is not given out again."""

    __tablename__ = "order_counter"

    next_number: int = 1001
