"""One cell's text, on its way in from a spreadsheet or out to one."""

import re
import unicodedata
from decimal import Decimal

from shared_domain.hosting.search import fold

# A number is one that an xlsx file stored as such, so there is no doubt about its decimal mark.
Cell = str | int | float

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# What a spreadsheet would run as a formula, or turn into a number, a date or a truth value.
_CONVERTED = re.compile(
    rf"\s*[=+\-@＝＋－＠].*|true|false|#[a-z/]+[0!?]*|(?=.*\d)(?:[\d\s.,:/%$€£¥()+\-etz]|[ap]m|{_MONTH})+",
    re.IGNORECASE | re.DOTALL,
)
_SURVIVES = re.compile(r"[1-9][0-9]{0,10}")
_AS_FORMULA = re.compile(r'="([^"]*)"')
_SPACES = re.compile(r"\s*[\r\n]\s*|[\u00a0\u202f]")
_ERROR = re.compile(r"#(N/A|NAME\?|(REF|VALUE|NUM|NULL|DIV/0)!)")
_ROUNDED = re.compile(r"\d[.,]\d+E\+[1-9]\d")
_NOT_A_WORD = re.compile(r"[\W_]+")


class Unreadable(ValueError):
    """Why a cell cannot be used, worded to follow its value."""


def guarded(text: str) -> str:
    """With a leading apostrophe wherever a spreadsheet would not leave the text as it is."""
    return f"'{text}" if _CONVERTED.fullmatch(text.lstrip("'")) and not _SURVIVES.fullmatch(text) else text


def unguarded(text: str) -> str:
    if text.startswith("'") and _CONVERTED.fullmatch(text.lstrip("'")):
        return text[1:]
    return found[1] if (found := _AS_FORMULA.fullmatch(text)) else text


def decimal_of(number: int | float) -> Decimal:
    """A spreadsheet keeps 15 digits; any beyond them are binary noise."""
    return Decimal(number if isinstance(number, int) else f"{number:.15g}")


def text_of(cell: Cell) -> str:
    """On one line, and spelled the same way whichever system saved it."""
    if not isinstance(cell, str):
        return f"{decimal_of(cell):f}"
    if cell.isascii() and cell.isprintable():
        return cell
    return _SPACES.sub(" ", unicodedata.normalize("NFC", cell))


def read_text(cell: Cell) -> str:
    text = text_of(cell)
    if _ERROR.fullmatch(text):
        raise Unreadable("is a spreadsheet’s error")
    if _ROUNDED.fullmatch(text):
        raise Unreadable("has lost digits in a spreadsheet. Format that column as text, and fill it in again")
    return text


def word(cell: Cell) -> str:
    """A title or keyword without its case, accents, spaces and punctuation."""
    return _NOT_A_WORD.sub("", fold(text_of(cell)))


def in_a_sentence(title: str) -> str:
    return title if title.isupper() else title.lower()


def quoted(cell: Cell) -> str:
    text = "".join(each if each.isprintable() else "�" for each in text_of(cell)[:41])
    return f"“{text[:40]}{'…' * (len(text) > 40)}”"
