"""What any provider is built on. These names are its public API."""

from providers.kit.declaring.changes import (
    Change,
    Effect,
    create,
    delete,
    insert_many,
    lasting,
    quietly,
    update,
)
from providers.kit.declaring.context import Context
from providers.kit.declaring.entities import Entity, Filter
from providers.kit.declaring.inputs import Amount, Input, LongText, OptionalLongText, OptionalText, Own, Text
from providers.kit.declaring.provider import Provider
from providers.kit.declaring.reversal import Done
from providers.kit.declaring.rows import Record, Row, json_field, money_field
from providers.kit.transfer.page import offer_sheets
from providers.kit.transfer.sheets import Cells, Column, Draft, Link, Sheet, Values
from shared_domain.codes import Code, Refused
from shared_domain.hosting.search import fold
from shared_domain.manifest import Manifest
from shared_domain.money import to_major, to_minor
from shared_domain.snapshots import MAX_RECORDS, Card, Ref

__all__ = [
    "MAX_RECORDS",
    "Amount",
    "Card",
    "Cells",
    "Change",
    "Code",
    "Column",
    "Context",
    "Done",
    "Draft",
    "Effect",
    "Entity",
    "Filter",
    "Input",
    "Link",
    "LongText",
    "Manifest",
    "OptionalLongText",
    "OptionalText",
    "Own",
    "Provider",
    "Record",
    "Ref",
    "Refused",
    "Row",
    "Sheet",
    "Text",
    "Values",
    "create",
    "delete",
    "fold",
    "insert_many",
    "json_field",
    "lasting",
    "money_field",
    "offer_sheets",
    "quietly",
    "to_major",
    "to_minor",
    "update",
]
