"""What a tool promises, as read from the live document."""

import hashlib
from functools import cached_property
from typing import Any, Literal

import rfc8785
from pydantic import BaseModel, Field
from pydantic_core import to_json

from shared_domain.schemas import Json

SETTLE = "settle"
TICKET = "_ticket"

Kind = Literal["search", "select", "open", "read", "write"]


def digest(value: Any) -> str:
    """Hash JSON in its RFC 8785 form, which a trip through JavaScript leaves unchanged."""
    return hashlib.sha256(rfc8785.dumps(value)).hexdigest()[:32]


def own_digest(value: Any) -> str:
    """Far quicker, for a hash that only the app which made it will compare."""
    return hashlib.sha256(to_json(value)).hexdigest()[:32]


def search_type(entity: str) -> str:
    return f"search<{entity}>"


def list_type(entity: str) -> str:
    return f"{entity}[]"


def entity_in(type_: str) -> str | None:
    """The entity of a record type or a list of records; None for a search or plain data."""
    return type_.removesuffix("[]") if "." in type_ and not type_.startswith("search<") else None


class Shape(BaseModel):
    """The `x-root` part of an input schema.

    A type is `app.entity`, `app.entity[]`, `search<app.entity>` or the name of a JSON type.
    """

    kind: Kind
    takes: dict[str, str] = {}
    gives: str
    outputs: dict[str, str] = {}
    output_schema: Json = {}


class Contract(BaseModel):
    name: str = Field(pattern=r"^[A-Za-z0-9_.-]{1,128}$")
    title: str = ""
    description: str
    input_schema: Json
    # The page's own `readOnlyHint`. Only grants read it, and the fingerprint leaves it out.
    read_only: bool = False

    @cached_property
    def shape(self) -> Shape:
        return Shape.model_validate(self.input_schema.get("x-root"))

    @cached_property
    def fingerprint(self) -> str:
        return digest([self.name, self.title, self.description, self.input_schema])

    def __hash__(self) -> int:
        return hash(self.fingerprint)
