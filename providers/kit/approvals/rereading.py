"""Money is granted on other apps' records as they are now, so its Save has their owners read them again."""

from datetime import datetime, timedelta

from providers.kit.approvals.referrals import Request
from providers.kit.declaring.context import Context
from providers.kit.operating import operations
from providers.kit.operating.decisions import entered, shown, taken
from providers.kit.operating.forms import Form
from providers.kit.serving import screens
from providers.kit.serving.screens import Notice, Shown
from shared_domain.codes import Code, fault
from shared_domain.schemas import Json

# Good enough to ask for the password on. The Save that brings the approval always reads again.
RECENT = timedelta(minutes=1)
_CONTENT = ("version", "label", "fields")
_ON_A_REQUEST = ("approve_request", "amend_request")


def _deciding(context: Context, key: str) -> Form | None:
    """The write for approvers that saving this form decides: itself, or the request that it is about."""
    operation = operations.find(context, key)
    if not operation or not operation.is_open or operation.tool not in context.app.tools:
        return None
    if context.app.tools[operation.tool].needs == "approve":
        return Form(context, operation)
    if operation.tool in _ON_A_REQUEST:
        form = Form(context, operation)
        for request in context.by_id(
            Request, [each["id"] for each in form.records(form.tool.slots["request"])]
        ):
            asked = operations.load(context, request.key)
            if asked and asked.state == "pending" and asked.tool in context.app.tools:
                return Form(context, asked)
    return None


def _copies(form: Form | None) -> dict[str, list[Json]]:
    slots = form.tool.slots.values() if form else ()
    return {slot.name: records for slot in slots if form and slot.foreign and (records := form.records(slot))}


def due(context: Context, key: str, approved: bool) -> list[list[Json]]:
    """The snapshots that must be read again before this Save, field by field."""
    form = _deciding(context, key)
    copies = list(_copies(form).values())
    is_first_click = form and form.operation.key == key and not approved
    taken_at = (datetime.fromisoformat(each["taken_at"]) for records in copies for each in records)
    return [] if is_first_click and all(context.now - each < RECENT for each in taken_at) else copies


def _renewed(form: Form, fresh: list[Json]) -> list[Json]:
    """Put the fresh snapshots in the place of the form's, and give those that have none."""
    by_id, gone = {(each["entity"], each["id"]): each for each in fresh}, []
    for name, copies in _copies(form).items():
        records = []
        for copy in copies:
            if not (record := by_id.get((copy["entity"], copy["id"]))):
                gone.append(copy)
            elif record["version"] < copy["version"] or all(record[part] == copy[part] for part in _CONTENT):
                records.append(copy)
            else:
                records.append(record | {"picked_by": copy.get("picked_by")})
        # A list goes on without what is gone, unless nothing would be left.
        if records:
            # As an edit, which the receipt then lists.
            part = "entered" if name in form.operation.entered or len(records) < len(copies) else "proposed"
            value = records if form.tool.slots[name].many else records[0]
            setattr(form.operation, part, getattr(form.operation, part) | {name: value})
    return gone


def renew(context: Context, key: str, fresh: list[Json], texts: dict[str, str]) -> Shown | None:
    """Store what the owners gave. A screen says why the Save cannot go on."""
    operation = taken(context, key)
    deciding = _deciding(context, key)
    gone = _renewed(deciding, fresh) if deciding else []
    if not gone:
        context.session.commit()
        return None
    names = ", ".join(each["label"] for each in gone[:5]) + (" and others" if len(gone) > 5 else "")
    verb, owner = "has" if len(gone) == 1 else "have", gone[0]["provider"].capitalize()
    message = f"{names} {verb} been deleted in {owner}, so nothing was saved."
    form = entered(context, operation, texts)
    if operation.agent or not form:
        operations.end(context, operation, "failed", error=fault(Code.SNAPSHOT_STALE, message))
        return shown(context, operation)
    context.session.commit()
    return screens.form_screen(form, notice=Notice(message, "danger"))
