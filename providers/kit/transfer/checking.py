"""The steps that lead to the preview. They write nothing but the import's own rows."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_jsonable_python
from sqlalchemy import bindparam, func, update
from sqlmodel import col, select

from providers.kit.transfer import reports
from providers.kit.transfer.amounts import marks_of
from providers.kit.transfer.cells import Cell, in_a_sentence, text_of, word
from providers.kit.transfer.dates import days_of
from providers.kit.transfer.jobs import BATCH, Job, Overtaken
from providers.kit.transfer.limits import MAX_PARTS
from providers.kit.transfer.reading import OVERFLOW, Reader
from providers.kit.transfer.sheets import Cells, Link
from providers.kit.transfer.state import Doubt, Report
from providers.kit.transfer.tables import ImportLink, ImportRow
from providers.kit.transfer.verdicts import Verdict, judge, link_value
from shared_domain.codes import Code, Refused, explain
from shared_domain.schemas import Json
from shared_domain.snapshots import MAX_RECORDS, Ref


def restart(job: Job) -> None:
    state = job.state
    state.round, state.agreed, state.report = state.round + 1, [], Report()
    state.order, state.mark = Doubt(chosen=state.order.chosen), Doubt(chosen=state.mark.chosen)
    job.enter("asking" if job.sheet.lacking(state.mapping) else "sorting", state.rows)


def _survey(job: Job, line: int, cells: Cells) -> None:
    for name, cell in cells.items():
        kind = job.sheet.named[name].kind
        if kind in ("amount", "count") and (marks := marks_of(cell)):
            job.state.mark.see((line, cell), marks, len(marks) > 1)
        elif kind in ("date", "moment") and (days := days_of(cell)):
            job.state.order.see((line, cell), list(days), len(set(days.values())) > 1)


def _is_totals(raw: list[Cell], key: Cell) -> bool:
    first = next(each for each in raw if each != "")
    return key in ("", first) and word(first) in ("total", "totals", "grandtotal", "sum")


def _sorted(job: Job, line: int, raw: list[Cell]) -> Json:
    """Gives a row its key, so that the rows about one record can be read together wherever they stand."""
    state, sheet, keyless = job.state, job.sheet, {"key": None}
    mapped = {name: raw[at] for name, at in state.mapping.items() if at < len(raw) and raw[at] != ""}
    if _is_totals(raw, mapped.get(sheet.key, "")):
        return keyless | _columns(Verdict("skipped", "Is a row of totals."))
    cells = sheet.tidy(mapped, state.above) if mapped else None
    if cells is None:
        return keyless | _columns(Verdict("skipped"))
    state.above, cells = cells, {name: cell for name, cell in cells.items() if name in sheet.named}
    if not (key := sheet.key_of(cells.get(sheet.key, ""))):
        return keyless | _columns(Verdict("problem", f"{sheet.named[sheet.key].title} is missing."))
    if len(raw) > len(state.titles):
        cells[OVERFLOW] = 1
    else:
        _survey(job, line, cells)
    return {"key": key, "verdict": "", "note": "", "draft": cells}


def sort(job: Job) -> None:
    state, link = job.state, job.sheet.link
    rows = job.next_rows([ImportRow.id, ImportRow.cells])
    changes = [{"row": row.id} | _sorted(job, row.line, row.cells) for row in rows]
    values = {link_value(each["draft"] or {}, link.column) for each in changes} - {""} if link else ()
    job.claim()
    job.update_rows(changes)
    if values:
        links = job.context.database.insert(ImportLink).on_conflict_do_nothing()
        job.execute(links, [{"job": job.key, "value": value, "records": []} for value in values])
    state.done += len(rows)
    if len(rows) < BATCH:
        job.analyse(ImportRow, ImportLink)
        if state.order.is_open or state.mark.is_open:
            job.enter("asking")
        elif count := job.execute(select(func.count()).where(ImportLink.job == job.key)).scalar():
            job.enter("matching", count)
        else:
            job.enter("checking", state.rows)
    job.commit()


def wanted(job: Job) -> list[str]:
    """The next values for which the page is to fetch snapshots through Root."""
    values = select(ImportLink.value).where(ImportLink.job == job.key, ImportLink.value > job.state.after)
    return list(job.execute(values.order_by(ImportLink.value).limit(MAX_RECORDS)).scalars())


def match(job: Job, link: Link, records: list[Json]) -> None:
    values, found = wanted(job), defaultdict(list)
    for record in records:
        try:
            Ref[link.card].model_validate(record)  # type: ignore[name-defined]
        except ValidationError as error:
            raise Refused(
                f"{link.owner} sent a malformed record: {explain(error)}", Code.INVALID_OUTPUT
            ) from None
        found[text_of(record["fields"][link.field]).lower()].append(record)
    job.claim()
    one = update(ImportLink).where(col(ImportLink.job) == job.key, col(ImportLink.value) == bindparam("one"))
    job.execute(one, [{"one": value, "records": found[value]} for value in values])
    job.state.done, job.state.after = job.state.done + len(values), values[-1]
    if job.state.done >= job.state.total:
        job.enter("checking", job.state.rows)
    job.commit()


def _stored(job: Job, keys: Sequence[str]) -> dict[str, list[Any]]:
    sheet, stored = job.sheet, defaultdict(list)
    # With an ORDER BY, SQLite would rather walk the whole workspace than use the key's index.
    for record in job.context.session.exec(job.context.query(sheet.entity.model, sheet.stored_key.in_(keys))):
        stored[getattr(record, sheet.key)].append(record)
    return stored


def check(job: Job) -> None:
    state, link = job.state, job.sheet.link
    after = job.rows(
        [ImportRow.id, ImportRow.line, ImportRow.key, ImportRow.verdict, ImportRow.draft],
        col(ImportRow.key) > state.after,
    )
    rows = job.execute(after.order_by(ImportRow.key, ImportRow.line).limit(BATCH)).all()
    if any(row.verdict for row in rows):
        raise Overtaken
    groups = {key: list(each) for key, each in groupby(rows, lambda row: row.key)}
    if len(rows) == BATCH and len(groups[rows[-1].key]) <= MAX_PARTS:
        # It may go on in the next batch.
        groups.popitem()
    crowded = [key for key, group in groups.items() if len(group) > MAX_PARTS]
    links = reports.snapshots(job, {link_value(row.draft, link.column) for row in rows}) if link else {}
    found = {value: len(records) for value, records in links.items()}
    reader, stored, changes = Reader(job.sheet, state, job.context), _stored(job, list(groups)), []
    for key, group in groups.items():
        if key not in crowded:
            verdicts = judge(reader, [(row.line, row.draft) for row in group], stored[key], found)
            changes += [{"row": row.id} | _columns(verdicts[row.line]) for row in group]
    job.claim()
    job.update_rows(changes)
    for key in crowded:
        note = f"More than {MAX_PARTS} rows have this {in_a_sentence(job.sheet.named[job.sheet.key].title)}."
        theirs = update(ImportRow).where(col(ImportRow.job) == job.key, col(ImportRow.key) == key)
        job.execute(theirs.values(_columns(Verdict("problem", note))))
    state.done, state.after = state.done + len(changes), next(reversed(groups), "")
    if len(rows) < BATCH:
        job.enter("summing")
    job.commit()


def _columns(verdict: Verdict) -> Json:
    return {"verdict": verdict.name, "note": verdict.note, "draft": to_jsonable_python(verdict.draft)}


def summarise(job: Job) -> None:
    job.state.report = reports.report_of(job)
    job.claim()
    job.enter("ready")
    job.commit()
