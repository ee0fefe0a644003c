"""Names for the records of which an operation holds a copy, so that erasing can find every one."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from providers.kit.declaring.rows import Row, model_named
from shared_domain.erasures import mention

if TYPE_CHECKING:
    from providers.kit.declaring.provider import Provider


def of_row(app: "Provider", model: type[Row], id_: object) -> str:
    entity = app.entities_by_model.get(model)
    return mention(entity.type if entity else str(model.__tablename__), id_)


def within(app: "Provider", value: Any) -> Iterator[str]:
    """The snapshots at any depth of some JSON, and the changed rows with their parents."""
    if isinstance(value, dict):
        if "taken_at" in value and "entity" in value:
            yield mention(value["entity"], value["id"])
        elif "parents" in value and "table" in value:
            for table, id_ in [(value["table"], value["id"]), *value["parents"]]:
                if model := model_named(table):
                    yield of_row(app, model, id_)
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        if isinstance(item, dict | list):
            yield from within(app, item)
