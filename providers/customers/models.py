"""The tables of Customers."""

from sqlalchemy import Index
from sqlmodel import Field

from providers.kit import Record


class Customer(Record, table=True):
    __table_args__ = (Index(None, "workspace", "email"),)

    name: str
    # In lower case, so that an exact filter finds it however it was typed.
    email: str
    phone: str = ""

    @property
    def label(self) -> str:
        return self.name

    @property
    def summary(self) -> str:
        return self.email


class Note(Record, table=True):
    __tablename__ = "customer_note"
    __table_args__ = (Index(None, "customer_id", "workspace"),)

    customer_id: int = Field(foreign_key="customer.id")
    text: str
    author: str = Field(repr=False)

    @property
    def label(self) -> str:
        text = " ".join(self.text.split())
        return f"Note “{text[:60].rstrip()}{'…' if len(text) > 60 else ''}”"

    @property
    def summary(self) -> str:
        return f"By {self.author}"

    @property
    def home(self) -> str:
        return f"/customers/{self.customer_id}"
