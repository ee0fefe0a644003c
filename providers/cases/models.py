"""The tables of Cases."""

from sqlalchemy import Index, String, UniqueConstraint
from sqlmodel import Field

from providers.kit import Record, Ref, Row, json_field, money_field, to_major
from shared_domain.shop import (
    CaseStatus,
    CustomerCard,
    EntryKind,
    OrderCard,
    Priority,
    ProductCard,
)


class Case(Record, table=True):
    __tablename__ = "support_case"
    __table_args__ = (
        Index(None, "workspace", "customer_id"),
        Index(None, "workspace", "status"),
        Index(None, "workspace", "priority"),
    )

    subject: str
    description: str = ""
    status: CaseStatus = Field(default="Open", sa_type=String)
    priority: Priority = Field(default="Normal", sa_type=String)
    customer: Ref[CustomerCard] = json_field(Ref[CustomerCard])
    customer_id: str | None = None
    order: Ref[OrderCard] | None = json_field(Ref[OrderCard], default=None)
    product: Ref[ProductCard] | None = json_field(Ref[ProductCard], default=None)
    opened_by: str = Field(repr=False)

    @property
    def label(self) -> str:
        return self.subject

    @property
    def summary(self) -> str:
        about = [each.label for each in (self.customer, self.order, self.product) if each]
        return " · ".join([*about, self.status, f"{self.priority} priority"])


class CaseEvent(Row, table=True):
    """A line of a case's timeline: what someone did, and what they wrote with it."""

    __tablename__ = "case_event"
    __table_args__ = (Index(None, "case_id", "workspace"),)

    case_id: int = Field(foreign_key="support_case.id")
    author: str
    action: str
    text: str = ""


class Policy(Row, table=True):
    """What may be credited on orders in one currency."""

    __tablename__ = "compensation_policy"
    __table_args__ = (UniqueConstraint("workspace", "currency"),)

    currency: str
    delay_hours: int = Field(title="Hours late for a delay credit")
    usual_credit: int = money_field()
    cap_per_order: int = money_field()

    @property
    def label(self) -> str:
        return f"the policy for {self.currency}"


class Entry(Record, table=True):
    """The ledger. An entry outlives its case and its order, and only a negative one takes it back."""

    __tablename__ = "ledger_entry"
    __table_args__ = (
        Index(None, "workspace", "order_number"),
        Index(None, "workspace", "customer_id"),
        Index(None, "workspace", "case_id"),
        Index(None, "workspace", "kind"),
        UniqueConstraint("workspace", "reverses_id"),
    )

    kind: EntryKind = Field(sa_type=String, repr=False)
    amount: int = money_field()
    currency: str
    reason: str = ""
    customer: Ref[CustomerCard] = json_field(Ref[CustomerCard])
    customer_id: str | None = None
    order_id: str
    # Limits go by number, which an order keeps even if it is deleted and imported again.
    order_number: str = Field(repr=False)
    # The most that the order's snapshot allowed in refunds, and that snapshot's version.
    refundable: int = money_field(repr=False)
    order_version: int = Field(repr=False)
    case_id: int | None = None
    reverses_id: int | None = None
    requested_by: str = Field(repr=False)
    approved_by: str = Field(repr=False)

    @property
    def label(self) -> str:
        what = self.kind if self.amount > 0 else f"Reversed {self.kind.lower()}"
        return f"{what} for #{self.order_number}"

    @property
    def summary(self) -> str:
        return f"{self.customer.label} · {to_major(self.amount, self.currency)} {self.currency}"
