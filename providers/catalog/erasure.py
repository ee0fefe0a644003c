"""Removing an erased customer from Catalog."""

from providers.catalog.models import Order
from providers.catalog.orders import OfCustomer
from providers.catalog.records import app
from providers.catalog.shipments import OnOrder
from providers.kit import Change, Context, Ref, quietly, update
from shared_domain.shop import CustomerCard, without_identity


def _erasure(customer: Ref[CustomerCard], context: Context) -> Change:
    theirs, nobody = context.all(Order, Order.customer_id == customer.id), without_identity(customer)
    return Change(
        *(quietly(update(order, customer=nobody, tracking_number="")) for order in theirs),
        erases=[customer, *theirs],
        summary="Erased a customer",
        consequences=[
            f"The orders of {customer.label} ({len(theirs)}) lose their name, email and tracking number.",
            "The orders and their amounts stay.",
        ],
        place="/orders",
    )


@app.write()
def erase_customer(form: OfCustomer, context: Context) -> Change:
    """Take a customer's identity off their orders, for good."""
    return _erasure(form.customer, context)


@app.write(tool=False, title="Erase customer")
def erase_buyer(form: OnOrder, context: Context) -> Change:
    """The same from one of their orders, which still works once Customers has forgotten them."""
    return _erasure(form.order.customer, context)
