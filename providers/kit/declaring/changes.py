"""What a write proposes. A provider describes a change; only the kit carries it out."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, islice
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Literal

from pydantic_core import to_jsonable_python
from sqlalchemy import insert
from sqlmodel import col

from providers.kit.declaring.context import Context
from providers.kit.declaring.rows import Row, parents_of
from shared_domain.outcomes import Assurance
from shared_domain.schemas import Json
from shared_domain.snapshots import Ref

if TYPE_CHECKING:
    from providers.kit.operating.operations import Operation

BOOKKEEPING = frozenset({"id", "workspace", "version", "created_at", "search_text"})


@dataclass(frozen=True)
class Effect:
    action: Literal["create", "update", "delete"]
    row: Row
    values: dict[str, Any] = field(default_factory=dict)
    # Left out of the preview: a timeline entry, say, or what a consequence already tells.
    quiet: bool = False
    lasting: bool = False


def create(row: Row, /, **links: Row) -> Effect:
    """Add a row. `order_id=order` links it to one that the same change creates before it."""
    return Effect("create", row, links)


def update(row: Row, /, **values: Any) -> Effect:
    """Change a row. With no values it only raises the version, for a change to the row's parts."""
    return Effect(
        "update", row, {name: value for name, value in values.items() if getattr(row, name) != value}
    )


def delete(row: Row) -> Effect:
    return Effect("delete", row)


def quietly(effect: Effect) -> Effect:
    return replace(effect, quiet=True)


def lasting(effect: Effect) -> Effect:
    """Bookkeeping, such as a counter: no preview shows it or goes stale over it, and Undo leaves it."""
    return replace(effect, quiet=True, lasting=True)


class Change:
    # For the kit's own writes: what follows the effects, or what happens in their place.
    then: Callable[["Operation"], None] | None = None
    instead: Callable[["Operation", Assurance], None] | None = None

    def __init__(
        self,
        *effects: Effect,
        summary: str = "",
        consequences: Sequence[str] = (),
        warnings: Sequence[str] = (),
        refused: Sequence[tuple[str, str]] = (),
        total: str = "",
        approval: bool = False,
        place: str = "",
        erases: Sequence[Row | Ref[Any]] = (),
    ) -> None:
        """`summary` goes on the receipt. `refused` is each left-out row's label and the reason.

        `place` is the page to show after saving, if not that of the record. The app's history loses its
        copies of whatever `erases` names, and of the rows that such a change deletes.
        """
        self.place, self.erases = place, erases
        self.effects, self.summary, self.total, self.approval = effects, summary, total, approval
        self.consequences, self.warnings, self.refused = list(consequences), list(warnings), list(refused)


def derive(context: Context, model: type[Row], row: Any) -> None:
    """Fill in the columns that follow from the others."""
    for name in context.app.snapshot_columns(model):
        snapshot = getattr(row, name)
        setattr(row, f"{name}_id", snapshot and snapshot.id)
    if entity := context.app.entities_by_model.get(model):
        row.search_text = entity.text_of(row)


def _values(row: Row, names: Iterable[str]) -> Json:
    return {name: to_jsonable_python(getattr(row, name)) for name in names if name != "search_text"}


def _fill(context: Context, effect: Effect) -> None:
    for name, value in effect.values.items():
        setattr(effect.row, name, value.id if isinstance(value, Row) else value)
    derive(context, type(effect.row), effect.row)


def would_create(context: Context, change: Change) -> list[Json]:
    added = [effect for effect in change.effects if effect.action == "create"]
    for effect in added:
        _fill(context, effect)
    rows = [effect.row for effect in added]
    return [{"table": row.__tablename__, "values": _values(row, type(row).model_fields)} for row in rows]


def _note(done: dict[int, Json], effect: Effect, before: Json | None, after: Json | None) -> None:
    """Keep one entry a row: what it held first, and what it holds last."""
    row = effect.row
    earlier = done.pop(id(row), None) if after is None else done.get(id(row))
    if earlier:
        before = None if earlier["before"] is None else (before or {}) | earlier["before"]
        after = None if after is None else earlier["after"] | after
    done[id(row)] = {
        "table": row.__tablename__,
        "id": row.id,
        "parents": [[parent.__tablename__, getattr(row, name)] for name, parent in parents_of(type(row))],
        "before": before,
        "after": after,
        "quiet": effect.quiet,
    }


def _stage(context: Context, effect: Effect, again: bool) -> None:
    row = effect.row
    if effect.action == "create":
        row.workspace = context.person.workspace
        context.session.add(row)
    elif row.workspace != context.person.workspace:
        raise PermissionError("A change may touch only rows of its own workspace.")
    elif effect.action == "update" and not again:
        row.version += 1
    if effect.action == "delete":
        context.session.delete(row)
    else:
        _fill(context, effect)


def _batch_of(effect: Effect) -> object:
    """Rows reach the database in the order that their keys need, so only like new ones go together."""
    is_plain = effect.action == "create" and not effect.values and not effect.row.id
    return type(effect.row) if is_plain else object()


def _names(effect: Effect) -> Iterable[str]:
    return effect.values if effect.action == "update" else type(effect.row).model_fields


def apply(context: Context, change: Change) -> list[Json]:
    """Carry out a change in the open transaction, and say what each row held before and after."""
    done: dict[int, Json] = {}
    for _, effects in groupby(change.effects, _batch_of):
        batch = [
            (each, None if each.action == "create" else _values(each.row, _names(each))) for each in effects
        ]
        for effect, _before in batch:
            _stage(context, effect, id(effect.row) in done)
        context.session.flush()
        for effect, before in batch:
            if not effect.lasting:
                after = None if effect.action == "delete" else _values(effect.row, _names(effect))
                _note(done, effect, before, after)
    context.announce()
    return list(done.values())


def complete(context: Context, model: type[Row], rows: Iterable[Json]) -> list[Json]:
    """New rows' values, with the defaults and the columns that follow from them."""
    fields = model.model_fields.items()
    defaults = {
        name: each.get_default(call_default_factory=True) for name, each in fields if not each.is_required()
    }
    defaults |= {"workspace": context.person.workspace, "created_at": context.now}
    del defaults["id"]
    filled = [SimpleNamespace(**defaults | values) for values in rows]
    for row in filled:
        derive(context, model, row)
    return [vars(row) for row in filled]


def insert_many(context: Context, model: type[Row], rows: Iterable[Json], batch: int = 2000) -> None:
    """Load rows in bounded memory, with no preview: for sample data, and behind a page's own Save."""
    source = iter(rows)
    while chunk := complete(context, model, islice(source, batch)):
        # RETURNING makes it many rows a statement, and the search index is flushed once a statement.
        context.session.connection().execute(insert(model).returning(col(model.id)), chunk)
    context.announce()
