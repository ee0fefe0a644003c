from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from babel import Locale
from babel.dates import format_date
from babel.numbers import format_currency
from hypothesis import given, settings
from hypothesis import strategies as st

from providers.kit.transfer.amounts import currency_among, marks_of, read_count, read_number
from providers.kit.transfer.cells import Unreadable, guarded, read_text, unguarded
from providers.kit.transfer.dates import days_of, read_moment

seeded = settings(derandomize=True, database=None, deadline=None)
days = st.dates(date(1970, 1, 1), date(2060, 1, 1))
scraps = st.text("0123456789 .,:/-+eE'=@\"$€()tTzZamp٣²", max_size=24) | st.text(max_size=8)


@pytest.mark.parametrize(
    ("cell", "value", "sign"),
    [
        ("1,299.00", "1299", ""),
        ("1.299,5", "1299.5", ""),
        ("1\u202f299,00 €", "1299", "€"),
        ("CHF 1’299.05", "1299.05", "CHF"),
        ("₹12,34,567.80", "1234567.8", "₹"),
        ("1,234,567", "1234567", ""),
        ("0,125", "0.125", ""),
        ("$.50", "0.5", "$"),
        ("１２．５", "12.5", ""),
        ("1.2405E+03", "1240.5", ""),
        ("12 EUR", "12", "EUR"),
        (0.1 + 0.2, "0.3", ""),
        (1.234, "1.234", ""),
    ],
)
def test_amounts(cell, value, sign):
    assert read_number(cell, "") == (Decimal(value), sign)


@pytest.mark.parametrize(
    ("cell", "reason"),
    [
        ("1,234", "decimal point or a decimal comma"),
        ("1.234", "decimal point or a decimal comma"),
        ("1,23,4", "not a number"),
        ("12 34", "not a number"),
        ("NaN", "not a number"),
        ("-5", "negative"),
        ("−5", "negative"),
        ("(5.00)", "negative"),
        ("5.00-", "negative"),
        ("1e15", "too large"),
        (float("inf"), "too large"),
    ],
)
def test_what_is_not_an_amount(cell, reason):
    with pytest.raises(Unreadable, match=reason):
        read_number(cell, "")


@seeded
@given(
    st.integers(0, 10**10), st.sampled_from(["en_US", "de_DE", "fr_FR", "de_CH", "en_IN", "pt_BR", "sv_SE"])
)
def test_an_amount_reads_back_from_any_locale(minor, locale):
    value, sign = read_number(format_currency(Decimal(minor) / 100, "EUR", locale=locale), "")
    assert (value * 100, currency_among([sign], "USD")) == (minor, "EUR")


@pytest.mark.parametrize(("cell", "currency"), [("15000원", "KRW"), ("₩15000", "KRW"), ("15000円", "JPY")])
def test_a_currency_as_it_is_written_at_home(cell, currency):
    value, sign = read_number(cell, "")
    assert (value, currency_among([sign], "USD")) == (15000, currency)


def test_a_decimal_mark_is_proven_only_by_a_cell_that_has_one_reading():
    assert [marks_of(each) for each in ("12", "1 234", "2.50", "2,50", "1,234", 1.234)] == [
        [], [], ["."], [","], [".", ","], []
    ]  # fmt: skip
    assert (read_count("1,000", "."), read_count("1,000", ","), read_count("12.0", "")) == (1000, 1, 12)
    with pytest.raises(Unreadable, match="whole number"):
        read_count("1.5", "")


def test_currencies():
    assert [currency_among(signs, "CAD") for signs in ([], ["$"], ["€"], ["$", "usd"])] == [
        "CAD",
        "CAD",
        "EUR",
        "USD",
    ]
    with pytest.raises(Unreadable, match="several currencies"):
        currency_among(["$"], "EUR")
    with pytest.raises(Unreadable, match="different currencies"):
        currency_among(["€", "USD"], "USD")


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        ("2026-11-03 14:22:10 -0500", "2026-11-03T19:22:10"),
        ("2026-11-03T14:22:10.250+05:30", "2026-11-03T08:52:10.250"),
        ("2026-11-03T14:22Z", "2026-11-03T14:22"),
        ("2026-07-01", "2026-06-30T22:00"),
        ("20261103", "2026-11-02T23:00"),
        ("2026年11月3日", "2026-11-02T23:00"),
        ("25.11.2026 09:05", "2026-11-25T08:05"),
        ("11/25/2026 12:05 AM", "2026-11-24T23:05"),
        ("04/04/2026", "2026-04-03T22:00"),
        ("Tue, 3 Nov 2026 14:22:10 GMT", "2026-11-03T14:22:10"),
        ("November 3rd, 2026 at 2:22 pm", "2026-11-03T13:22"),
        ("03-Nov-26", "2026-11-02T23:00"),
    ],
)
def test_moments(cell, moment):
    assert read_moment(cell, "", ZoneInfo("Europe/Berlin")) == datetime.fromisoformat(f"{moment}Z")


@pytest.mark.parametrize(
    ("cell", "order", "reason"),
    [
        ("03/04/2026", "", "more than one date"),
        ("25/03/26", "", "more than one date"),
        ("13/04/2026", "mdy", "with the month first"),
        ("2026-02-30", "", "not a date"),
        ("2026-03-04 25:00", "", "time of day"),
        ("2026-03-04 10:00 EST", "", "not a date"),
        (46085, "", "count of days"),
    ],
)
def test_what_is_not_a_moment(cell, order, reason):
    with pytest.raises(Unreadable, match=reason):
        read_moment(cell, order, UTC)


@seeded
@given(days, st.sampled_from("/.-"), st.sampled_from(["dmy", "mdy"]))
def test_day_and_month_are_never_guessed(day, separator, order):
    text = day.strftime(separator.join(f"%{part}" for part in order.replace("y", "Y")))
    assert read_moment(text, order, UTC).date() == days_of(text)[order] == day
    if day.day <= 12 and day.day != day.month:
        with pytest.raises(Unreadable):
            read_moment(text, "", UTC)
    else:
        assert read_moment(text, "", UTC).date() == day


@seeded
@given(
    days, st.sampled_from(["en_US", "en_GB", "de_DE", "fr_FR", "es_ES"]), st.sampled_from(["long", "full"])
)
def test_a_month_may_be_named_in_the_operators_language(day, locale, length):
    assert read_moment(format_date(day, length, locale), "", UTC, Locale.parse(locale)).date() == day


@seeded
@given(days, st.times(), st.integers(-14 * 60, 14 * 60))
def test_iso_moments(day, time, minutes):
    moment = datetime.combine(day, time, timezone(timedelta(minutes=minutes)))
    assert read_moment(moment.isoformat(), "mdy", UTC) == moment


@settings(seeded, max_examples=200)
@given(scraps)
def test_any_cell_is_read_or_refused_with_a_reason(cell):
    for read in (lambda: read_number(cell, "."), lambda: read_moment(cell, "dmy", UTC)):
        try:
            assert read() is not None
        except Unreadable as reason:
            assert str(reason)


@pytest.mark.parametrize(
    "text", ["=1+1", "+49 30", "-2", "@SUM(A1)", "00412", "1E5", "3/4", "MAR-01", "TRUE", "4006381333931"]
)
def test_what_a_spreadsheet_would_change_is_guarded(text):
    assert guarded(text) == f"'{text}"


@pytest.mark.parametrize("text", ["3M Tape", "2001", "'t Hooft", "LAMP-01", "May"])
def test_other_text_is_left_alone(text):
    assert guarded(text) == unguarded(text) == text


@settings(seeded, max_examples=200)
@given(scraps)
def test_guarding_is_undone_exactly(text):
    assert unguarded(guarded(text)) == text
    assert not guarded(text).lstrip().startswith(("=", "+", "-", "@"))


@pytest.mark.parametrize("cell", ["#N/A", "4.00638E+12"])
def test_text_that_a_spreadsheet_has_spoilt_is_refused(cell):
    with pytest.raises(Unreadable, match="spreadsheet"):
        read_text(cell)
