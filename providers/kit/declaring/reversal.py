"""The change that takes back a saved one, field by field."""

from collections import defaultdict
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from providers.kit.declaring.changes import BOOKKEEPING, Change, Effect, create, delete, update
from providers.kit.declaring.context import Context
from providers.kit.declaring.rows import Row, children_of, model_named, parents_of, revived, title_of
from shared_domain.codes import Code, Refused
from shared_domain.schemas import Json

R = TypeVar("R", bound=Row)


class _Step(NamedTuple):
    model: type[Row]
    id: int
    before: Json | None
    after: Json | None
    quiet: bool


def _conflict(reason: str) -> Refused:
    return Refused(f"This cannot be undone: {reason}.", Code.STALE_PAGE_STATE)


def _step(entry: Json) -> _Step:
    model = model_named(entry["table"])
    if model is None:
        raise _conflict("the app no longer keeps such records")
    before, after = (entry[side] and revived(model, entry[side]) for side in ("before", "after"))
    return _Step(model, entry["id"], before, after, entry["quiet"])


class Done:
    """What a saved write did, as an undo hook is given it."""

    def __init__(self, context: Context, changes: list[Json]) -> None:
        self._context, self._steps = context, [_step(entry) for entry in changes]

    @cached_property
    def _live(self) -> dict[tuple[type[Row], int], Row]:
        ids = defaultdict(list)
        for step in self._steps:
            ids[step.model].append(step.id)
        return {(model, row.id): row for model in ids for row in self._context.by_id(model, ids[model])}

    def created(self, model: type[R]) -> list[R]:
        """The rows of this model that it added, as they are now."""
        added = [step.id for step in self._steps if step.model is model and step.before is None]
        return self._context.by_id(model, added)

    def reversal(self) -> Change:
        """Put back what it changed. Refuses if that would lose a later edit or orphan a row."""
        effects = [effect for step in reversed(self._steps) if (effect := self._reverse(step))]
        self._check_children(effects)
        self._check_parents(effects)
        return Change(*effects)

    def _reverse(self, step: _Step) -> Effect | None:
        row = self._live.get((step.model, step.id))
        if step.after is None:
            if row or step.before is None:
                return None
            effect = create(step.model(**step.before | {"version": step.before["version"] + 1}))
        elif row is None:
            if step.after:
                raise _conflict(f"the {step.model.__name__.lower()} has since been deleted")
            return None
        else:
            for name, value in step.after.items():
                if name not in BOOKKEEPING and getattr(row, name) != value:
                    raise _conflict(f"{title_of(step.model, name)} of {row.label} has changed since")
            effect = delete(row) if step.before is None else update(row, **step.before)
        return Effect(effect.action, effect.row, effect.values, step.quiet)

    def _check_children(self, effects: list[Effect]) -> None:
        going: dict[type[Row], dict[int, Row]] = defaultdict(dict)
        for effect in effects:
            if effect.action == "delete":
                going[type(effect.row)][effect.row.id] = effect.row
        moving = {(id(effect.row), name) for effect in effects for name in effect.values}
        for model, rows in going.items():
            for child, name in children_of(model):
                column: Any = getattr(child, name)
                for row in self._context.all(child, column.in_(rows)):
                    if row.id not in going.get(child, ()) and (id(row), name) not in moving:
                        raise _conflict(
                            f"{row.label} has since been added to {rows[getattr(row, name)].label}"
                        )

    def _check_parents(self, effects: list[Effect]) -> None:
        coming = {(type(effect.row), effect.row.id) for effect in effects if effect.action == "create"}
        for effect in effects:
            for name, parent in parents_of(type(effect.row)):
                id_ = getattr(effect.row, name) if effect.action == "create" else effect.values.get(name)
                if id_ is not None and (parent, id_) not in coming and not self._context.by_id(parent, [id_]):
                    raise _conflict(f"the {parent.__name__.lower()} of {effect.row.label} no longer exists")
