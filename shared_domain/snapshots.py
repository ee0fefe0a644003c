"""A record as it travels from its owner to another app."""

from typing import Any, ClassVar, Generic, Literal, Self, TypeVar

from pydantic import AwareDatetime, BaseModel, Field, model_validator

MAX_RECORDS = 500

Picker = Literal["person", "only_match"]


class Card(BaseModel):
    """The fields that an entity shares with other apps."""

    entity: ClassVar[str]


Fields = TypeVar("Fields")


class Ref(BaseModel, Generic[Fields]):
    """A snapshot. `Ref[CustomerCard]` takes only that entity, and types its fields."""

    provider: str
    entity: str
    id: str = Field(min_length=1)
    version: int
    label: str = Field(min_length=1)
    fields: Fields
    taken_at: AwareDatetime
    picked_by: Picker | None = None

    @model_validator(mode="after")
    def _is_of_its_type(self) -> Self:
        if isinstance(self.fields, Card) and self.entity != self.fields.entity:
            raise ValueError(f"expected a {self.fields.entity}, not a {self.entity}")
        return self


Snapshot = Ref[dict[str, Any]]
