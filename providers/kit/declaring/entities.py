"""A kind of record: how it is found, and what of it other apps get."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Annotated, Any, Generic, TypeVar

from pydantic import BaseModel, Field, TypeAdapter, ValidationError, create_model

from providers.kit.declaring.context import Context, row_id
from providers.kit.declaring.inputs import Input, OptionalText, Slot, slots_of
from providers.kit.declaring.rows import Record
from shared_domain.codes import Code, Refused, explain
from shared_domain.hosting.search import matching_ids, search_text
from shared_domain.snapshots import Card, Picker, Snapshot

PAGE_SIZE = 25
# Counting every match would cost as much as reading the table, and a match of words costs most.
MAX_COUNT = 1000
MAX_COUNT_OF_WORDS = 200

R = TypeVar("R", bound=Record)

# A search as flat text, so that it fits in an address: `query`, `page` and the filters. A filter
# on a record holds its id, with its label beside it under `<name>_label`.
Criteria = dict[str, str]


@dataclass(frozen=True)
class Filter:
    """An exact filter. Without `where` it compares the column of its name, or `<name>_id` for a record."""

    type: Any
    where: Callable[[Any, Context], Any] | None = None


@dataclass(frozen=True)
class Found(Generic[R]):
    criteria: Criteria
    rows: list[R]
    page: int
    total: int
    # Counting stopped at `total`.
    more: bool
    has_next: bool


@dataclass(eq=False)
class Entity(Generic[R]):
    model: type[R]
    shares: type[Card]
    search: Sequence[str]
    filters: Mapping[str, Filter]
    plural: str
    icon: str
    many: bool
    listed: bool
    card: Callable[[R, Context], Card] | None = None
    details: Callable[[R, Context], BaseModel] | None = None
    page: Callable[[R, Context], Mapping[str, Any]] | None = None
    listing: Callable[[Criteria, Context], Mapping[str, Any]] | None = None
    label: str = ""
    empty: str = "Those that you add will be listed here."

    def __post_init__(self) -> None:
        """A misspelt name would else find nothing, or fail only at a Save."""
        needed = [path.partition(".")[0] for path in self.search]
        needed += (
            [] if self.card else [n for n, each in self.shares.model_fields.items() if each.is_required()]
        )
        needed += [
            f"{slot.name}_id" if slot.is_record else slot.name
            for slot in self.filter_slots
            if not self.filters[slot.name].where
        ]
        if lacking := [name for name in needed if not hasattr(self.model, name)]:
            raise ValueError(
                f"{self.model.__name__} has no {lacking[0]}, which its search, filters or card name."
            )

    @property
    def type(self) -> str:
        return self.shares.entity

    @property
    def name(self) -> str:
        return self.type.partition(".")[2]

    @property
    def words(self) -> str:
        return self.plural.replace("_", " ")

    @property
    def title(self) -> str:
        return self.label or self.words.capitalize()

    @cached_property
    def search_input(self) -> Any:
        fields: dict[str, Any] = {name: (each.type | None, None) for name, each in self.filters.items()}
        page = Annotated[int, Field(ge=1, le=1_000_000)]
        return create_model("Search", __base__=Input, query=(OptionalText, ""), **fields, page=(page, 1))

    @cached_property
    def filter_slots(self) -> list[Slot]:
        return [slot for slot in slots_of(self.search_input).values() if slot.name in self.filters]

    @cached_property
    def _adapters(self) -> dict[str, TypeAdapter[Any]]:
        return {
            slot.name: TypeAdapter(self.filters[slot.name].type)
            for slot in self.filter_slots
            if not slot.is_record
        }

    def place(self, row: R) -> str:
        return row.home or f"/{self.plural}/{row.id}"

    def text_of(self, row: object) -> str:
        return search_text(
            reduce(lambda at, name: getattr(at, name, None), path.split("."), row) for path in self.search
        )

    def snapshot(self, context: Context, row: R, picked_by: Picker | None = None) -> Snapshot:
        card = self.card(row, context) if self.card else self.shares.model_validate(row, from_attributes=True)
        return Snapshot(
            provider=context.app.id,
            entity=self.type,
            id=str(row.id),
            version=row.version,
            label=row.label,
            fields=card.model_dump(mode="json"),
            taken_at=context.now,
            picked_by=picked_by,
        )

    def criteria_of(self, form: Input) -> Criteria:
        criteria: Criteria = {}
        for name in form.model_fields_set:
            value = getattr(form, name)
            if hasattr(value, "label"):
                criteria |= {name: str(value.id), f"{name}_label": value.label}
            elif value not in (None, ""):
                criteria[name] = str(value).lower() if isinstance(value, bool) else str(value)
        return criteria

    def _condition(self, context: Context, slot: Slot, text: str) -> Any:
        value: Any = row_id(text) if slot.own else text
        if not slot.is_record:
            try:
                value = self._adapters[slot.name].validate_python(text)
            except ValidationError as error:
                raise Refused(f"{slot.label}: {explain(error)}", Code.INVALID_INPUT) from None
        if where := self.filters[slot.name].where:
            return where(value, context)
        return getattr(self.model, f"{slot.name}_id" if slot.is_record else slot.name) == value

    def find(self, context: Context, criteria: Criteria, size: int = PAGE_SIZE) -> Found[R]:
        where = [
            self._condition(context, slot, criteria[slot.name])
            for slot in self.filter_slots
            if criteria.get(slot.name)
        ]
        page = max(row_id(criteria.get("page")), 1)
        skip = (page - 1) * size
        query, workspace = criteria.get("query", "")[:200], context.person.workspace
        most = max((MAX_COUNT_OF_WORDS if query else MAX_COUNT) - skip, size)
        ids = matching_ids(context.session, self.model, query, where, skip, most + 1, workspace)
        if not ids and page > 1:
            return self.find(context, criteria | {"page": "1"}, size)
        rows = context.by_id(self.model, ids[:size])[::-1] if ids else []
        return Found(criteria, rows, page, skip + min(len(ids), most), len(ids) > most, len(ids) > size)
