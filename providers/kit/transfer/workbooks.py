"""The rows of an xlsx file."""

import re
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time, timedelta
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from providers.kit.transfer import limits
from providers.kit.transfer.cells import Cell
from shared_domain.codes import Code, Refused

# Styles and extensions that openpyxl drops do not matter to a reader of values.
warnings.filterwarnings("ignore", module="openpyxl")

_DAMAGE = (BadZipFile, zlib.error, OSError, EOFError, LookupError, ValueError, TypeError, SyntaxError)
_ROW_END = re.compile(rb"</(?:\w+:)?row>")
_CHUNK = 1 << 20


@contextmanager
def _undamaged() -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, AttributeError, RuntimeError):
        raise Refused("This is not an xlsx workbook, or it is damaged.", Code.INVALID_INPUT) from None


def _count_rows(source: IO[bytes], allowed: int) -> None:
    """Far quicker than parsing, so that a sheet past the limits is refused at once."""
    rows, rest = 0, b""
    while chunk := source.read(_CHUNK):
        *ended, rest = _ROW_END.split(rest + chunk)
        rows += sum(b"</v>" in each or b"</is>" in each for each in ended)
        if rows > allowed:
            raise limits.too_many_rows()
        if len(rest) > limits.MAX_TEXTS or rest.count(b"<c ") > 2**14:
            raise limits.too_long(rows + 1)


def _check(file: IO[bytes], spare_rows: int) -> None:
    # zipfile never gives more than the size that an entry states.
    with ZipFile(file) as archive:
        parts = archive.infolist()
        if sum(part.file_size for part in parts) > limits.MAX_UNPACKED:
            raise limits.too_much(f"The workbook unpacks to more than {limits.MAX_UNPACKED // 10**6} MB")
        for part in parts:
            name = part.filename.lower()
            most = limits.MAX_TEXTS if "sharedstrings" in name else limits.MAX_PART
            if re.search(r"worksheets/[^/]+$", name):
                with archive.open(part) as source:
                    _count_rows(source, limits.MAX_ROWS + spare_rows)
            elif part.file_size > most and name.endswith((".xml", ".rels")):
                raise limits.too_much(f"A part of the workbook unpacks to more than {most // 10**6} MB")


def _value(cell: Any) -> Cell:
    value = cell.value
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bool | date | time | timedelta):
        return str(value)
    # A code such as 00412 is often a number whose format supplies the zeros.
    if isinstance(value, int) and (shown := cell.number_format).startswith("00") and not shown.strip("0"):
        return str(value).zfill(len(shown))
    return value  # type: ignore[no-any-return]


class Tab:
    """One sheet, which can be read any number of times."""

    def __init__(self, sheet: Any) -> None:
        self.sheet, self.name = sheet, str(sheet.title)
        # Some programs state a wrong size, and openpyxl would stop there.
        sheet.reset_dimensions()

    def __iter__(self) -> Iterator[list[Cell]]:
        with _undamaged():
            for row in self.sheet.iter_rows():
                yield [_value(cell) for cell in row]


@contextmanager
def tabs_of(file: IO[bytes], spare_rows: int) -> Iterator[list[Tab]]:
    # It takes a fifth of a second to load, which every start of every provider would pay.
    from openpyxl import load_workbook

    with _undamaged():
        _check(file, spare_rows)
        book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
    try:
        yield [Tab(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"]
    finally:
        book.close()
