"""The invented shop behind `--demo`. Each app derives its rows from here, so their snapshots agree.

A record is a function of its number: positive for the shop itself, negative for `--rows` filler.
Searches for "ada", "lin", "silent" and "1001" must find only the records that are named for them.
"""

from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from decimal import Decimal
from typing import TypeVar

from shared_domain.shop import CustomerCard, OrderCard, OrderStatus, ProductCard, ShipmentStatus
from shared_domain.snapshots import Card, Ref

C = TypeVar("C", bound=Card)

STAFF = ("Maya Brooks", "Tom Ferris")
_FIRST = (  # noqa: SIM905
    "Noor Mateo Ingrid Kwame Sofia Hugo Priya Oscar Yuki Elena Tariq Freya Diego Amara Jonas Chloe Ravi "
    "Marta Felix Hana Owen Leila Bruno Greta Samir Ruth Emil Nia Victor Esme Koji"
).split()
_LAST = (  # noqa: SIM905
    "Haddad Rossi Berg Mensah Novak Dubois Nair Weber Tanaka Petrov Aziz Olsen Vargas Diallo Keller Murphy "
    "Shah Kowalski Moreau Sato Price Farouk Costa Nystrom Khan Cohen Horvat Walker Ortiz"
).split()
_GOODS = (
    ("Monitor Arm", "89.00"),
    ("Desk Lamp", "40.00"),
    ("Felt Desk Mat", "25.00"),
    ("Compact Keyboard", "119.00"),
    ("USB-C Dock", "149.00"),
    ("Laptop Stand", "54.00"),
    ("Braided Cable", "14.00"),
    ("Studio Headphones", "179.00"),
    ("Trackball Mouse", "69.00"),
    ("Webcam", "79.00"),
    ("Foot Rest", "45.00"),
    ("Standing Desk", "1299.00"),
    ("Silent Mouse", "39.00"),
)
_FINISHES = ("Oak", "Slate", "Ivory", "Walnut", "Copper", "Moss", "Graphite")
_CARRIERS = ("UPS", "DHL", "FedEx", "USPS")

CUSTOMERS = range(1, 49)
OKAFOR, LIN, LOVELACE = CUSTOMERS[-3:]
_NAMED = {OKAFOR: "Ada Okafor", LIN: "Lin Chen", LOVELACE: "Ada Lovelace"}
PRODUCTS = range(1, len(_GOODS) + 1)
STANDING_DESK, SILENT_MOUSE = PRODUCTS[-2:]

ORDERS = range(1, 91)
LATE = range(42, 82)
LINS_ORDER, CREDITED_ORDER, DESK_ORDER = LATE[-1], LATE[2], 38
_BUYERS = {LINS_ORDER: LIN, 9: LIN, 27: LIN, 14: OKAFOR, 33: LOVELACE, DESK_ORDER: LOVELACE}
_BASKETS = {
    LINS_ORDER: [(4, 1), (3, 1)],
    33: [(SILENT_MOUSE, 1), (7, 2)],
    DESK_ORDER: [(STANDING_DESK, 1)],
}
_RECENT: tuple[tuple[OrderStatus, ShipmentStatus | None], ...] = (
    ("Shipped", "Out for delivery"),
    ("Cancelled", None),
    ("Shipped", "In transit"),
    ("Shipped", "In transit"),
    ("On hold", None),
    ("Confirmed", "Label created"),
    ("Confirmed", None),
    ("Processing", None),
    ("Processing", None),
)


def row_id(number: int) -> int:
    """Always negative, so a sample never takes an id that the database would give out."""
    return number - 1000


def code(number: int) -> str:
    """Unique digits without a 0 or a 1."""
    return f"{abs(number):06o}".translate(str.maketrans("01", "89"))


def order_number(number: int) -> str:
    return str(number - LINS_ORDER + 1001) if number > 0 else f"W{code(number)}"


def joined(number: int, now: datetime) -> datetime:
    """When a customer or product was added: before any order of theirs."""
    return now - (timedelta(days=500 - number * 7) if number > 0 else timedelta(days=600, minutes=-number))


def _snapshot(type_: type[Ref[C]], number: int, label: str, card: C, now: datetime) -> Ref[C]:
    provider, id_ = card.entity.partition(".")[0], str(row_id(number))
    return type_(
        provider=provider, entity=card.entity, id=id_, version=1, label=label, fields=card, taken_at=now
    )


# Subscripting a generic model costs more than making an instance of it.
_Customer, _Product, _Order = Ref[CustomerCard], Ref[ProductCard], Ref[OrderCard]


def customer(number: int, now: datetime) -> Ref[CustomerCard]:
    name = _NAMED.get(number) or f"{_FIRST[number % len(_FIRST)]} {_LAST[number * 7 % len(_LAST)]}"
    email = f"{name.lower().replace(' ', '.')}{code(number) if number < 0 else ''}@example.com"
    return _snapshot(_Customer, number, name, CustomerCard(name=name, email=email), now)


def product(number: int, now: datetime) -> Ref[ProductCard]:
    name, price = _GOODS[number - 1 if number > 0 else number % (len(_GOODS) - 2)]
    sku = f"{name.split()[-1][:4].upper()}-{f'{number:02}' if number > 0 else code(number)}"
    name = name if number > 0 else f"{name}, {_FINISHES[number % len(_FINISHES)]} {code(number)[-3:]}"
    card = ProductCard(name=name, sku=sku, price=Decimal(price), currency="USD", archived=False)
    return _snapshot(_Product, number, name, card, now)


@dataclass(frozen=True)
class Sale:
    order: Ref[OrderCard]
    lines: list[tuple[Ref[ProductCard], int]]
    shipping: Decimal
    placed_at: datetime
    carrier: str
    tracking_number: str
    shipment_status: ShipmentStatus | None
    due_at: datetime | None
    delivered_at: datetime | None


def _basket(number: int) -> list[tuple[int, int]]:
    if number < 0:
        return [(number, 1 + number % 3)]
    return _BASKETS.get(number) or [((number * 5 + n * 3) % 11 + 1, 1 + n % 2) for n in range(1 + number % 3)]


def _stage(number: int) -> tuple[float, OrderStatus, ShipmentStatus | None]:
    """How many days ago it was placed, and how far it has come."""
    if number > LATE[-1]:
        return (ORDERS.stop - number) / 3, *_RECENT[number - LATE.stop]
    if number in LATE:
        stuck: ShipmentStatus = "In transit" if number % 8 else "Delivery exception"
        return 8.4 + (LATE[-1] - number) / 7, "Shipped", stuck
    return 16 + (LATE[0] - number) * 3.1 if number > 0 else 200 - number / 3000, "Delivered", "Delivered"


def sale(number: int, now: datetime) -> Sale:
    age, status, shipment = _stage(number)
    placed_at = datetime.combine(now.astimezone(UTC), time(), UTC) - timedelta(days=age)
    promised = (placed_at + timedelta(days=6)).date() if shipment else None
    due_at = datetime.combine(promised + timedelta(days=1), time(), UTC) if promised else None
    lines = [(product(each, now), quantity) for each, quantity in _basket(number)]
    goods = sum(each.fields.price * quantity for each, quantity in lines)
    shipping = Decimal("0.00" if goods >= 150 else "6.00")
    card = OrderCard(
        number=order_number(number),
        customer=customer(_BUYERS.get(number, number * 4 % 45 + 1) if number > 0 else number, now),
        status=status,
        currency="USD",
        total=goods + shipping,
        refunded_elsewhere=Decimal("0.00"),
        promised_date=promised,
        hours_late=(now - due_at) // timedelta(hours=1) if due_at and number in LATE else 0,
    )
    carrier = _CARRIERS[number % len(_CARRIERS)] if shipment else ""
    return Sale(
        _snapshot(_Order, number, f"#{card.number}", card, now),
        lines,
        shipping,
        placed_at,
        carrier,
        carrier and f"{carrier[:2].upper()}{code(number * 7919 + 2**28)}",
        shipment,
        due_at,
        placed_at + timedelta(days=4, hours=3) if shipment == "Delivered" else None,
    )
