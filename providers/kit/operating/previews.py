"""A change in the words that the person reads before saving."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from providers.kit.declaring.changes import BOOKKEEPING, Change, Effect
from providers.kit.declaring.context import Context
from providers.kit.declaring.rows import Row, is_money, title_of
from shared_domain.contracts import own_digest


@dataclass(frozen=True)
class Line:
    label: str
    before: str | None
    after: str


@dataclass(frozen=True)
class Section:
    action: str
    label: str
    lines: list[Line]

    @property
    def verb(self) -> str:
        return {"create": "Add", "update": "Change"}.get(self.action, self.action.capitalize())


@dataclass(frozen=True)
class Preview:
    sections: list[Section]
    consequences: list[str]
    warnings: list[str]
    refused: list[tuple[str, str]]
    total: str
    # Covers these words and the version of every row that the change touches.
    digest: str

    def lines(self) -> list[tuple[str, str]]:
        """The same as plain pairs, for Root's approval dialog."""
        pairs = [("Total", self.total)] if self.total else []
        pairs += [("Also", text) for text in (*self.warnings, *self.consequences)]
        pairs += [(f"Left out: {label}", reason) for label, reason in self.refused]
        for section in self.sections:
            parts = [
                f"{line.label}: {line.after if line.before is None else f'{line.before} → {line.after}'}"
                for line in section.lines
            ]
            pairs.append((f"{section.verb} {section.label}", "\n".join(parts)))
        return pairs


def shown(context: Context, value: Any) -> str:
    if value is None or value == "":
        return "none"
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, date):
        return context.formats.moment(value) if isinstance(value, datetime) else context.formats.date(value)
    return str(getattr(value, "label", value))


def _text(context: Context, row: Row, name: str, value: Any, currency: str | None) -> str:
    if currency and value is not None and is_money(row, name):
        return context.formats.money(value, currency)
    return shown(context, value)


def _section(context: Context, effect: Effect, on_form: Collection[str]) -> Section:
    row, lines = effect.row, []
    fields, is_new = type(row).model_fields, effect.action == "create"
    currency = getattr(row, "currency", None)
    values = {name: getattr(row, name) for name in fields if name not in on_form} if is_new else effect.values
    for name, value in values.items():
        hidden = name in BOOKKEEPING or name.endswith("_id") or not fields[name].repr
        if hidden or (is_new and (name == "currency" or value is False or value in (None, ""))):
            continue
        before = None if is_new else _text(context, row, name, getattr(row, name), currency)
        after = _text(context, row, name, value, values.get("currency", currency))
        lines.append(Line(title_of(type(row), name), before, after))
    return Section("restore" if is_new and row.id else effect.action, row.label, lines)


def preview_of(context: Context, change: Change, on_form: Collection[str] = ()) -> Preview:
    """A new row's values that stand on the form itself are not repeated."""
    sections = [_section(context, effect, on_form) for effect in change.effects if not effect.quiet]
    sections = [section for section in sections if section.lines or section.action != "update"]
    touched = [
        [type(each.row).__name__, each.row.id, each.row.version]
        for each in change.effects
        if not each.lasting
    ]
    basis = own_digest([sections, change.consequences, change.refused, change.total, touched])
    return Preview(sections, change.consequences, change.warnings, change.refused, change.total, basis)
