"""Dates as people write them. Whether the day or the month comes first is never guessed."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache

from babel import Locale

from providers.kit.transfer.cells import Cell, Unreadable, text_of, word

ORDERS = ("dmy", "mdy", "ymd")

_TIME = re.compile(
    r"(?:t|,? (?:at )?)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?(?:([ap])\.?m\.?)?"
    r" ?(z|utc|gmt)? ?(?:([+-])(\d\d?):?(\d\d)?)?$"
)
_NUMERIC = re.compile(r"(\d{1,4})[-/.年년 ] ?(\d{1,2})[-/.月월 ] ?(\d{1,4})[.日일]?|(\d{4})(\d\d)(\d\d)")
_FILLER = re.compile(r"(?<=\d)(?:st|nd|rd|th|er)\b|\b(?:of|de)\b")
_ENGLISH = Locale("en")
_NOT_A_DATE = "is not a date. Write it as 2026-03-25 or 2026-03-25 14:30"


@lru_cache(maxsize=32)
def _names(locale: Locale) -> dict[str, int]:
    """Months by their number and weekdays as 0, in English and the operator's language."""
    names = {"sept": 9}
    for kind in ("days", "months"):
        for language in (locale, _ENGLISH):
            for use in getattr(language, kind).values():
                for number, name in (*use["wide"].items(), *use["abbreviated"].items()):
                    names[word(name)] = number if kind == "months" else 0
    return names


def _year(digits: str) -> int:
    if len(digits) == 2:
        return int(digits) + (2000 if int(digits) < 69 else 1900)
    return int(digits) if len(digits) == 4 else 0


def _days(text: str, locale: Locale) -> dict[str, date]:
    """The day under each order of its parts with which the text makes sense."""
    if found := _NUMERIC.fullmatch(text):
        parts, orders = [each for each in found.groups() if each], list(ORDERS)
    else:
        names = _names(locale)
        tokens = re.findall(r"\d{1,8}|[^\W\d]+", _FILLER.sub("", text))
        parts = [each for each in tokens if names.get(word(each)) != 0]
        at = [index for index, each in enumerate(parts) if not each.isdecimal()]
        if len(parts) != 3 or len(at) != 1 or word(parts[at[0]]) not in names:
            return {}
        parts[at[0]] = str(names[word(parts[at[0]])])
        orders = ["mdy"] if at == [0] else [] if at == [2] else ["ymd" if len(parts[0]) == 4 else "dmy"]
    days = {}
    for order in orders:
        named = dict(zip(order, parts, strict=True))
        with suppress(ValueError):
            if len(named["d"]) <= 2 and 1900 <= (year := _year(named["y"])) < 2200:
                days[order] = date(year, int(named["m"]), int(named["d"]))
    return days


def _split(cell: Cell) -> tuple[str, re.Match[str] | None]:
    text = " ".join(unicodedata.normalize("NFKC", text_of(cell)[:80]).lower().replace("−", "-").split())
    clock = _TIME.search(text)
    return text[: clock.start()] if clock else text, clock


def days_of(cell: Cell) -> dict[str, date]:
    """The day under each order that this cell allows; nothing if its spelling settles the order."""
    if text_of(cell)[:4].isdecimal():
        return {}
    text = _split(cell)[0]
    return _days(text, _ENGLISH) if _NUMERIC.fullmatch(text) else {}


def _clock(found: re.Match[str], zone: tzinfo) -> time:
    hour, minute, second, fraction, half, utc, sign, hours, minutes = found.groups()
    if half and not 1 <= int(hour) <= 12:
        raise ValueError
    if sign:
        zone = timezone(int(f"{sign}1") * timedelta(hours=int(hours), minutes=int(minutes or 0)))
    return time(
        int(hour) % 12 + 12 * (half == "p") if half else int(hour),
        int(minute),
        int(second or 0),
        int((fraction or "").ljust(6, "0")[:6]),
        UTC if utc and not sign else zone,
    )


def read_moment(cell: Cell, order: str, zone: tzinfo, locale: Locale = _ENGLISH) -> datetime:
    """A time with no offset is in `zone`, and a day with no time begins there."""
    text, clock = _split(cell)
    days = _days(text, locale)
    if not days and re.fullmatch(r"\d{5}([.,]\d+)?", text):
        raise Unreadable("is a spreadsheet’s count of days. Format that column as dates")
    if not days:
        raise Unreadable(_NOT_A_DATE)
    if len(set(days.values())) > 1 and order not in days:
        raise Unreadable("can be read as more than one date")
    # In a file of month-first dates, 13/04/2026 is a slip rather than a day-first date.
    if order and order not in days and days_of(cell):
        raise Unreadable(
            f"is not a date with the {({'d': 'day', 'm': 'month', 'y': 'year'})[order[0]]} first"
        )
    try:
        at = _clock(clock, zone) if clock else time(tzinfo=zone)
    except ValueError:
        raise Unreadable("has a time of day that does not exist") from None
    return datetime.combine(days.get(order) or next(iter(days.values())), at)
