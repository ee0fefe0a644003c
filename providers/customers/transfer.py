"""Customers as rows of a file, Shopify's customer export included."""

from providers.customers.actions import Email
from providers.customers.models import Customer
from providers.customers.records import app, customers
from providers.kit import Cells, Column, Context, Draft, Sheet, Text, Values, offer_sheets

COLUMNS = [
    Column(
        "name",
        "Name",
        aliases=["Full name", "Customer name", "Customer", "Contact name", "Display name", "Client"],
        required=True,
        instead=["first_name", "last_name"],
        type=Text,
    ),
    Column("first_name", "First name", aliases=["Given name", "Forename", "First"], extra=True),
    Column("last_name", "Last name", aliases=["Surname", "Family name", "Last"], extra=True),
    Column(
        "email",
        "Email",
        aliases=["Email address", "Customer email", "Contact email", "Mail", "E-mail 1 value"],
        required=True,
        type=Email,
    ),
    Column("phone", "Phone", aliases=["Phone number", "Telephone", "Tel", "Mobile", "Mobile phone", "Cell"]),
    Column("other_phone", "Other phone", aliases=["Default address phone", "Mobile"], extra=True),
    Column("since", "Customer since", "moment", aliases=["Created at", "Date added"]),
]


def _tidy(cells: Cells, _above: Cells) -> Cells:
    names = [str(cells.pop(name)) for name in ("first_name", "last_name") if name in cells]
    if names:
        cells.setdefault("name", " ".join(names))
    if other := cells.pop("other_phone", ""):
        cells.setdefault("phone", other)
    return cells


def _build(values: Values, _parts: list[Values], _context: Context) -> Draft:
    stated: Values = {name: values[name] for name in ("name", "email", "phone") if name in values}
    return Draft(stated, {"created_at": values["since"]} if "since" in values else {})


def _rows(customer: Customer, _parts: list[None]) -> list[Values]:
    return [
        {
            "name": customer.name,
            "email": customer.email,
            "phone": customer.phone,
            "since": customer.created_at,
        }
    ]


offer_sheets(
    app,
    Sheet(
        customers,
        COLUMNS,
        key="email",
        normal=str.lower,
        shared_keys=True,
        matchable=True,
        tidy=_tidy,
        build=_build,
        rows=_rows,
        describe=lambda customer, *_: " · ".join(filter(None, [customer.email, customer.phone])),
        hint="Shopify’s customer export works as it is.",
    ),
)
