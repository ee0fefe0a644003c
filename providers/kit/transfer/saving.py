"""What follows Save. New records are written out of sight, a batch at a time, and then shown all at once."""

from types import SimpleNamespace
from typing import Any

from sqlalchemy import bindparam, func, insert, update
from sqlalchemy.exc import IntegrityError
from sqlmodel import select

from providers.kit.declaring.changes import complete, derive
from providers.kit.declaring.rows import revived
from providers.kit.operating import operations
from providers.kit.transfer import checking
from providers.kit.transfer.jobs import BATCH, Job
from providers.kit.transfer.limits import MAX_UPDATES, too_much
from providers.kit.transfer.reports import additions
from providers.kit.transfer.tables import ImportRow
from shared_domain.codes import Refused
from shared_domain.hosting.database import lock_key
from shared_domain.outcomes import Receipt, Result
from shared_domain.schemas import Json


def obstacle(job: Job) -> str:
    """Why Save would be refused, if it would."""
    state = job.state
    if job.phase != "ready":
        return "The file has not been checked yet."
    if state.faults and "problem" not in state.agreed:
        return "Mend the rows with problems, or leave them out."
    if state.updating > MAX_UPDATES:
        return str(too_much(f"More than {MAX_UPDATES:,} {job.sheet.entity.plural} would be overwritten"))
    return "" if state.count(*state.adding) or state.updating else "This file changes nothing."


def start(job: Job) -> None:
    if reason := obstacle(job):
        raise Refused(reason)
    job.enter("saving", job.state.count(*job.state.adding))


def _insert(job: Job, model: Any, rows: list[Json]) -> None:
    if rows:
        # RETURNING makes it one statement, which SQLite's search index takes far quicker. psycopg does not.
        job.execute(
            insert(model).returning(model.id) if job.context.database.is_sqlite else insert(model), rows
        )


def write(job: Job) -> None:
    sheet, context, model = job.sheet, job.context, job.sheet.entity.model
    rows = job.next_rows([ImportRow.verdict, ImportRow.draft], backwards=job.state.report.newest_first)
    drafts = list(additions(job, [row.draft for row in rows if row.verdict in job.state.adding]))
    hidden = {"workspace": job.hidden}
    records = complete(context, model, [values | hidden for values, _ in drafts])
    owners = [at for at, (_, parts) in enumerate(drafts) for _ in parts]
    parts = [part | hidden for _, parts in drafts for part in parts]
    parts = complete(context, sheet.parts[0], parts) if sheet.parts else []
    job.claim()
    _insert(job, model, records)
    if sheet.parts and parts:
        keys = [record[sheet.key] for record in records]
        written = select(sheet.stored_key, model.id).where(
            model.workspace == job.hidden, sheet.stored_key.in_(keys)
        )
        ids, (part_model, column) = dict(job.execute(written).all()), sheet.parts
        _insert(
            job, part_model, [part | {column: ids[keys[at]]} for at, part in zip(owners, parts, strict=True)]
        )
    job.state.done += len(drafts)
    if len(rows) < BATCH:
        job.analyse(*job.models)
        job.phase = "finishing"
    job.commit()


def _overwrites(job: Job) -> list[Json] | None:
    """The changed records' new columns, or None if one of them is no longer as the preview read it."""
    model = job.sheet.entity.model
    wanted = job.rows([ImportRow.draft], ImportRow.verdict == "differs")
    changes = job.execute(wanted).scalars().all() if job.state.updating else []
    stored = {record.id: record for record in job.context.by_id(model, [each["id"] for each in changes])}
    names, rows = {"search_text"}.union(*(each["values"] for each in changes)), []
    for change in changes:
        if (record := stored.get(change["id"])) is None or record.version != change["version"]:
            return None
        row = SimpleNamespace(**dict(record) | revived(model, change["values"]))
        derive(job.context, model, row)
        rows.append({name: getattr(row, name) for name in names} | {"row": row.id, "was": row.version})
    return rows


def _reveal(job: Job, overwrites: list[Json]) -> bool:
    """Whether the records were still as the preview read them."""
    sheet, context, model = job.sheet, job.context, job.sheet.entity.model
    workspace = context.person.workspace
    for each in job.models:
        job.execute(update(each).where(each.workspace == job.hidden).values(workspace=workspace))
    if not context.database.is_sqlite:
        # Only now, since PostgreSQL takes seconds to index a large import's rows anew.
        job.execute(select(func.pg_advisory_xact_lock(lock_key(workspace))))
    unchanged = update(model).where(model.id == bindparam("row"), model.version == bindparam("was"))
    if overwrites and job.execute(unchanged.values(version=model.version + 1), overwrites).rowcount < len(
        overwrites
    ):
        return False
    if not sheet.shared_keys:
        return True
    added = job.rows([ImportRow.key], ImportRow.verdict == "new")
    holders = select(func.count()).where(model.workspace == workspace, sheet.stored_key.in_(added))
    return bool(job.execute(holders).scalar() == job.state.count(*job.state.adding))


def _summary(job: Job) -> str:
    state, entity, number = job.state, job.sheet.entity, job.context.formats.number
    counts = {"added": state.count(*state.adding), "changed": state.updating}
    done = " and ".join(
        f"{verb} {number(count)} {entity.name if count == 1 else entity.plural}"
        for verb, count in counts.items()
        if count
    )
    left = f" Left out {number(state.faults)} {'row' if state.faults == 1 else 'rows'} with problems."
    return f"{done.capitalize()} from {state.file}.{left if state.faults else ''}"


def _record(job: Job) -> None:
    context, plural, name = job.context, job.sheet.entity.plural, job.context.person.name
    operation = operations.add(
        context, job.key, f"import_{plural}", "draft", question=f"Import {plural}", place=f"/{plural}"
    )
    receipt = Receipt(
        id=job.key,
        summary=_summary(job),
        proposer=name,
        approver=name,
        assurance="click",
        saved_at=context.now,
    )
    operations.end(context, operation, "saved", result=Result(data={}), receipt=receipt)


def finish(job: Job) -> None:
    """The records and the receipt go into one transaction."""
    overwrites = _overwrites(job)
    job.claim()
    try:
        as_previewed = overwrites is not None and _reveal(job, overwrites)
    except IntegrityError:
        as_previewed = False
    if as_previewed:
        _record(job)
        job.context.announce()
        job.enter("clearing")
    else:
        # Claiming again rolls back.
        job.claim()
        job.state.notice = (
            f"Some of these {job.sheet.entity.plural} changed after the preview, so nothing was saved. "
            "Check it and save again."
        )
        job.enter("undoing")
    job.commit()


def undo(job: Job) -> None:
    job.claim()
    if not job.delete_hidden():
        checking.restart(job)
    job.commit()
