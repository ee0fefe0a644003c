"""Products as rows of a file, Shopify's product export included."""

from providers.catalog import order_sheet
from providers.catalog.models import Product
from providers.catalog.records import app, products
from providers.kit import Cells, Column, Context, Draft, Sheet, Text, Values, offer_sheets

OPTIONS = ("option1", "option2", "option3")
ARCHIVED = {"Active": False, "Archived": True, "Draft": True, "Unlisted": False, "Inactive": True}
YES_OR_NO = {"Yes": True, "No": False, "True": True, "False": False, "1": True, "0": False}

COLUMNS = [
    Column(
        "name",
        "Name",
        aliases=["Title", "Product name", "Product", "Product title", "Item name", "Item", "Description"],
        required=True,
        type=Text,
    ),
    Column(
        "sku",
        "SKU",
        aliases=["Variant SKU", "Product code", "Item code", "Item number", "Article number", "Code"],
        required=True,
        instead=["handle"],
        type=Text,
    ),
    Column(
        "price",
        "Price",
        "amount",
        aliases=["Variant price", "Unit price", "Regular price", "Retail price", "Selling price"],
        required=True,
    ),
    Column("currency", "Currency", "currency", aliases=["Currency code"]),
    Column("status", "Status", "choice", choices=ARCHIVED),
    Column("archived", "Archived", "choice", choices=YES_OR_NO, extra=True),
    Column("handle", "Handle", aliases=["URL handle"], extra=True),
    *(Column(name, f"Option {name[-1]} value", extra=True) for name in OPTIONS),
]


def _tidy(cells: Cells, above: Cells) -> Cells | None:
    """Shopify gives each variant a row, names the product on the first only, and adds rows for images."""
    handle = cells.get("handle")
    if handle and cells.keys() == {"handle"}:
        return None
    if handle and handle == above.get("handle"):
        cells = {name: above[name] for name in ("_title", "status", "currency") if name in above} | cells
    options = [str(cells[name]) for name in OPTIONS if cells.get(name, "Default Title") != "Default Title"]
    if title := cells.get("name", cells.get("_title")):
        cells |= {"_title": title, "name": f"{title} - {' / '.join(options)}" if options else title}
    if handle:
        cells.setdefault("sku", "-".join([str(handle), *options]))
    return cells


def _build(values: Values, _parts: list[Values], _context: Context) -> Draft:
    stated = {name: values[name] for name in ("name", "price", "currency")} | {"sku": values["sku"].upper()}
    archived = values.get("archived", values.get("status"))
    return Draft(stated if archived is None else stated | {"archived": archived})


def _describe(product: Product, _parts: list[None], context: Context) -> str:
    price = context.formats.money(product.price, product.currency)
    return f"{product.sku} · {price}{' · Archived' if product.archived else ''}"


offer_sheets(
    app,
    Sheet(
        products,
        COLUMNS,
        key="sku",
        normal=str.upper,
        tidy=_tidy,
        build=_build,
        rows=lambda product, _: [dict(product) | {"status": product.archived}],
        describe=_describe,
        hint="Shopify’s product export works as it is.",
    ),
    order_sheet.SHEET,
)
