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


class Formats:
    def __init__(self, locale: str, time_zone: str) -> None:
        self.locale, self.zone = _locale(locale), ZoneInfo(time_zone)

    def money(self, minor: int, currency: str) -> str:
        return numbers.format_currency(to_major(minor, currency), currency, locale=self.locale)

    def number(self, value: int | Decimal) -> str:
        return numbers.format_decimal(value, locale=self.locale, decimal_quantization=False)

    def typed(self, amount: Decimal) -> str:
        """An amount as it stands in a form field, with its trailing zeros."""
        return f"{amount:f}".replace(".", numbers.get_decimal_symbol(self.locale))

    def parse(self, text: str) -> Decimal:
        """Raises ValueError rather than guess: in German, 10.5 is neither 10,5 nor 105."""
        return numbers.parse_decimal(text.strip(), locale=self.locale, strict=True)

    def date(self, day: date) -> str:
        return dates.format_date(
            day.astimezone(self.zone) if isinstance(day, datetime) else day, locale=self.locale
        )

    def moment(self, moment: datetime) -> str:
        return f"{self.date(moment)}, {dates.format_time(moment, 'short', self.zone, self.locale)}"

    def ago(self, moment: datetime) -> str:
        return dates.format_timedelta(moment - datetime.now(UTC), add_direction=True, locale=self.locale)
