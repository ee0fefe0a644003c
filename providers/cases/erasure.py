"""Removing an erased customer from Cases."""

from providers.cases.casework import OnCase
from providers.cases.ledger import OfCustomer
from providers.cases.models import Case, Entry
from providers.cases.records import app, events_of
from providers.kit import Change, Context, Input, Own, Ref, delete, quietly, update
from shared_domain.shop import CustomerCard, without_identity


class OnEntry(Input):
    entry: Own[Entry]


def _erasure(customer: Ref[CustomerCard], context: Context) -> Change:
    cases = context.all(Case, Case.customer_id == customer.id)
    entries, nobody = context.all(Entry, Entry.customer_id == customer.id), without_identity(customer)
    return Change(
        *(quietly(delete(event)) for case in cases for event in events_of(case, context)),
        *map(delete, cases),
        *(quietly(update(entry, customer=nobody, reason="")) for entry in entries),
        erases=[customer, *entries],
        summary="Erased a customer",
        consequences=[
            f"Deletes the cases of {customer.label} ({len(cases)}), with their timelines.",
            f"Their ledger entries ({len(entries)}) keep their amounts, and lose the name, email and reason.",
        ],
        place="/cases",
    )


@app.write()
def erase_customer(form: OfCustomer, context: Context) -> Change:
    """Delete a customer's cases and take their identity out of the ledger, for good."""
    return _erasure(form.customer, context)


# These two still work once Customers has forgotten the person.


@app.write(tool=False, title="Erase customer")
def erase_case_customer(form: OnCase, context: Context) -> Change:
    """Erase the customer that a case is for."""
    return _erasure(form.case.customer, context)


@app.write(tool=False, title="Erase customer")
def erase_entry_customer(form: OnEntry, context: Context) -> Change:
    """Erase the customer that a ledger entry is for."""
    return _erasure(form.entry.customer, context)
