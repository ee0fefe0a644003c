"""What the import page asks of its server, and what another app's import asks of this one."""

from contextlib import suppress
from itertools import groupby, islice

from providers.kit.declaring.context import Context
from providers.kit.operating import operations
from providers.kit.serving import screens
from providers.kit.serving.requests import Body, request
from providers.kit.serving.service import Service
from providers.kit.transfer import checking, jobs, page, saving, steps, uploads
from providers.kit.transfer.jobs import Overtaken
from shared_domain.claims import Parcel
from shared_domain.codes import Code, Refused
from shared_domain.roles import require
from shared_domain.schemas import Json


def _standing(service: Service, context: Context, body: Body, key: str, seen: str = "") -> Json:
    """How the import stands now. The page gets a new view unless it has `seen` this phase."""
    context.session.rollback()
    job = jobs.find(context, key)
    phase = job.phase if job else "gone"
    reply: Json = {"key": key, "phase": phase, "progress": job and page.progress_of(job)}
    if job and job.sheet.link and phase == "matching":
        link = job.sheet.link
        reply["turn"] = str(job.turn)
        reply["match"] = {"entity": link.card.entity, "field": link.field, "values": checking.wanted(job)}
    if phase == seen:
        return reply
    saved = operations.find(context, key)
    place = screens.place_of(saved) if saved else page.place_of(body.entity, key)
    return reply | service.show(context, screens.at(context, place))


@request
def import_begin(service: Service, context: Context, body: Body) -> Json:
    """`field` is the name of the file, which the page then uploads."""
    require(context.person.role, "write")
    job = uploads.begin(context, page.sheet_named(service.app, body.entity), body.field)
    return _standing(service, context, body, job.key)


@request
def import_step(service: Service, context: Context, body: Body) -> Json:
    """`field` is the phase on screen. `parcel` answers the match that was asked for in turn `basis`."""
    require(context.person.role, "write")
    if job := jobs.find(context, body.key):
        if job.sheet.link and job.phase == "matching" and body.basis == str(job.turn):
            with suppress(Overtaken):
                checking.match(job, job.sheet.link, service.delivered(context, body.parcel))
        else:
            steps.advance(job)
    return _standing(service, context, body, body.key, body.field)


@request
def import_choose(service: Service, context: Context, body: Body) -> Json:
    require(context.person.role, "write")
    if (job := jobs.take(context, body.key)) and job.phase in steps.BEFORE_SAVE:
        steps.choose(job, body.texts)
        job.commit()
        steps.advance(job)
    return _standing(service, context, body, body.key)


@request
def import_save(service: Service, context: Context, body: Body) -> Json:
    """`basis` names the preview on screen. A second Save finds the first under way, or done."""
    require(context.person.role, "write")
    if (job := jobs.take(context, body.key)) and job.phase in steps.BEFORE_SAVE:
        if body.basis == str(job.state.round):
            steps.choose(job, body.texts)
            saving.start(job)
        else:
            job.state.notice = (
                "This import was changed elsewhere, so nothing was saved. Check it and save again."
            )
        job.commit()
        steps.advance(job)
    return _standing(service, context, body, body.key)


@request
def import_discard(service: Service, context: Context, body: Body) -> Json:
    jobs.discard(context, body.key)
    if job := jobs.find(context, body.key):
        steps.advance(job)
    return _standing(service, context, body, body.key)


@request
def match(service: Service, context: Context, body: Body) -> Json:
    """Seal the records whose `field` is one of `ids`, for Root. Two show that a value is shared."""
    entity, person = service.app.entity_typed(body.entity), context.person
    sheet = service.app.sheets.get(entity.plural)
    if not sheet or not sheet.matchable or body.field != sheet.key:
        raise Refused(f"{service.app.label} does not look up {entity.plural} by that field.", Code.FORBIDDEN)
    wanted = context.query(entity.model, sheet.stored_key.in_({sheet.key_of(each) for each in body.ids}))
    rows = groupby(
        context.session.exec(wanted.order_by(sheet.stored_key)), lambda row: getattr(row, sheet.key)
    )
    records = [entity.snapshot(context, row, "only_match") for _, same in rows for row in islice(same, 2)]
    claims = Parcel(workspace=person.workspace, operator=person.operator, records=records)
    return {"parcel": service.sealer.seal("parcel", claims)}
