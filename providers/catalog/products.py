"""What can be done to a product."""

from typing import Annotated

from pydantic import AfterValidator, Field

from providers.catalog.models import Product
from providers.catalog.records import app, products
from providers.kit import Amount, Change, Context, Input, Own, Refused, Text, create, to_minor, update
from shared_domain.shop import Currency


class Listing(Input):
    name: Text
    sku: Annotated[Text, AfterValidator(str.upper)] = Field(title="SKU")
    price: Amount


class NewProduct(Listing):
    currency: Currency | None = Field(None, description="Leave empty for the workspace's currency.")


class OnProduct(Input):
    product: Own[Product]


class EditProduct(Listing, OnProduct):
    archived: bool = False


def _check_sku(sku: str, context: Context, but: Product | None = None) -> None:
    holder = context.first(Product, Product.sku == sku)
    if holder and holder is not but:
        raise Refused(f"{holder.name} already has the SKU {sku}.")


@app.write(products, title="New product")
def create_product(form: NewProduct, context: Context) -> Change:
    """Add a product. Its SKU must be new."""
    _check_sku(form.sku, context)
    currency = form.currency or context.person.currency
    product = Product(name=form.name, sku=form.sku, price=to_minor(form.price, currency), currency=currency)
    price = context.formats.money(product.price, currency)
    return Change(create(product), summary=f"Added {form.name}", consequences=[f"Sells for {price}."])


@app.write(products, edits="product")
def edit_product(form: EditProduct, context: Context) -> Change:
    """Change a product, or bring it back from the archive. Existing orders keep their prices."""
    _check_sku(form.sku, context, but=form.product)
    price = to_minor(form.price, form.product.currency)
    return Change(
        update(form.product, name=form.name, sku=form.sku, price=price, archived=form.archived),
        summary=f"Edited {form.name}",
        consequences=["Existing orders keep the name and price that they were sold at."],
    )


@app.write(products)
def archive_product(form: OnProduct) -> Change:
    """Stop selling a product."""
    if form.product.archived:
        raise Refused(f"{form.product.name} is already archived.")
    return Change(
        update(form.product, archived=True),
        summary=f"Archived {form.product.name}",
        consequences=["It can no longer be added to an order. Existing orders keep it."],
    )
