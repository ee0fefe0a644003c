"""Turns the rows about one record into a draft, or says what is wrong with each."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC
from functools import cached_property
from typing import Any

from pydantic import ValidationError

from providers.kit.declaring.context import Context
from providers.kit.transfer.amounts import currencies_of, currency_among, read_count, read_number
from providers.kit.transfer.cells import Cell, Unreadable, quoted, read_text, text_of, word
from providers.kit.transfer.dates import read_moment
from providers.kit.transfer.headers import sign_in
from providers.kit.transfer.sheets import Cells, Column, Draft, Sheet, Values
from providers.kit.transfer.state import State
from shared_domain.codes import Refused
from shared_domain.money import to_minor

# Stands among a row's cells if the row is wider than the header.
OVERFLOW = "+"


class Problems(Exception):
    def __init__(self, by_line: dict[int, str]) -> None:
        self.by_line = by_line


@dataclass
class Reader:
    sheet: Sheet
    state: State
    context: Context

    @cached_property
    def _titled_signs(self) -> dict[str, str]:
        return {name: sign_in(self.state.titles[at]) for name, at in self.state.mapping.items()}

    @cached_property
    def _required(self) -> list[Column]:
        # Only a new record needs its link, so that is for the verdict to say.
        link = self.sheet.link and self.sheet.link.column
        return [column for column in self.sheet.columns if column.required and column.name != link]

    def _value(self, column: Column, cell: Cell, signs: list[str]) -> Any:
        kind, formats, mark = column.kind, self.context.formats, self.state.mark.answer
        if kind in ("text", "count"):
            try:
                return column.adapter.validate_python(
                    read_text(cell) if kind == "text" else read_count(cell, mark)
                )
            except ValidationError as error:
                reason = error.errors()[0]["msg"].removeprefix("Value error, ").rpartition("address: ")[2]
                raise Unreadable(f"cannot be used. {reason.removesuffix('.')}") from None
        if kind == "choice":
            if word(cell) not in column.meanings:
                known = {value: name for name, value in reversed(list(column.choices.items()))}
                raise Unreadable(f"is none of {', '.join(sorted(known.values()))}")
            return column.meanings[word(cell)]
        if kind in ("date", "moment"):
            moment = read_moment(cell, self.state.order.answer, formats.zone, formats.locale)
            return moment.date() if kind == "date" else moment.astimezone(UTC)
        amount, sign = read_number(cell, mark) if kind == "amount" else (None, text_of(cell))
        if sign and not currencies_of(sign):
            raise Unreadable("is not a number" if kind == "amount" else "is not a code such as USD")
        signs += filter(None, (sign, self._titled_signs.get(column.name)))
        return amount

    def _row(self, cells: Cells, signs: list[str], faults: list[str]) -> tuple[Values, Values]:
        """What a row says of the record, and of one part."""
        if OVERFLOW in cells:
            faults.append("This row has more cells than the header. Put quotes around text with a separator")
            return {}, {}
        values: Values = {}
        part: Values = {}
        for name, cell in cells.items():
            column = self.sheet.named[name]
            try:
                (part if column.part else values)[name] = self._value(column, cell, signs)
            except Unreadable as reason:
                faults.append(f"{column.title} {quoted(cell)} {reason}")
        return values, part

    def _complete(self, values: Values, given: set[str], of_part: bool, faults: list[str]) -> None:
        for column in self._required:
            if column.part == of_part and column.name not in given:
                if column.default is None or column.name in self.state.mapping:
                    faults.append(f"{column.title} is missing")
                values[column.name] = column.default

    def _in_minor_units(self, values: Values, currency: str, faults: list[str]) -> None:
        for name, value in values.items():
            if (column := self.sheet.named[name]).kind == "amount" and value is not None:
                try:
                    values[name] = to_minor(value, currency)
                except Refused:
                    faults.append(f"{column.title} {value:f} has more decimal places than {currency} has")

    def draft(self, rows: Sequence[tuple[int, Cells]]) -> Draft:
        """What concerns the whole record may stand on any of its rows, or the same on all."""
        first = rows[0][0]
        faults: dict[int, list[str]] = {line: [] for line, _ in rows}
        values: Values = {}
        parts: dict[int, Values] = {}
        signs: list[str] = []
        for line, cells in rows:
            said, part = self._row(cells, signs, faults[line])
            for name, value in said.items():
                if values.setdefault(name, value) != value and name != self.sheet.key:
                    title, noun = self.sheet.named[name].title, self.sheet.entity.name
                    faults[line].append(
                        f"{title} {quoted(cells[name])} differs from an earlier row of this {noun}"
                    )
            if part:
                self._complete(parts.setdefault(line, part), set(cells), True, faults[line])
        self._complete(values, {name for _, cells in rows for name in cells}, False, faults[first])
        try:
            currency = currency_among(signs, self.context.person.currency)
            for line, each in ((first, values), *parts.items()):
                self._in_minor_units(each, currency, faults[line])
            if not any(faults.values()):
                return self.sheet.build(values | {"currency": currency}, list(parts.values()), self.context)
        except (Unreadable, Refused) as reason:
            faults[first].append(str(reason).removesuffix("."))
        raise Problems({line: f"{'. '.join(each)}." for line, each in faults.items() if each})
