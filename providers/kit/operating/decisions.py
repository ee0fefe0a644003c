"""The person's side: starting a form, typing, picking and rejecting. No tool reaches these."""

import secrets

from providers.kit.declaring.context import Context
from providers.kit.operating import operations
from providers.kit.operating.calls import result_of
from providers.kit.operating.forms import Form
from providers.kit.operating.operations import Operation
from providers.kit.serving import screens
from providers.kit.serving.screens import Shown
from shared_domain.codes import Code, Refused, fault
from shared_domain.roles import require
from shared_domain.schemas import Json
from shared_domain.snapshots import MAX_RECORDS


def taken(context: Context, key: str) -> Operation:
    if operation := operations.take(context, key):
        return operation
    raise Refused("This form no longer exists.", Code.NOT_FOUND)


def shown(context: Context, operation: Operation) -> Shown:
    context.session.commit()
    return operation


def begin(
    context: Context, name: str, records: dict[str, list[Json]], texts: dict[str, str], back: str
) -> Shown:
    """Open an empty form, or one that starts from these snapshots and texts."""
    require(context.person.role, context.app.tools[name].opens_with)
    context.lock()
    for unused in operations.pending(context):
        if unused.state == "draft" and not unused.touched:
            context.session.delete(unused)
    operation = operations.add(context, f"own-{secrets.token_hex(10)}", name, "draft", place=back)
    form = Form(context, operation)
    for field, snapshots in records.items():
        form.put(field, snapshots)
    operation.proposed, operation.entered, operation.touched = operation.entered | texts, {}, False
    form.hold()
    operation.question = form.tool.title
    return shown(context, operation)


def entered(context: Context, operation: Operation, texts: dict[str, str]) -> Form | None:
    """Store what was typed. If the agent's form ended under the person's hands, it goes to their draft."""
    if operation.closed:
        return None
    if not operation.is_open:
        operation = operations.heir(context, operation)
    if not operation.is_open:
        return None
    form = Form(context, operation)
    form.enter(texts)
    return form


def enter(context: Context, key: str, texts: dict[str, str]) -> Form | None:
    form = entered(context, taken(context, key), texts)
    context.session.commit()
    return form


def put(context: Context, key: str, field: str, records: list[Json]) -> Shown:
    operation = taken(context, key)
    if form := entered(context, operation, {}):
        form.put(field, records)
    return shown(context, operation)


def reject(context: Context, key: str) -> Shown:
    operation = taken(context, key)
    if operation.state == "draft":
        context.session.delete(operation)
        context.session.commit()
        return screens.at(context, operation.place)
    if operation.is_open:
        operations.end(
            context, operation, "rejected", error=fault(Code.REJECTED_BY_USER, "The operator rejected it.")
        )
    return shown(context, operation)


def drifted(context: Context, operation: Operation) -> bool:
    tool = context.app.tools.get(operation.tool)
    if operation.state == "waiting" and (tool is None or tool.contract.fingerprint != operation.fingerprint):
        error = fault(
            Code.TOOL_DRIFT, f"{operation.tool} changed while it waited, so it was not carried out."
        )
        operations.end(context, operation, "failed", error=error)
    return not operation.is_open


def pick(context: Context, key: str, ids: list[str]) -> Shown:
    """No ids means that none of the rows is the right one."""
    operation = taken(context, key)
    if drifted(context, operation):
        return shown(context, operation)
    tool = context.app.tools[operation.tool]
    if tool.kind != "select" or not tool.entity or len(ids) > (MAX_RECORDS if tool.many else 1):
        raise Refused("That is not a pick that was asked for.", Code.INVALID_INPUT)
    # One query for them all. The session holds its rows weakly, hence the variable.
    _loaded = context.by_id(tool.entity.model, ids)
    if rows := [context.get(tool.entity.model, id_) for id_ in dict.fromkeys(ids)]:
        if not tool.many:
            operation.place = tool.entity.place(rows[0])
        operations.end(context, operation, "picked", result=result_of(context, tool, rows, "person"))
    else:
        operations.end(
            context, operation, "failed", error=fault(Code.NO_MATCH, "None of these was the right one.")
        )
    return shown(context, operation)
