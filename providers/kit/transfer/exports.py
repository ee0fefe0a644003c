"""CSV that a spreadsheet opens as it is meant, and that imports back unchanged."""

import csv
import io
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import Any

from babel.numbers import get_decimal_symbol
from sqlmodel import col

from providers.kit.declaring.context import Context
from providers.kit.transfer import jobs
from providers.kit.transfer.cells import guarded
from providers.kit.transfer.jobs import BATCH
from providers.kit.transfer.sheets import Column, Sheet, Values
from providers.kit.transfer.tables import ImportRow
from providers.kit.transfer.verdicts import RESULTS
from shared_domain.hosting.formats import Formats
from shared_domain.money import to_major


def _has_decimal_comma(formats: Formats) -> bool:
    return get_decimal_symbol(formats.locale) == ","


def written(rows: Iterable[Iterable[object]], formats: Formats) -> bytes:
    """Where the comma is the decimal mark, spreadsheets expect semicolons between cells."""
    text = io.StringIO()
    csv.writer(text, delimiter=";" if _has_decimal_comma(formats) else ",", quoting=csv.QUOTE_ALL).writerows(
        rows
    )
    return text.getvalue().encode()


def opening(titles: Iterable[str], formats: Formats) -> bytes:
    """Excel reads UTF-8 only after a byte-order mark."""
    return "\ufeff".encode() + written([titles], formats)


def _cell(column: Column, values: Values, formats: Formats, mark: str) -> str:
    value = values.get(column.name)
    if value is None:
        return ""
    if column.kind == "amount":
        return f"{to_major(value, values['currency']):f}".replace(".", mark)
    if column.kind == "moment":
        return f"{value.astimezone(formats.zone):%Y-%m-%d %H:%M:%S %z}"
    if column.kind == "choice":
        return next(name for name, meaning in column.choices.items() if meaning == value)
    return guarded(value) if column.kind == "text" else str(value)


def _parts(context: Context, sheet: Sheet, records: list[Any]) -> dict[int, list[Any]]:
    parts = defaultdict(list)
    if sheet.parts:
        model, column = sheet.parts
        theirs = context.query(model, getattr(model, column).in_([record.id for record in records]))
        for part in sorted(context.session.exec(theirs), key=lambda part: part.id):
            parts[getattr(part, column)].append(part)
    return parts


def export(sheet: Sheet, contexts: Callable[[], AbstractContextManager[Context]]) -> Iterator[bytes]:
    """Oldest first. No connection is held between batches, however slowly they are fetched."""
    model, columns = sheet.entity.model, [column for column in sheet.columns if not column.extra]
    with contexts() as context:
        formats = context.formats
    yield opening([column.title for column in columns], formats)
    mark = "," if _has_decimal_comma(formats) else "."
    after: list[Any] = []
    while True:
        with contexts() as context:
            records = list(context.session.exec(context.query(model, *after).order_by(model.id).limit(BATCH)))
            parts = _parts(context, sheet, records)
        if not records:
            return
        rows = (values for record in records for values in sheet.rows(record, parts[record.id]))
        yield written(
            ([_cell(column, values, formats, mark) for column in columns] for values in rows), formats
        )
        after = [col(model.id) > records[-1].id]


def notes(key: str, contexts: Callable[[], AbstractContextManager[Context]]) -> Iterator[bytes]:
    """Every row of an import that needs a word, where the preview lists only the first."""
    line = 0
    while True:
        with contexts() as context:
            if not (job := jobs.find(context, key)):
                return
            job.state.line = line
            rows = job.next_rows([ImportRow.verdict, ImportRow.note], ImportRow.note != "")
        if not line:
            yield opening(["Row", "Result", "Note"], context.formats)
        yield written(((row.line, RESULTS[row.verdict], guarded(row.note)) for row in rows), context.formats)
        if len(rows) < BATCH:
            return
        line = rows[-1].line
