"""The provider and its kinds of record."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from providers.cases import manifest
from providers.cases.models import Case, CaseEvent, Entry
from providers.kit import Context, Provider, Ref, to_major
from shared_domain.shop import CaseCard, CaseStatus, CustomerCard, EntryCard, EntryKind, Priority

RECENT_EVENTS = 10

app = Provider(manifest, "providers.cases", requests="Billing")


class Thread(BaseModel):
    description: str
    recent_events: list[str]
    ledger: list[str]


def events_of(case: Case, context: Context) -> list[CaseEvent]:
    return context.all(CaseEvent, CaseEvent.case_id == case.id)


def entries_of(case: Case, context: Context) -> list[Entry]:
    return context.all(Entry, Entry.case_id == case.id)


def awaited(case: Case, context: Context) -> list[str]:
    """The credits and refunds that were asked for on a case, and are not yet decided."""
    return [
        f"{each.label} ({context.formats.money(each.amount, each.currency)}) awaits approval in Billing."
        for each in context.pending(Entry)
        if each.case_id == case.id
    ]


def balances(customer_id: str, context: Context) -> list[tuple[str, int, int]]:
    """For each currency, a customer's credit and what they have been refunded."""
    theirs = context.all(Entry, Entry.customer_id == customer_id)

    def total(currency: str, refunds: bool) -> int:
        return sum(
            each.amount for each in theirs if (each.currency, each.kind == "Refund") == (currency, refunds)
        )

    return [
        (each, total(each, False), total(each, True)) for each in sorted({each.currency for each in theirs})
    ]


def _customer_balances(criteria: Mapping[str, str], context: Context) -> dict[str, Any]:
    return {"balances": balances(criteria["customer"], context) if criteria.get("customer") else None}


def statement(entry: Entry, context: Context) -> str:
    amount = context.formats.money(abs(entry.amount), entry.currency)
    done = "recorded" if entry.amount > 0 else "reversed"
    return f"{entry.kind} of {amount} {done} for order #{entry.order_number}."


def _told(event: CaseEvent, context: Context) -> str:
    done = f"{context.formats.date(event.created_at)}, {event.author} {event.action}"
    return f"{done}: {event.text}" if event.text else done


def _thread(case: Case, context: Context) -> Thread:
    return Thread(
        description=case.description,
        recent_events=[_told(each, context) for each in events_of(case, context)[-RECENT_EVENTS:]],
        ledger=[statement(each, context) for each in entries_of(case, context)] + awaited(case, context),
    )


def _case_page(case: Case, context: Context) -> dict[str, Any]:
    happened: list[CaseEvent | Entry] = [*events_of(case, context), *entries_of(case, context)]
    timeline = sorted(happened, key=lambda each: each.created_at)
    return {
        "timeline": timeline,
        "awaited": awaited(case, context),
        "balances": balances(case.customer.id, context),
    }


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
    listing=_customer_balances,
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
    listing=_customer_balances,
    title="Ledger",
)
