"""Amounts and currencies as people write them."""

import re
import unicodedata
from collections import defaultdict
from decimal import Decimal
from functools import cache, lru_cache

from babel import Locale
from babel.core import get_global
from babel.numbers import get_territory_currencies

from providers.kit.transfer.cells import Cell, Unreadable, decimal_of, quoted

_AMOUNT = re.compile(r"([^0-9]{0,8}?)([.,]?[0-9](?:[0-9.,' ]*[0-9])?)(e[+-]?[0-9]{1,2})?([^0-9]{0,8})", re.I)
_PLAIN = re.compile(r"[0-9]+(\.[0-9]{1,2})?")
# Thousands, also as India groups them.
_WHOLE = re.compile(r"[0-9]*|[1-9][0-9]{0,2}(?:(_[0-9]{3})+|(_[0-9]{2})+_[0-9]{3})")
_LARGEST = 10**12


def _split(text: str) -> tuple[str, str, str]:
    """Digits, exponent, and whatever stands around them."""
    found = len(text) < 50 and _AMOUNT.fullmatch(unicodedata.normalize("NFKC", text).replace("’", "'"))
    if not found:
        raise Unreadable("is not a number")
    return found[2], found[3] or "", f"{found[1]} {found[4]}".strip()


def _readings(digits: str) -> dict[str, Decimal]:
    """The value under each decimal mark with which the digits make sense."""
    readings = {}
    for mark, other in (".,", ",."):
        whole, _, fraction = digits.partition(mark)
        groups = re.sub(f"[{other}' ]", "_", whole)
        if _WHOLE.fullmatch(groups) and (fraction.isdigit() or mark not in digits):
            readings[mark] = Decimal(f"{groups.replace('_', '') or 0}.{fraction}")
    return readings


def readings_of(text: str) -> dict[str, Decimal]:
    return _readings(_split(text)[0])


@lru_cache(maxsize=1024)
def marks_of(cell: Cell) -> list[str]:
    """The one decimal mark that this cell proves, both if it needs to be told, or none."""
    try:
        readings = readings_of(cell) if isinstance(cell, str) else {}
    except Unreadable:
        return []
    return list(readings) if len(set(readings.values())) == len(readings) else []


def read_number(cell: Cell, mark: str) -> tuple[Decimal, str]:
    """The value, and any currency sign beside it. `mark` decides only what could be read either way."""
    sign = ""
    if not isinstance(cell, str):
        value = decimal_of(cell)
    elif _PLAIN.fullmatch(cell):
        value = Decimal(cell)
    else:
        digits, exponent, sign = _split(cell)
        readings = _readings(digits)
        if not readings:
            raise Unreadable("is not a number")
        if len(set(readings.values())) > 1 and not mark:
            raise Unreadable("can be read with a decimal point or a decimal comma")
        value = readings.get(mark, next(iter(readings.values()))).scaleb(int(exponent[1:] or 0))
        if re.search(r"[-−–]|\(.*\)", sign):
            value = -value
        sign = re.sub(r"[-−–+()]", "", sign).strip()
    if not value.is_finite() or value >= _LARGEST:
        raise Unreadable("is too large")
    if value < 0:
        raise Unreadable("is negative")
    return value, sign


def read_count(cell: Cell, mark: str) -> int:
    value, unit = read_number(cell, mark)
    if value != value.to_integral_value() or unit.lower().rstrip(".") not in ("", "x", "×", "pc", "pcs"):
        raise Unreadable("is not a whole number")
    return int(value)


def _sign_key(sign: str) -> str:
    return unicodedata.normalize("NFKC", sign).upper().strip(". ")


@cache
def _signs() -> dict[str, set[str]]:
    """Each code and sign, with the currencies that are written so, in English or at home."""
    signs: dict[str, set[str]] = defaultdict(set)
    english = Locale("en")
    for code in map(str, english.currencies):
        signs[code].add(code)
    for territory in get_global("territory_currencies"):
        for code in map(str, get_territory_currencies(territory)):
            sign = english.currency_symbols.get(code, code)
            signs[_sign_key(sign)].add(code)
            if "Dollar" in (name := english.currencies.get(code, "")) or "Peso" in name:
                signs["$"].add(code)
    at_home = {"US$": "USD", "C$": "CAD", "¥": "CNY", "KR": "DKK ISK NOK SEK", "ZŁ": "PLN", "KČ": "CZK"}
    at_home |= {"FR": "CHF", "円": "JPY", "元": "CNY", "원": "KRW", "₺": "TRY", "₴": "UAH"}
    for sign, codes in at_home.items():
        signs[sign].update(codes.split())
    return dict(signs)


@lru_cache(maxsize=256)
def currencies_of(sign: str) -> frozenset[str]:
    return frozenset(_signs().get(_sign_key(sign), ()))


def currency_among(signs: list[str], usual: str) -> str:
    """The currency that all of a record's codes and signs allow. With none, the workspace's."""
    if not signs:
        return usual
    allowed = frozenset.intersection(*map(currencies_of, signs))
    if usual in allowed:
        return usual
    if len(allowed) == 1:
        return next(iter(allowed))
    named = " and ".join(map(quoted, dict.fromkeys(signs)))
    raise Unreadable(
        f"{named} stands for several currencies. Add a Currency column"
        if allowed
        else f"{named} are different currencies"
    )
