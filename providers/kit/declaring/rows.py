"""The base classes of a provider's tables."""

from datetime import UTC, datetime
from functools import cache
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import JSON, BigInteger, Dialect, Table, TypeDecorator, event
from sqlmodel import Field, SQLModel

import shared_domain.hosting.database  # noqa: F401  Its naming convention must precede every table.
from shared_domain.schemas import Json

_models: dict[str, type["Row"]] = {}


class Row(SQLModel):
    """A row of one workspace. The kit fills in these columns."""

    id: int = Field(default=None, primary_key=True)
    workspace: str = Field(default="", index=True)
    version: int = 1
    created_at: datetime = Field(default_factory=lambda: datetime.now(UTC))

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        _models[str(cls.__tablename__)] = cls

    @property
    def label(self) -> str:
        """What people call this row."""
        return type(self).__name__


@event.listens_for(Row, "instrument_class", propagate=True)
def _never_reuse_ids(mapper: Any, _model: type[Row]) -> None:
    """Other apps hold on to ids. Set here, since a table's own `__table_args__` would replace the base's."""
    mapper.local_table.dialect_kwargs["sqlite_autoincrement"] = True


class Record(Row):
    """A row that can be searched, picked and sent to other apps."""

    search_text: str = ""

    @property
    def summary(self) -> str:
        """One line that tells it from others with the same label."""
        return ""

    @property
    def home(self) -> str | None:
        """The page to show for a record that has none of its own, such as a note's customer's."""
        return None


class _Typed(TypeDecorator[Any]):
    impl = JSON(none_as_null=True)
    cache_ok = True

    def __init__(self, of: Any) -> None:
        super().__init__()
        self.impl = JSON(none_as_null=True)
        self.of = of
        self.adapter: TypeAdapter[Any] = TypeAdapter(of)

    def process_bind_param(self, value: Any, dialect: Dialect) -> Any:
        return None if value is None else self.adapter.dump_python(value, mode="json")

    def process_result_value(self, value: Any, dialect: Dialect) -> Any:
        return None if value is None else self.adapter.validate_python(value)


def json_field(of: Any, **options: Any) -> Any:
    """A column for a Pydantic value, such as `Ref[CustomerCard]`.

    Beside a snapshot column `x`, declare an indexed `x_id: str | None` and the kit keeps it filled.
    """
    return Field(sa_type=_Typed(of), **options)


def money_field(**options: Any) -> Any:
    """A column of minor units. The row needs a `currency` too."""
    return Field(sa_type=BigInteger, sa_column_kwargs={"info": {"money": True}}, **options)


def _table(model: type[Row]) -> Table:
    return SQLModel.metadata.tables[str(model.__tablename__)]


def is_money(row: Row, name: str) -> bool:
    column = _table(type(row)).columns.get(name)
    return column is not None and "money" in column.info


def title_of(model: type[Row], name: str) -> str:
    return model.model_fields[name].title or name.replace("_", " ").capitalize()


def model_named(table: str) -> type[Row] | None:
    return _models.get(table) if table in SQLModel.metadata.tables else None


@cache
def parents_of(model: type[Row]) -> list[tuple[str, type[Row]]]:
    """Each column that is a foreign key, with the model that it points to."""
    links = [(key.parent.name, model_named(key.column.table.name)) for key in _table(model).foreign_keys]
    return [(name, parent) for name, parent in links if parent]


def children_of(model: type[Row]) -> list[tuple[type[Row], str]]:
    models = filter(None, map(model_named, SQLModel.metadata.tables))
    return [(child, name) for child in models for name, parent in parents_of(child) if parent is model]


@cache
def _adapter(model: type[Row], name: str) -> TypeAdapter[Any]:
    annotation: Any = model.model_fields[name].annotation
    return TypeAdapter(annotation)


def revived(model: type[Row], values: Json) -> Json:
    """A row's values as Python has them, from their stored JSON."""
    return {
        name: None if value is None else _adapter(model, name).validate_python(value)
        for name, value in values.items()
        if name in model.model_fields
    }
