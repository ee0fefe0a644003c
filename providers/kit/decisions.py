"""The person's side: starting a form, typing, picking, rejecting and saving. No tool reaches these."""

import secrets
from dataclasses import dataclass
from typing import Any

from providers.kit import operations, screens
from providers.kit.calls import result_of
from providers.kit.changes import apply
from providers.kit.context import Context
from providers.kit.forms import Form, Proposal
from providers.kit.operations import Operation
from providers.kit.previews import preview_of
from providers.kit.screens import Notice, Screen
from providers.kit.tools import InvalidFields
from shared_domain.claims import Approval, Challenge
from shared_domain.codes import Code, Refused, fault
from shared_domain.contracts import digest
from shared_domain.outcomes import Assurance, Receipt
from shared_domain.schemas import Json
from shared_domain.snapshots import MAX_RECORDS


def _taken(context: Context, key: str) -> Operation:
    if operation := operations.take(context, key):
        return operation
    raise Refused("This form no longer exists.", Code.NOT_FOUND)


def _shown(context: Context, operation: Operation) -> Screen:
    context.session.commit()
    return screens.at(context, screens.place_of(operation))


def begin(context: Context, name: str, records: dict[str, list[Json]], back: str = "/") -> Screen:
    """Open an empty form, or one that starts from these snapshots."""
    context.lock()
    for unused in operations.pending(context):
        if unused.state == "draft" and not unused.touched:
            context.session.delete(unused)
    operation = operations.add(context, f"own-{secrets.token_hex(10)}", name, "draft", place=back)
    form = Form(context, operation)
    for field, snapshots in records.items():
        form.put(field, snapshots)
    operation.proposed, operation.entered, operation.touched = operation.entered, {}, False
    operation.question = form.tool.title
    return _shown(context, operation)


def _entered(context: Context, operation: Operation, texts: dict[str, str]) -> Form | None:
    """Store what was typed. If the agent's form ended under the person's hands, it goes to their draft."""
    if not operation.is_open:
        if operation.state in ("saved", "rejected", "picked"):
            return None
        operation = operations.heir(context, operation)
    if not operation.is_open:
        return None
    form = Form(context, operation)
    form.enter(texts)
    return form


def enter(context: Context, key: str, texts: dict[str, str]) -> Form | None:
    form = _entered(context, _taken(context, key), texts)
    context.session.commit()
    return form


def put(context: Context, key: str, field: str, records: list[Json]) -> Screen:
    operation = _taken(context, key)
    if form := _entered(context, operation, {}):
        form.put(field, records)
    return _shown(context, operation)


def reject(context: Context, key: str) -> Screen:
    operation = _taken(context, key)
    if operation.state == "draft":
        context.session.delete(operation)
        context.session.commit()
        return screens.at(context, operation.place)
    if operation.is_open:
        operations.end(
            context, operation, "rejected", error=fault(Code.REJECTED_BY_USER, "The operator rejected it.")
        )
    return _shown(context, operation)


def _drifted(context: Context, operation: Operation) -> bool:
    tool = context.app.tools.get(operation.tool)
    if operation.state == "waiting" and (tool is None or tool.contract.fingerprint != operation.fingerprint):
        error = fault(
            Code.TOOL_DRIFT, f"{operation.tool} changed while it waited, so it was not carried out."
        )
        operations.end(context, operation, "failed", error=error)
    return not operation.is_open


def pick(context: Context, key: str, ids: list[str]) -> Screen:
    """No ids means that none of the rows is the right one."""
    operation = _taken(context, key)
    if _drifted(context, operation):
        return _shown(context, operation)
    tool = context.app.tools[operation.tool]
    if tool.kind != "select" or not tool.entity or len(ids) > (MAX_RECORDS if tool.many else 1):
        raise Refused("That is not a pick that was asked for.", Code.INVALID_INPUT)
    if rows := [context.get(tool.entity.model, id_) for id_ in dict.fromkeys(ids)]:
        if not tool.many:
            operation.place = tool.entity.place(rows[0])
        operations.end(context, operation, "picked", result=result_of(context, tool, rows, "person"))
    else:
        operations.end(
            context, operation, "failed", error=fault(Code.NO_MATCH, "None of these was the right one.")
        )
    return _shown(context, operation)


@dataclass(frozen=True)
class Save:
    texts: dict[str, str]
    # That of the preview on the page.
    basis: str = ""
    approval: Approval | None = None


def _stale(form: Form, what: str) -> Screen:
    context, operation = form.context, form.operation
    message = f"{what} changed since this form was shown, so nothing was saved."
    if operation.agent:
        operations.end(context, operation, "failed", error=fault(Code.STALE_PAGE_STATE, message))
        if operation.touched:
            Form(context, operations.heir(context, operation)).catch_up()
        return _shown(context, operation)
    form.catch_up()
    context.session.commit()
    return screens.form_screen(form, notice=Notice(f"{message} Check it and save again.", "danger"))


def _challenge(form: Form, proposal: Proposal) -> Challenge:
    person, key = form.context.person, form.operation.key
    return Challenge(
        workspace=person.workspace,
        operator=person.operator,
        key=key,
        digest=digest([key, form.tool.contract.fingerprint, proposal.basis]),
        title=form.tool.title,
        lines=preview_of(form.context, proposal.change).lines(),
    )


def _given(form: Form, proposal: Proposal) -> list[Any]:
    """The records that the step gives: those that the change touches, or else the one it was asked about."""
    entity = form.tool.entity
    rows = [effect.row for effect in proposal.change.effects]
    rows += [getattr(proposal.input, name) for name in form.tool.slots if not form.tool.many]
    return list({id(row): row for row in rows if entity and isinstance(row, entity.model)}.values())


def _commit(form: Form, proposal: Proposal, assurance: Assurance) -> None:
    """The write and its outcome go into one transaction."""
    context, operation, tool, change = form.context, form.operation, form.tool, proposal.change
    edits, rows = form.edits(), _given(form, proposal)
    operation.changes = apply(context, change)
    gone = {id(effect.row) for effect in change.effects if effect.action == "delete"}
    subject = (
        f"{len(rows)} {tool.entity.plural}" if tool.many and tool.entity else rows[0].label if rows else ""
    )
    if change.place or not tool.entity:
        operation.place = change.place or operation.place
    elif tool.many or (id(rows[0]) in gone and not rows[0].home):
        operation.place = f"/{tool.entity.plural}"
    else:
        operation.place = tool.entity.place(rows[0])
    receipt = Receipt(
        id=operation.key,
        summary=change.summary or f"{tool.title}: {subject}".removesuffix(": "),
        proposer=operation.agent or context.person.name,
        approver=context.person.name,
        assurance=assurance,
        edits=edits,
        saved_at=context.now,
    )
    result = result_of(context, tool, rows)
    if change.refused:
        result.data = {"refused": [{"label": label, "reason": reason} for label, reason in change.refused]}
    operations.end(context, operation, "saved", result=result, receipt=receipt)


def _try_save(form: Form, request: Save) -> Screen | Challenge:
    context = form.context
    if changed := form.changed_since():
        return _stale(form, ", ".join(changed[:5]))
    try:
        proposal = form.propose()
    except InvalidFields as invalid:
        return screens.form_screen(form, invalid.fields)
    except Refused as refusal:
        # The person may still mend what they typed, but the agent's own values have had their answer.
        if form.operation.agent and not form.operation.entered:
            operations.end(context, form.operation, "failed", error=refusal.fault)
            return _shown(context, form.operation)
        return screens.form_screen(form, notice=Notice("Nothing was saved.", "danger"))
    if request.basis.startswith(f"{proposal.values}.") and request.basis != proposal.basis:
        return _stale(form, "What this would do has")
    assurance: Assurance = "click"
    if form.tool.approval or proposal.change.approval:
        challenge = _challenge(form, proposal)
        if request.approval is None:
            return challenge
        if (request.approval.key, request.approval.digest) != (challenge.key, challenge.digest):
            text = "This is no longer what you approved, so nothing was saved. Save again to approve it."
            return screens.form_screen(form, notice=Notice(text, "danger"))
        assurance = request.approval.assurance
    _commit(form, proposal, assurance)
    return _shown(context, form.operation)


def save(context: Context, key: str, request: Save) -> Screen | Challenge:
    """A `Challenge` means that nothing was saved yet: Root must approve exactly this first."""
    operation = _taken(context, key)
    ended = _drifted(context, operation)
    form = _entered(context, operation, request.texts) if operation.tool in context.app.tools else None
    if ended or form is None:
        return _shown(context, operation)
    answer = _try_save(form, request)
    context.session.commit()
    return answer
