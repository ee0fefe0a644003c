"""Which row holds the column titles, and which field each title probably means."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from providers.kit.transfer.amounts import currencies_of
from providers.kit.transfer.cells import Cell, text_of, word
from providers.kit.transfer.sheets import Column

HEAD_ROWS = 50

# A row's number and cells.
Line = tuple[int, list[Cell]]

_UNIT = re.compile(r"\s*[(\[（]([^()\[\]]*)[)\]）]$|[\s_]+([A-Z]{3}|[$€£¥])$")
_DATA = re.compile(r"@.*\.|^[\W\d]*\d[\W\d]*$")
_word = lru_cache(maxsize=2048)(word)


@dataclass(frozen=True)
class Header:
    # 0 where the file has none.
    line: int
    titles: list[str]
    # How many of the titles name a field, and how many cells of the first rows lie under a title.
    known: int
    fit: int


def sign_in(title: str) -> str:
    """The currency that a title such as "Price (EUR)" names."""
    unit = (found[1] or found[2] or "") if (found := _UNIT.search(title)) else ""
    return next((each for each in unit.split()[-1:] if currencies_of(each)), "")


def suggest(titles: Sequence[str], columns: Sequence[Column]) -> dict[str, int]:
    """Each field's column. Exact titles go before those with a currency, and then earlier aliases."""
    exact = [_word(title) for title in titles]
    bare = [_word(_UNIT.sub("", title) if sign_in(title) else title) for title in titles]
    offers = []
    for column in columns:
        for rank, alias in enumerate((column.title, *column.aliases)):
            title, beside = alias if isinstance(alias, tuple) else (alias, alias)
            for loose, words in enumerate((exact, bare)):
                if _word(title) in words and _word(beside) in words:
                    offers.append((loose, rank, column.name, words.index(_word(title))))
    mapping: dict[str, int] = {}
    for *_, name, index in sorted(offers):
        if name not in mapping and index not in mapping.values():
            mapping[name] = index
    return mapping


def _width(cells: Sequence[Cell]) -> int:
    return len(cells) - cells.count("")


def find_header(head: Sequence[Line], columns: Sequence[Column]) -> Header | None:
    """The row that names the most fields, or else the first that is about as wide as the table."""
    if not head:
        return None
    widest = max(_width(cells) for _, cells in head)
    rows = [(line, [text_of(each)[:100] for each in cells]) for line, cells in head]
    known = [len(suggest(titles, columns)) if 2 * _width(titles) > widest else 0 for _, titles in rows]
    wide = next(index for index, (_, titles) in enumerate(rows) if 2 * _width(titles) > widest)
    at = known.index(max(known)) if any(known) else wide
    # One familiar word far down is somebody's data, and the rows above it must not be dropped.
    if known[at] == 1 and at > wide + 1:
        at = wide
    line, titles = rows[at]
    fit = sum(len(titles) - 1 for _, cells in head[at:] if len(cells) <= len(titles) and len(cells) > 1)
    if known[at] < 2 and any(_DATA.search(title) for title in titles):
        return Header(0, [""] * max(len(cells) for _, cells in head), 0, fit)
    return Header(line, titles, known[at], fit)
