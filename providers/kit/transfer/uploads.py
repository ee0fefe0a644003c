"""Begins an import, and copies the file's rows into the database."""

import secrets
from contextlib import suppress
from itertools import islice
from typing import IO

from sqlalchemy import insert

from providers.kit.declaring.context import Context
from providers.kit.transfer import checking, jobs
from providers.kit.transfer.cells import text_of
from providers.kit.transfer.files import table_in
from providers.kit.transfer.headers import suggest
from providers.kit.transfer.jobs import BATCH, Job, Overtaken
from providers.kit.transfer.sheets import Sheet
from providers.kit.transfer.state import State
from providers.kit.transfer.tables import ImportJob, ImportRow
from shared_domain.codes import Code, Refused
from shared_domain.roles import require


def begin(context: Context, sheet: Sheet, name: str) -> Job:
    context.lock()
    if sheet.unfinished(context):
        raise Refused(f"Finish or discard your other import of {sheet.entity.plural} first.")
    row = ImportJob(
        key=f"import-{secrets.token_hex(8)}",
        workspace=context.person.workspace,
        operator=context.person.operator,
        sheet=sheet.entity.plural,
        phase="reading",
        state=State(file=text_of(name)[:200]).model_dump(mode="json"),
        touched_at=context.now,
    )
    context.session.add(row)
    context.session.commit()
    return Job.of(context, row)


def _copy(job: Job, file: IO[bytes]) -> None:
    state, sheet = job.state, job.sheet
    with table_in(file, sheet.columns, sheet.entity.plural) as table:
        state.tab, state.header_line, state.titles = table.tab, table.header.line, table.header.titles
        state.examples = [""] * len(state.titles)
        while rows := list(islice(table.rows, BATCH)):
            for at in (at for at, example in enumerate(state.examples) if not example):
                filled = (cells[at] for _, cells in rows if at < len(cells) and cells[at] != "")
                state.examples[at] = text_of(next(filled, ""))[:60]
            state.rows += len(rows)
            job.claim()
            job.execute(
                insert(ImportRow), [{"job": job.key, "line": line, "cells": cells} for line, cells in rows]
            )
            job.commit()
    if not state.rows:
        raise Refused("The file has column titles, but no rows below them.", Code.INVALID_INPUT)
    state.mapping = suggest(state.titles, sheet.columns)
    job.claim()
    job.analyse(ImportRow)
    checking.restart(job)
    job.commit()


def expecting(context: Context, key: str) -> Job:
    require(context.person.role, "write")
    job = jobs.find(context, key)
    if not job or job.phase != "reading" or job.state.rows:
        raise Refused("No import is waiting for this file.", Code.NOT_FOUND)
    context.session.rollback()
    return job


def receive(context: Context, key: str, file: IO[bytes]) -> None:
    """An import that is discarded meanwhile just stops. One whose file is refused is discarded."""
    job = expecting(context, key)
    try:
        with suppress(Overtaken):
            _copy(job, file)
    except Exception:
        jobs.discard(context, key)
        raise
