"""What the import page shows."""

from collections.abc import Mapping
from typing import Any

from babel.dates import format_date

from providers.kit.declaring.context import Context
from providers.kit.declaring.provider import Page, Provider
from providers.kit.operating import operations
from providers.kit.serving.screens import place_with
from providers.kit.transfer import limits, saving
from providers.kit.transfer.amounts import readings_of
from providers.kit.transfer.dates import days_of
from providers.kit.transfer.jobs import Job
from providers.kit.transfer.sheets import Sheet
from providers.kit.transfer.steps import BEFORE_SAVE
from providers.kit.transfer.verdicts import RESULTS
from shared_domain.codes import Code, Refused

_ORDERS = {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}
_DOING = {
    "reading": "Reading the file",
    "sorting": "Reading the columns",
    "checking": "Checking the rows",
    "summing": "Checking the rows",
    "saving": "Saving",
    "finishing": "Saving",
    "undoing": "Checking again",
}


def sheet_named(app: Provider, plural: str) -> Sheet:
    if plural not in app.sheets:
        raise Refused(f"{app.label} cannot import or export that.", Code.NOT_FOUND)
    return app.sheets[plural]


def place_of(plural: str, key: str = "") -> str:
    return place_with("/import", {"of": plural, "job": key})


def progress_of(job: Job) -> dict[str, Any] | None:
    """None while it waits for the person. `done` is None where the end is not known."""
    state, link, number = job.state, job.sheet.link, job.context.formats.number
    doing = (
        f"Finding the {link.noun}s in {link.owner}"
        if link and job.phase == "matching"
        else _DOING.get(job.phase)
    )
    if doing is None:
        return None
    if not state.total:
        rows = f": {number(state.rows)} rows" if job.phase == "reading" and state.rows else "…"
        return {"text": doing + rows, "done": None}
    return {
        "text": f"{doing}: {number(state.done)} of {number(state.total)}",
        "done": state.done / state.total,
    }


def _questions(job: Job) -> list[dict[str, Any]]:
    """Each way to read a doubtful cell, with what it would then mean."""
    state, formats, questions = job.state, job.context.formats, []
    if state.order.example:
        days = days_of(state.order.example[1])
        options = {
            order: (_ORDERS[order], format_date(day, "long", formats.locale)) for order, day in days.items()
        }
        questions.append(
            {"name": "order", "ask": "day or month first", "doubt": state.order, "options": options}
        )
    if state.mark.example:
        values = sorted(readings_of(str(state.mark.example[1])).items(), key=lambda each: each[1])
        options = {
            mark: (title, formats.typed(value.normalize()))
            for (mark, value), title in zip(values, ("A fraction", "Thousands"), strict=True)
        }
        questions.append(
            {"name": "mark", "ask": "a fraction or thousands", "doubt": state.mark, "options": options}
        )
    return questions


def _data(context: Context, query: Mapping[str, str]) -> Mapping[str, Any]:
    sheet = sheet_named(context.app, query.get("of", ""))
    job = Job.of(context, row) if (row := sheet.unfinished(context)) else None
    data: dict[str, Any] = {"sheet": sheet, "entity": sheet.entity, "job": job, "limits": limits}
    if not job:
        # The page was reloaded between the commit and its reply.
        saved = operations.find(context, query["job"]) if "job" in query else None
        return data | {"receipt": saved and saved.receipt}
    return data | {
        "state": job.state,
        "progress": progress_of(job),
        "open": job.phase in BEFORE_SAVE,
        "titles": [title or f"Column {at + 1}" for at, title in enumerate(job.state.titles)],
        "questions": _questions(job),
        "results": RESULTS,
        "obstacle": saving.obstacle(job),
    }


def offer_sheets(app: Provider, *sheets: Sheet) -> None:
    """Put Import and Export on these entities' lists."""
    app.sheets.update({sheet.entity.plural: sheet for sheet in sheets})
    app.pages["import"] = Page("import", "Import", "upload", "transfer/page.html", _data, listed=False)
