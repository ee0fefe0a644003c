"""What a write proposes. A provider describes a change; only the kit carries it out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from types import SimpleNamespace
from typing import Any, Literal

from pydantic_core import to_jsonable_python
from sqlalchemy import insert

from providers.kit.context import Context
from providers.kit.rows import Row
from shared_domain.schemas import Json

BOOKKEEPING = frozenset({"id", "workspace", "version", "created_at", "search_text"})


@dataclass(frozen=True)
class Effect:
    action: Literal["create", "update", "delete"]
    row: Row
    values: dict[str, Any] = field(default_factory=dict)
    # Left out of the preview: a timeline entry, say, or what a consequence already tells.
    quiet: bool = False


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
    return Effect(effect.action, effect.row, effect.values, quiet=True)


class Change:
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
    ) -> None:
        """`summary` goes on the receipt. `refused` is each left-out row's label and the reason.

        `place` is the page to show after saving, if not that of the record.
        """
        self.place = place
        self.effects, self.summary, self.total, self.approval = effects, summary, total, approval
        self.consequences, self.warnings, self.refused = list(consequences), list(warnings), list(refused)


def _derive(context: Context, model: type[Row], row: Any) -> None:
    """Fill in the columns that follow from the others."""
    for name in context.app.snapshot_columns(model):
        snapshot = getattr(row, name)
        setattr(row, f"{name}_id", snapshot and snapshot.id)
    if entity := context.app.entities_by_model.get(model):
        row.search_text = entity.text_of(row)


def _values(row: Row, names: Iterable[str]) -> Json:
    return {name: to_jsonable_python(getattr(row, name)) for name in names if name != "search_text"}


def apply(context: Context, change: Change) -> list[Json]:
    """Carry out a change in the open transaction, and say what each row held before and after."""
    session, done = context.session, []
    raised: set[int] = set()
    for effect in change.effects:
        row, model = effect.row, type(effect.row)
        names = effect.values if effect.action == "update" else model.model_fields
        before = None if effect.action == "create" else _values(row, names)
        if effect.action == "create":
            row.workspace = context.person.workspace
            session.add(row)
        elif row.workspace != context.person.workspace:
            raise PermissionError("A change may touch only rows of its own workspace.")
        elif id(row) not in raised:
            row.version += 1
        raised.add(id(row))
        if effect.action == "delete":
            session.delete(row)
        else:
            for name, value in effect.values.items():
                setattr(row, name, value.id if isinstance(value, Row) else value)
            _derive(context, model, row)
        session.flush()
        after = None if effect.action == "delete" else _values(row, names)
        done.append({"table": model.__tablename__, "id": row.id, "before": before, "after": after})
    return done


def insert_many(context: Context, model: type[Row], rows: Iterable[Json], batch: int = 2000) -> None:
    """Load rows in bounded memory, with no preview: for sample data, and behind a page's own Save."""
    fields = model.model_fields.items()
    defaults = {
        name: each.get_default(call_default_factory=True) for name, each in fields if not each.is_required()
    }
    defaults |= {"workspace": context.person.workspace, "created_at": context.now}
    del defaults["id"]
    source = iter(rows)
    while chunk := [SimpleNamespace(**defaults | values) for values in islice(source, batch)]:
        for row in chunk:
            _derive(context, model, row)
        context.session.connection().execute(insert(model), [vars(row) for row in chunk])
