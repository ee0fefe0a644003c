"""Money and dates as the operator reads and types them."""

from datetime import UTC, date, datetime
from decimal import Decimal
from functools import lru_cache
from zoneinfo import ZoneInfo

from babel import Locale, UnknownLocaleError, dates, numbers

from shared_domain.money import to_major


@lru_cache(maxsize=256)
def _locale(tag: str) -> Locale:
    try:
        return Locale.parse(tag, sep="-")
    except (UnknownLocaleError, ValueError):
        return Locale("en")


# A list repeats the same amounts and days, and Babel takes longer over one than Jinja does over the row.
_money = lru_cache(maxsize=1024)(numbers.format_currency)
_date = lru_cache(maxsize=1024)(dates.format_date)


class Formats:
    def __init__(self, locale: str, time_zone: str) -> None:
        self.locale, self.zone = _locale(locale), ZoneInfo(time_zone)

    def money(self, minor: int, currency: str) -> str:
        return _money(to_major(minor, currency), currency, locale=self.locale)

    def number(self, value: int | Decimal) -> str:
        return numbers.format_decimal(value, locale=self.locale, decimal_quantization=False)

    def typed(self, amount: Decimal) -> str:
        """An amount as it stands in a form field, with its trailing zeros."""
        return f"{amount:f}".replace(".", numbers.get_decimal_symbol(self.locale))

    def parse(self, text: str) -> Decimal:
        """Raises ValueError rather than guess: in German, 10.5 is neither 10,5 nor 105."""
        return numbers.parse_decimal(text.strip(), locale=self.locale, strict=True)

    def date(self, day: date) -> str:
        local = day.astimezone(self.zone).date() if isinstance(day, datetime) else day
        return _date(local, locale=self.locale)

    def moment(self, moment: datetime) -> str:
        return f"{self.date(moment)}, {dates.format_time(moment, 'short', self.zone, self.locale)}"

    def ago(self, moment: datetime) -> str:
        """In English, like the sentence around it."""
        return dates.format_timedelta(moment - datetime.now(UTC), add_direction=True, locale=_locale("en"))
