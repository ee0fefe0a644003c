"""How a provider declares the rows and columns in which an entity is imported and exported."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from pydantic import TypeAdapter
from sqlalchemy import bindparam
from sqlmodel import select

from providers.kit.declaring.context import Context
from providers.kit.declaring.entities import Entity
from providers.kit.declaring.inputs import OptionalText
from providers.kit.declaring.rows import Row
from providers.kit.transfer.cells import Cell, text_of, word
from providers.kit.transfer.tables import ImportJob
from shared_domain.snapshots import Card

# The cells of one row by column name, without the empty ones.
Cells = dict[str, Cell]
# The same once read. Amounts are in minor units, and `currency` is then always there.
Values = dict[str, Any]

# Built once, since every list that is drawn asks.
_UNFINISHED = (
    select(ImportJob)
    .where(ImportJob.phase != "clearing")
    .filter_by(**{name: bindparam(name) for name in ("workspace", "operator", "sheet")})
)


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    title: str
    kind: Literal["text", "choice", "count", "amount", "currency", "date", "moment"] = "text"
    # Other titles for it, the likeliest first. A pair is a title that counts only beside the second.
    aliases: Sequence[str | tuple[str, str]] = ()
    required: bool = False
    # A file needs no such column if it has one of these, or if there is a `default`.
    instead: Sequence[str] = ()
    default: Any = None
    # Given on each of a record's rows, like an order's items, rather than once for the record.
    part: bool = False
    # Found only in other programs' files, so not exported.
    extra: bool = False
    # What a text or a count must be.
    type: Any = None
    choices: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.type or (int if self.kind == "count" else OptionalText))

    @cached_property
    def meanings(self) -> dict[str, Any]:
        return {word(name): value for name, value in self.choices.items()}


@dataclass(frozen=True)
class Link:
    """Fills the snapshot column `into` with the record of another app whose `field` is in `column`."""

    column: str
    card: type[Card]
    field: str
    into: str

    @property
    def noun(self) -> str:
        return self.card.entity.partition(".")[2]

    @property
    def owner(self) -> str:
        return self.card.entity.partition(".")[0].capitalize()


@dataclass(frozen=True)
class Draft:
    """A record as a file has it."""

    # What the file states. An existing record is compared with these.
    values: Values
    # What only a new record gets.
    defaults: Values = field(default_factory=dict)
    parts: Sequence[Values] = ()
    # Shown in the preview, where the record is not quite what the file says.
    note: str = ""


@dataclass(frozen=True, eq=False)
class Sheet:
    entity: Entity[Any]
    columns: Sequence[Column]
    # The column that tells records apart. The model has one of that name, indexed with `workspace`.
    key: str
    # From a record's values and those of each part. It may raise `Refused`.
    build: Callable[[Values, list[Values], Context], Draft]
    # The rows to export for a record and its parts.
    rows: Callable[[Any, list[Any]], Iterable[Values]]
    # A line about a new record and its parts, for the preview.
    describe: Callable[[Any, list[Any], Context], str]
    # A key as the model stores it.
    normal: Callable[[str], str] = str
    # Rewrites a row before it is read, given the row above as it was rewritten. None drops the row.
    # A cell under a name that no column has is only for the next row to see.
    tidy: Callable[[Cells, Cells], Cells | None] = lambda cells, _above: cells
    # The table of a record's parts, and its column for the record's id. Such records are never overwritten.
    parts: tuple[type[Row], str] | None = None
    link: Link | None = None
    # Two records may have the same key. Otherwise the model must hold it unique in a workspace.
    shared_keys: bool = False
    # Other apps may look records up by the key, which the entity's card must then hold.
    matchable: bool = False
    # Shown with the list of columns, before a file is chosen.
    hint: str = ""

    @cached_property
    def named(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @property
    def stored_key(self) -> Any:
        return getattr(self.entity.model, self.key)

    def unfinished(self, context: Context) -> ImportJob | None:
        """A person has one unfinished import of each kind."""
        person = context.person
        given = {"workspace": person.workspace, "operator": person.operator, "sheet": self.entity.plural}
        return context.session.exec(_UNFINISHED, params=given).first()

    def key_of(self, cell: Cell) -> str:
        # A longer one is refused anyway, and would not fit in an index.
        return self.normal(text_of(cell))[:300]

    def lacking(self, mapped: Iterable[str]) -> list[Column]:
        """The columns without which no row could be read."""
        have = set(mapped)
        needed = (column for column in self.columns if column.required and column.default is None)
        return [column for column in needed if have.isdisjoint({column.name, *column.instead})]
