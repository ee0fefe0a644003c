"""The provider and its kinds of record."""

from datetime import date
from typing import Any

from pydantic import BaseModel

from providers.customers import manifest
from providers.customers.models import Customer, Note
from providers.kit import Context, Filter, OptionalText, Own, Provider
from shared_domain.shop import CustomerCard, NoteCard

RECENT_NOTES = 10

app = Provider(manifest, "providers.customers")


class Profile(BaseModel):
    phone: str
    since: date
    recent_notes: list[str]


def notes_of(customer: Customer, context: Context) -> list[Note]:
    """Newest first."""
    return context.all(Note, Note.customer_id == customer.id)[::-1]


def _profile(customer: Customer, context: Context) -> Profile:
    day = context.formats.date
    recent = notes_of(customer, context)[:RECENT_NOTES]
    return Profile(
        phone=customer.phone,
        since=customer.created_at.astimezone(context.formats.zone).date(),
        recent_notes=[f"{day(note.created_at)}, {note.author}: {note.text}" for note in recent],
    )


def _page(customer: Customer, context: Context) -> dict[str, Any]:
    return {"notes": notes_of(customer, context)}


customers = app.entity(
    Customer,
    shares=CustomerCard,
    search=["name", "email", "phone"],
    filters={"email": Filter(OptionalText, lambda email, _: Customer.email == email.lower())},
    details=_profile,
    page=_page,
)
notes = app.entity(
    Note,
    shares=NoteCard,
    search=["text"],
    filters={"customer": Own[Customer]},
    icon="sticky-note",
    listed=False,
)
