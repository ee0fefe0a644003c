"""Money is stored as a whole number of its currency's minor units."""

from decimal import Decimal

from babel.numbers import get_currency_precision

from shared_domain.codes import Code, Refused


def to_minor(amount: Decimal, currency: str) -> int:
    places = get_currency_precision(currency)
    minor = amount.scaleb(places)
    if minor != minor.to_integral_value():
        raise Refused(f"An amount in {currency} has at most {places} decimal places.", Code.INVALID_INPUT)
    return int(minor)


def to_major(minor: int, currency: str) -> Decimal:
    return Decimal(minor).scaleb(-get_currency_precision(currency))
