"""The provider and its kinds of record."""

from typing import Any

from pydantic import BaseModel

from providers.cases import manifest
from providers.cases.models import Case, CaseEvent, Entry
from providers.kit import Context, Provider, Ref, to_major
from shared_domain.shop import CaseCard, CaseStatus, CustomerCard, EntryCard, EntryKind, Priority

RECENT_EVENTS = 10

app = Provider(manifest, "providers.cases")


class Thread(BaseModel):
    description: str
    recent_events: list[str]
    ledger: list[str]


def events_of(case: Case, context: Context) -> list[CaseEvent]:
    return context.all(CaseEvent, CaseEvent.case_id == case.id)


def entries_of(case: Case, context: Context) -> list[Entry]:
    return context.all(Entry, Entry.case_id == case.id)


def statement(entry: Entry, context: Context) -> str:
    amount = context.formats.money(abs(entry.amount), entry.currency)
    done = "recorded" if entry.amount > 0 else "reversed"
    return f"{entry.kind} of {amount} {done} for order #{entry.order_number}."


def _thread(case: Case, context: Context) -> Thread:
    return Thread(
        description=case.description,
        recent_events=[
            f"{context.formats.date(each.created_at)}, {each.author} {each.action}: {each.text}".rstrip(": ")
            for each in events_of(case, context)[-RECENT_EVENTS:]
        ],
        ledger=[statement(each, context) for each in entries_of(case, context)],
    )


def _case_page(case: Case, context: Context) -> dict[str, Any]:
    happened: list[CaseEvent | Entry] = [*events_of(case, context), *entries_of(case, context)]
    return {"timeline": sorted(happened, key=lambda each: each.created_at)}


def _entry_card(entry: Entry, context: Context) -> EntryCard:
    amount = to_major(entry.amount, entry.currency)
    return EntryCard(
        kind=entry.kind, amount=amount, currency=entry.currency, statement=statement(entry, context)
    )


def _entry_page(entry: Entry, context: Context) -> dict[str, Any]:
    return {
        "same_order": context.all(Entry, Entry.order_number == entry.order_number),
        "case": context.first(Case, Case.id == entry.case_id),
    }


cases = app.entity(
    Case,
    shares=CaseCard,
    search=["subject", "customer.label", "order.label", "product.label"],
    filters={"customer": Ref[CustomerCard], "status": CaseStatus, "priority": Priority},
    details=_thread,
    page=_case_page,
)
entries = app.entity(
    Entry,
    shares=EntryCard,
    search=["kind", "order_number", "customer.label"],
    filters={"customer": Ref[CustomerCard], "kind": EntryKind},
    plural="entries",
    icon="book-text",
    card=_entry_card,
    page=_entry_page,
)
