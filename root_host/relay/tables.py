"""The table through which nodes write to each other. A notification holds 8 KB, and a plan far more."""

from datetime import datetime

from sqlmodel import Field, SQLModel

import shared_domain.hosting.database  # noqa: F401  Its naming convention must precede every table.


class Letter(SQLModel, table=True):
    """A question, or the answer to one. Reading it deletes it."""

    id: str = Field(primary_key=True)
    recipient: str = Field(primary_key=True)
    # Empty in an answer.
    sender: str
    body: str
    sent_at: datetime
