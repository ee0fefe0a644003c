"""Erasures that Root has been told of, and has not finished."""

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel

import shared_domain.hosting.database  # noqa: F401  Its naming convention must precede every table.


class DueErasure(SQLModel, table=True):
    __tablename__ = "due_erasure"

    id: str = Field(primary_key=True)
    workspace: str
    records: list[str] = Field(sa_type=JSON)
    names: list[str] = Field(sa_type=JSON, repr=False)
    told_at: float
    # The runs to look at again. None until the whole workspace has been gone through.
    runs: list[str] | None = Field(None, sa_type=JSON)
