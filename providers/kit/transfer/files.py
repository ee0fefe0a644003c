"""Finds the table in a CSV or xlsx file, wherever it starts and whatever separates its cells."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import IO

from providers.kit.transfer import limits
from providers.kit.transfer.cells import Cell, unguarded, word
from providers.kit.transfer.headers import HEAD_ROWS, Header, Line, find_header
from providers.kit.transfer.sheets import Column
from providers.kit.transfer.workbooks import Tab, tabs_of
from shared_domain.codes import Code, Refused

_ZIP = b"PK\x03\x04"
_OLD_OR_LOCKED = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Table:
    header: Header
    # The sheet that was read, where the workbook has several.
    tab: str
    rows: Iterator[Line]


@dataclass(frozen=True)
class _Text:
    """A CSV file read with one separator, any number of times."""

    text: IO[str]
    separator: str
    strict: bool = False
    name = ""

    def __iter__(self) -> Iterator[Sequence[Cell]]:
        row = size = 0

        def lines() -> Iterator[str]:
            nonlocal size
            self.text.seek(0)
            while line := self.text.readline(limits.MAX_ROW + 1):
                if (size := size + len(line)) > limits.MAX_ROW:
                    raise limits.too_long(row + 1)
                yield line

        try:
            for cells in csv.reader(
                lines(), delimiter=self.separator, skipinitialspace=True, strict=self.strict
            ):
                row, size = row + 1, 0
                yield cells
        except UnicodeDecodeError:
            raise Refused(
                "This file is not UTF-8 text. Save it as “CSV UTF-8” or xlsx.", Code.INVALID_INPUT
            ) from None
        except csv.Error as error:
            if "field limit" in str(error):
                raise limits.too_long(row + 1) from None
            # Reading on could swallow the rows that follow into one cell.
            message = f"Row {row + 1:,} has a quotation mark that is not closed at the end of its cell."
            raise Refused(message, Code.INVALID_INPUT) from None


def _filled(source: Iterable[Sequence[Cell]]) -> Iterator[tuple[int, Sequence[Cell]]]:
    for line, cells in enumerate(source, 1):
        if line > limits.MAX_LINES:
            raise limits.too_many_rows()
        if cells.count("") < len(cells):
            yield line, cells


def _lines(source: Iterable[Sequence[Cell]]) -> Iterator[Line]:
    """The rows that hold anything, numbered as a spreadsheet shows them."""
    size = 0
    for line, raw in _filled(source):
        cells = [
            each and (unguarded(each.replace("\0", "").strip()) if isinstance(each, str) else each)
            for each in raw
        ]
        while cells and cells[-1] == "":
            cells.pop()
        sizes = [len(each) for each in cells if isinstance(each, str)]
        if max(sizes, default=0) > limits.MAX_CELL or sum(sizes) > limits.MAX_ROW:
            raise limits.too_long(line)
        if len(cells) > limits.MAX_COLUMNS:
            raise limits.too_much(f"Row {line:,} has more than {limits.MAX_COLUMNS} columns")
        # An xlsx file can show one stored text in any number of cells.
        if (size := size + sum(sizes)) > limits.MAX_BYTES:
            raise limits.too_large()
        # A row of bare separators is one cell when it is read with another.
        if len(cells) > 1 or (cells and str(cells[0]).strip(",;|")):
            yield line, cells


def _body(source: Iterable[Sequence[Cell]], header: Header) -> Iterator[Line]:
    # Exports that were pasted together repeat their header.
    rows = (each for each in _lines(source) if each[0] > header.line and each[1] != header.titles)
    for count, row in enumerate(rows):
        if count == limits.MAX_ROWS:
            raise limits.too_many_rows()
        yield row


def _best(sources: Sequence[_Text | Tab], columns: Sequence[Column], name: str) -> tuple[_Text | Tab, Header]:
    found, refusals = [], []
    for source in sources:
        try:
            if header := find_header(list(islice(_lines(source), HEAD_ROWS)), columns):
                found.append((source, header))
        except Refused as refusal:
            refusals.append(refusal)
    # What stops one reading of the file matters only if no other reading finds its columns.
    if refusals and not any(header.known or len(header.titles) > 1 for _, header in found):
        raise refusals[0]
    if not found:
        raise Refused("The file is empty.", Code.INVALID_INPUT)
    return max(found, key=lambda each: (each[1].known, word(each[0].name) == word(name), each[1].fit))


@contextmanager
def table_in(file: IO[bytes], columns: Sequence[Column], name: str = "") -> Iterator[Table]:
    """Reads the sheet that has the most of these columns; on a tie, the one called `name`."""
    if file.seek(0, io.SEEK_END) > limits.MAX_BYTES:
        raise limits.too_large()
    file.seek(0)
    start = file.read(4)
    if start == _OLD_OR_LOCKED:
        raise Refused(
            "This is an xls file, or it has a password. Save it as xlsx or CSV.", Code.INVALID_INPUT
        )
    with ExitStack() as stack:
        sources: Sequence[_Text | Tab]
        if start == _ZIP:
            sources = stack.enter_context(tabs_of(file, HEAD_ROWS))
        else:
            text = io.TextIOWrapper(file, "utf-8-sig", newline="")
            stack.callback(text.detach)
            sources = [_Text(text, separator) for separator in ",;\t|"]
        source, header = _best(sources, columns, name)
        if isinstance(source, _Text):
            source = _Text(source.text, source.separator, strict=True)
            # A quick pass, so that a broken or oversized file is refused before any of it is stored.
            if (
                sum(1 for _ in islice(_filled(source), limits.MAX_ROWS + HEAD_ROWS + 1))
                > limits.MAX_ROWS + HEAD_ROWS
            ):
                raise limits.too_many_rows()
        yield Table(header, source.name if len(sources) > 1 else "", _body(source, header))
