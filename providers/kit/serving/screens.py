"""What a window shows at each place. A place is a path and query inside the provider."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import parse_qsl, urlencode

from providers.kit.declaring.context import Context
from providers.kit.declaring.entities import PAGE_SIZE, Entity, Found
from providers.kit.declaring.rows import Record
from providers.kit.declaring.tools import InvalidFields
from providers.kit.operating import operations
from providers.kit.operating.forms import Form, Proposal
from providers.kit.operating.operations import Operation
from shared_domain.codes import Code, Refused
from shared_domain.snapshots import MAX_RECORDS

_ENDINGS = {
    "pending": "Sent for approval. Nothing is written until an approver agrees.",
    "approved": "Approved, and saved.",
    "rejected": "Rejected. Nothing was saved.",
    "expired": "Nobody answered in time.",
    "withdrawn": "This was withdrawn.",
}


@dataclass(frozen=True)
class Notice:
    text: str
    tone: str = "info"
    saved: Operation | None = None


@dataclass(frozen=True)
class Screen:
    place: str
    templates: list[str]
    data: Mapping[str, Any] = field(default_factory=dict)
    tab: str = ""
    selected: Record | None = None
    operation: Operation | None = None
    notice: Notice | None = None


# An operation stands for whatever its place shows, which is worked out only if it is drawn.
Shown = Screen | Operation


def place_with(path: str, query: Mapping[str, object]) -> str:
    given = {name: value for name, value in query.items() if value not in (None, "")}
    return f"{path}?{urlencode(given)}" if given else path


def place_of(operation: Operation) -> str:
    return f"/op/{operation.key}"


def listing(context: Context, entity: Entity[Any], found: Found[Any], path: str = "", **data: Any) -> Screen:
    path = path or f"/{entity.plural}"
    data = {
        "entity": entity,
        "found": found,
        "path": path,
        "mode": "browse",
        "many": False,
        "picked": None,
    } | data
    if entity.listing:
        data |= entity.listing(found.criteria, context)
    return Screen(
        place_with(path, found.criteria), [f"{entity.plural}/list.html", "kit/list.html"], data, entity.plural
    )


def record(context: Context, entity: Entity[Any], row: Record) -> Screen:
    if row.home:
        return at(context, row.home)
    data = {"entity": entity, "record": row, **(entity.page(row, context) if entity.page else {})}
    templates = [f"{entity.plural}/record.html", "kit/record.html"]
    return Screen(entity.place(row), templates, data, entity.plural, selected=row)


def preview_data(form: Form, proposal: Proposal | None = None) -> dict[str, Any]:
    try:
        return {"form": form, "proposal": proposal or form.propose(), "refusal": None}
    except InvalidFields:
        return {"form": form, "proposal": None, "refusal": None}
    except Refused as refusal:
        return {"form": form, "proposal": None, "refusal": refusal.fault.message}


def form_screen(
    form: Form,
    errors: Mapping[str, str] | None = None,
    notice: Notice | None = None,
    proposal: Proposal | None = None,
) -> Screen:
    operation, entity = form.operation, form.tool.entity
    templates = [f"forms/{operation.tool}.html", "kit/form.html"]
    data = preview_data(form, proposal) | {"errors": errors or {}}
    return Screen(
        place_of(operation), templates, data, entity.plural if entity else "", None, operation, notice
    )


def _picking(
    context: Context, entity: Entity[Any], many: bool, criteria: dict[str, str], path: str, **data: Any
) -> Screen:
    found = entity.find(context, criteria, MAX_RECORDS if many else PAGE_SIZE)
    return listing(context, entity, found, path, many=many, **data)


def _chooser(context: Context, type_: str, query: dict[str, str]) -> Screen:
    """The list in which a person picks for another app's form, with the open record on top."""
    entity = context.app.entity_typed(type_.removesuffix("[]"))
    current = context.by_id(entity.model, [query.get("current")])
    data = {"mode": "choose", "current": current[0] if current else None}
    screen = _picking(context, entity, type_.endswith("[]"), query, f"/choose/{type_}", **data)
    return replace(screen, templates=["kit/chooser.html"])


def operation_screen(context: Context, operation: Operation, query: dict[str, str] | None = None) -> Screen:
    tool = context.app.tools.get(operation.tool)
    if operation.is_open and tool and tool.entity and tool.kind == "select":
        criteria = query or operation.proposed["from"]
        screen = _picking(context, tool.entity, tool.many, criteria, place_of(operation), mode="pick")
        return replace(screen, operation=operation)
    if operation.is_open:
        return form_screen(Form(context, operation))
    if receipt := operation.receipt:
        return replace(at(context, operation.place), notice=Notice(receipt.summary, "ok", operation))
    error = operation.outcome.get("error")
    text = _ENDINGS.get(operation.state) or (error and error["message"])
    if (heir := operations.find(context, operations.heir_key(operation.key))) and heir.is_open:
        return form_screen(Form(context, heir), notice=Notice(f"{text} This form is now your own draft."))
    return replace(
        at(context, operation.place),
        notice=Notice(text, "ok" if operation.state == "approved" else "info") if text else None,
    )


def _route(context: Context, place: str) -> Screen:
    app, (path, _, asked) = context.app, place.partition("?")
    if "%00" in asked:
        raise Refused("An address may not hold a NUL character.", Code.INVALID_INPUT)
    query = dict(parse_qsl(asked, keep_blank_values=True))
    head, _, rest = path.strip("/").partition("/")
    head = head or next(iter(app.entities or app.pages))
    if head == "op" and (operation := operations.find(context, rest)):
        return operation_screen(context, operation, query)
    if head == "choose":
        return _chooser(context, rest, query)
    # Other apps know a record by its type, not by this app's word for the list.
    if entity := app.entity_typed(head) if "." in head else app.entities.get(head):
        if rest:
            return record(context, entity, context.get(entity.model, rest))
        picked = query.pop("picked", None)
        return listing(context, entity, entity.find(context, query), picked=picked)
    if page := app.pages.get(head):
        return Screen(place_with(f"/{head}", query), [page.template], page.data(context, query), head)
    raise Refused("There is no such page.", Code.NOT_FOUND)


def at(context: Context, place: str | Operation) -> Screen:
    try:
        return _route(context, place) if isinstance(place, str) else operation_screen(context, place)
    except Refused as refusal:
        return Screen("/", ["kit/missing.html"], {"reason": refusal.fault.message})


def resumed(context: Context, place: str) -> Screen:
    """After a reload: the draft that the person was in, else what the agent waits on, else the place."""
    screen = at(context, place)
    if screen.operation and (screen.operation.touched or screen.operation.agent):
        return screen
    waiting = [each for each in operations.pending(context) if each.agent]
    return at(context, waiting[0]) if waiting else screen
