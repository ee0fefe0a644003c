"""Reads a checked import back: its counts, its notes and its drafts."""

from collections.abc import Collection, Iterator, Sequence

from sqlalchemy import func
from sqlmodel import col, select

from providers.kit.declaring.rows import revived
from providers.kit.transfer.jobs import Job
from providers.kit.transfer.sheets import Values
from providers.kit.transfer.state import Report
from providers.kit.transfer.tables import ImportLink, ImportRow
from shared_domain.schemas import Json

NOTES = 50
SAMPLE = 5
_FAULTS = ("problem", "unmatched", "shared")


def snapshots(job: Job, values: Collection[str]) -> dict[str, list[Json]]:
    wanted = select(ImportLink.value, ImportLink.records).where(ImportLink.job == job.key)
    return dict(job.execute(wanted.where(col(ImportLink.value).in_(values))).all())


def additions(job: Job, drafts: Sequence[Json]) -> Iterator[tuple[Values, list[Values]]]:
    """The values of each new record and of its parts."""
    sheet, link = job.sheet, job.sheet.link
    found = snapshots(job, {draft["link"] for draft in drafts}) if link else {}
    for draft in drafts:
        values = draft["values"] | ({link.into: found[draft["link"]][0]} if link else {})
        parts = [revived(sheet.parts[0], part) for part in draft["parts"]] if sheet.parts else []
        yield revived(sheet.entity.model, values), parts


def _sample(job: Job) -> Iterator[tuple[str, str]]:
    sheet, first = job.sheet, job.rows([ImportRow.draft], ImportRow.verdict == "new")
    for values, parts in additions(
        job, job.execute(first.order_by(ImportRow.line).limit(SAMPLE)).scalars().all()
    ):
        record = sheet.entity.model(**values)
        rows = [sheet.parts[0](**part) for part in parts] if sheet.parts else []
        yield record.label, sheet.describe(record, rows, job.context)


def _is_newest_first(job: Job) -> bool:
    new, line = job.rows([ImportRow.draft], ImportRow.verdict == "new").limit(1), col(ImportRow.line)
    ends = [job.execute(new.order_by(order)).scalar() for order in (line, line.desc())]
    # Moments in UTC, which sort as text.
    first, last = (draft["values"].get("created_at", "") if draft else "" for draft in ends)
    return bool(last and first > last)


def report_of(job: Job) -> Report:
    tally = job.rows([ImportRow.verdict, func.count(), func.count().filter(col(ImportRow.note) != "")])
    counts = job.execute(tally.group_by(ImportRow.verdict)).all()
    notes = job.rows([ImportRow.line, ImportRow.verdict, ImportRow.note], ImportRow.note != "")
    faults_first = notes.order_by(col(ImportRow.verdict).not_in(_FAULTS), ImportRow.line)
    return Report(
        counts={verdict: count for verdict, count, _ in counts},
        notes=[tuple(each) for each in job.execute(faults_first.limit(NOTES))],
        noted=sum(noted for *_, noted in counts),
        sample=list(_sample(job)),
        newest_first=_is_newest_first(job),
    )
