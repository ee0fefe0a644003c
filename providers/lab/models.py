"""The tables of Lab."""

from textwrap import shorten
from typing import Any

from sqlalchemy import Index
from sqlmodel import Field

from providers.kit import Row, json_field


class Note(Row, table=True):
    __tablename__ = "lab_note"

    text: str
    author: str = Field(repr=False)

    @property
    def label(self) -> str:
        return f"Note “{shorten(self.text, 60, placeholder='…')}”"


class Call(Row, table=True):
    """What an agent asked of Lab, whether or not anything came of it."""

    __tablename__ = "lab_call"
    __table_args__ = (Index(None, "workspace", "operator"),)

    operator: str
    agent: str
    tool: str
    arguments: dict[str, Any] = json_field(dict[str, Any])
