"""Decides what becomes of each row that has a given key.

new        a record to add                     part       another row of a record
same       already stored                      differs    stored with other values
duplicate  repeats an earlier row              shared     has an earlier row's key, and other values
problem    cannot be read                      unmatched  names a record that its owner lacks
skipped    holds no record
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from providers.kit.declaring.rows import is_money
from providers.kit.operating.previews import shown
from providers.kit.transfer.cells import in_a_sentence, quoted, text_of
from providers.kit.transfer.reading import Problems, Reader
from providers.kit.transfer.sheets import Cells, Draft, Values
from shared_domain.hosting.search import fold
from shared_domain.schemas import Json

Rows = Sequence[tuple[int, Cells]]

# What people read for the verdicts that come with a note.
RESULTS = {
    "problem": "Problem",
    "unmatched": "Not matched",
    "shared": "Conflict",
    "duplicate": "Duplicate",
    "differs": "Differs",
    "skipped": "Skipped",
    "new": "Note",
}


@dataclass(frozen=True)
class Verdict:
    name: str
    note: str = ""
    draft: Json | None = None


def link_value(cells: Cells, column: str) -> str:
    return text_of(cells.get(column, "")).lower()[:300]


def _changes(reader: Reader, draft: Draft, record: Any) -> Values:
    """Text that only an import's tidying would change counts as the same."""
    held = {name: getattr(record, name) for name in draft.values if name != reader.sheet.key}
    return {
        name: draft.values[name]
        for name, value in held.items()
        if (text_of(value) if isinstance(value, str) else value) != draft.values[name]
    }


def _title(reader: Reader, name: str) -> str:
    column = reader.sheet.named.get(name)
    return column.title if column else name.replace("_", " ").capitalize()


def _stored(reader: Reader, draft: Draft, stored: Sequence[Any]) -> Verdict:
    changes = [_changes(reader, draft, record) for record in stored]
    if not all(changes):
        return Verdict("same")
    if len(stored) > 1:
        what = f"{reader.sheet.entity.plural} have this {in_a_sentence(_title(reader, reader.sheet.key))}"
        return Verdict("problem", f"Several {what}, and this row is like none of them.")
    record, context = stored[0], reader.context

    def worded(name: str, value: Any, currency: str) -> str:
        return context.formats.money(value, currency) if is_money(record, name) else shown(context, value)

    was = getattr(record, "currency", "")
    lines = (
        f"{_title(reader, name)} is {worded(name, getattr(record, name), was)} here and "
        f"{worded(name, value, changes[0].get('currency', was))} in the file."
        for name, value in changes[0].items()
    )
    change = {"id": record.id, "version": record.version, "values": changes[0]}
    return Verdict("differs", f"{record.label}: {' '.join(lines)}", change)


def _new(reader: Reader, draft: Draft, rows: Rows, found: Mapping[str, int], name: str = "new") -> Verdict:
    staged = {"values": draft.defaults | draft.values, "parts": list(draft.parts)}
    key, cell = reader.sheet.key, rows[0][1][reader.sheet.key]
    # Stored under another spelling, it would not be found when the file comes again.
    if draft.values[key] != reader.sheet.key_of(cell):
        return Verdict(
            "problem", f"Write {_title(reader, key)} {quoted(cell)} as {quoted(draft.values[key])}."
        )
    if link := reader.sheet.link:
        value = next(filter(None, (link_value(cells, link.column) for _, cells in rows)), "")
        if not value:
            return Verdict("problem", f"{_title(reader, link.column)} is missing.")
        if (count := found.get(value, 0)) != 1:
            some = f"more than one {link.noun}" if count else f"no {link.noun}"
            return Verdict("unmatched", f"{link.owner} has {some} with the {link.field} {quoted(value)}.")
        staged["link"] = value
    return Verdict(name, draft.note, staged)


def _unlike(draft: Draft, earlier: Draft) -> list[str]:
    def loose(value: Any) -> Any:
        return fold(value).split() if isinstance(value, str) else value

    return [name for name, value in draft.values.items() if loose(value) != loose(earlier.values.get(name))]


def _one_row_each(
    reader: Reader, rows: Rows, stored: Sequence[Any], found: Mapping[str, int]
) -> dict[int, Verdict]:
    verdicts: dict[int, Verdict] = {}
    kept: dict[int, Draft] = {}
    for row in rows:
        line = row[0]
        try:
            draft = reader.draft([row])
        except Problems as problems:
            verdicts[line] = Verdict("problem", problems.by_line[line])
            continue
        if twin := next((at for at, earlier in kept.items() if not _unlike(draft, earlier)), None):
            verdicts[line] = Verdict("duplicate", f"Repeats row {twin:,}.")
            continue
        verdict = _stored(reader, draft, stored) if stored else _new(reader, draft, [row], found)
        if verdict.name == "problem":
            verdicts[line] = verdict
            continue
        if kept and not (verdict.name == "same" and len(stored) > 1):
            at, earlier = next(iter(kept.items()))
            key, unlike = (
                in_a_sentence(_title(reader, each)) for each in (reader.sheet.key, _unlike(draft, earlier)[0])
            )
            name = "shared" if reader.sheet.shared_keys and verdict.name == "new" else "problem"
            verdict = Verdict(name, f"Has the {key} of row {at:,}, but another {unlike}.", verdict.draft)
        verdicts[line], kept[line] = verdict, draft
    return verdicts


def _period(rows: Rows) -> int:
    """After how many rows the same record begins again, as when two exports overlap."""
    cells = [each for _, each in rows]
    sizes = (size for size in range(1, len(cells)) if not len(cells) % size)
    return next((size for size in sizes if cells[size:] == cells[:-size]), len(cells))


def _rows_together(
    reader: Reader, rows: Rows, stored: Sequence[Any], found: Mapping[str, int]
) -> dict[int, Verdict]:
    size, first = _period(rows), rows[0][0]
    verdicts = {line: Verdict("part") for line, _ in rows}
    try:
        if size == 1 and any(below == above + 1 for (above, _), (below, _) in pairwise(rows)):
            text = f"Is the same as row {first:,}. Delete it, or make the two into one row."
            raise Problems({rows[1][0]: text})
        draft = reader.draft(rows[:size])
    except Problems as problems:
        return verdicts | {line: Verdict("problem", text) for line, text in problems.by_line.items()}
    verdicts |= {line: Verdict("duplicate", f"Repeats row {first:,}.") for line, _ in rows[size::size]}
    return verdicts | {first: _stored(reader, draft, stored) if stored else _new(reader, draft, rows, found)}


def judge(reader: Reader, rows: Rows, stored: Sequence[Any], found: Mapping[str, int]) -> dict[int, Verdict]:
    """`stored` are the records with that key, and `found` counts each link value's matches."""
    return (_rows_together if reader.sheet.parts else _one_row_each)(reader, rows, stored, found)
