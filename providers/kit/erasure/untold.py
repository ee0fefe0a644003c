"""Erasures that Root has not confirmed. Each goes out with every Save and every new page until it does."""

import re
from collections.abc import Collection, Iterator

from sqlalchemy import JSON, bindparam, delete
from sqlmodel import Field, SQLModel, col, select

from providers.kit.declaring.changes import Change
from providers.kit.declaring.context import Context
from providers.kit.declaring.rows import Record, model_named
from providers.kit.erasure import mentions
from providers.kit.operating.operations import Operation
from shared_domain.erasures import Erasure
from shared_domain.schemas import Json
from shared_domain.seals import Sealer


class UntoldErasure(SQLModel, table=True):
    __tablename__ = "untold_erasure"

    workspace: str = Field(primary_key=True)
    key: str = Field(primary_key=True)
    records: list[str] = Field(sa_type=JSON)


_OF_WORKSPACE = select(UntoldErasure).where(UntoldErasure.workspace == bindparam("workspace"))


def _names(change: Change) -> Iterator[str]:
    """The label and email addresses of each record that is both erased and deleted."""
    for effect in change.effects:
        row = effect.row
        if (
            effect.action == "delete"
            and isinstance(row, Record)
            and any(row is each for each in change.erases)
        ):
            yield row.label
            texts = (value for value in row.model_dump().values() if isinstance(value, str))
            yield from (text for text in texts if re.fullmatch(r"[^\s@]+@[^\s@]+", text))


def note(
    context: Context, key: str, change: Change, erased: set[str], history: Collection[Operation]
) -> None:
    """`history` mentions what is erased, and so knows its children that were deleted earlier."""
    app, records = context.app, set(erased)
    for entry in (entry for operation in history for entry in operation.changes):
        if (model := model_named(entry["table"])) and not erased.isdisjoint(mentions.within(app, entry)):
            records.add(mentions.of_row(app, model, entry["id"]))
    if own := sorted(each for each in records if each.startswith(f"{app.id}.")):
        context.session.add(UntoldErasure(workspace=context.person.workspace, key=key, records=own))
        # Names are what is being erased, so they go out with this Save's reply and are never stored.
        context.session.info[UntoldErasure, key] = list(_names(change))


def news(context: Context, sealer: Sealer) -> Json:
    """What to add to a reply, for the page to pass on."""
    session, person = context.session, context.person
    erasures = [
        Erasure(
            workspace=person.workspace,
            operator=person.operator,
            key=row.key,
            records=row.records,
            names=session.info.get((UntoldErasure, row.key), []),
        )
        for row in session.exec(_OF_WORKSPACE, params={"workspace": person.workspace})
    ]
    return {"erasures": [sealer.seal("erasure", each, 600) for each in erasures]} if erasures else {}


def confirm(context: Context, sealer: Sealer, seal: str) -> None:
    told = sealer.unseal_for(context.person, "forgotten", seal, Erasure)
    context.lock()
    its = col(UntoldErasure.workspace) == told.workspace, col(UntoldErasure.key) == told.key
    context.session.exec(delete(UntoldErasure).where(*its))
    context.session.commit()
