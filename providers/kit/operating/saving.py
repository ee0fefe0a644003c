"""Save: the checks that come before a write, and its one transaction. No tool reaches this."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy.exc import IntegrityError

from providers.kit.approvals import referring
from providers.kit.declaring.changes import apply
from providers.kit.declaring.context import Context
from providers.kit.declaring.tools import InvalidFields
from providers.kit.erasure import erasing
from providers.kit.operating import operations
from providers.kit.operating.calls import result_of
from providers.kit.operating.decisions import drifted, entered, shown, taken
from providers.kit.operating.forms import Form, Proposal
from providers.kit.operating.previews import preview_of
from providers.kit.serving import screens
from providers.kit.serving.screens import Notice, Screen, Shown
from shared_domain.claims import Approval, Challenge
from shared_domain.codes import Code, Refused, fault
from shared_domain.contracts import digest
from shared_domain.outcomes import Assurance, Receipt


@dataclass(frozen=True)
class Save:
    texts: dict[str, str]
    # That of the preview on the page.
    basis: str = ""
    approval: Approval | None = None


def _unsaved(form: Form, text: str) -> Screen:
    form.context.session.commit()
    return screens.form_screen(form, notice=Notice(text, "danger"))


def _stale(form: Form, what: str) -> Shown:
    context, operation = form.context, form.operation
    message = f"{what} changed since this form was shown, so nothing was saved."
    if operation.agent:
        operations.end(context, operation, "failed", error=fault(Code.STALE_PAGE_STATE, message))
        if operation.touched:
            Form(context, operations.heir(context, operation)).catch_up()
        return shown(context, operation)
    form.catch_up()
    return _unsaved(form, f"{message} Check it and save again.")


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


def _place_after(form: Form, proposal: Proposal, rows: list[Any]) -> str:
    entity, change = form.tool.entity, proposal.change
    if change.place or not entity:
        return change.place or form.operation.place
    gone = {id(effect.row) for effect in change.effects if effect.action == "delete"}
    if form.tool.many or (id(rows[0]) in gone and not rows[0].home):
        return f"/{entity.plural}"
    return entity.place(rows[0])


def commit(form: Form, proposal: Proposal, assurance: Assurance) -> None:
    """The write and its outcome go into one transaction."""
    context, operation, tool, change = form.context, form.operation, form.tool, proposal.change
    edits, rows, referred = form.edits(), _given(form, proposal), operation.state == "pending"
    if tool.needs == "approve" and not referred:
        referring.file(form, proposal, "Approved")
    operation.changes, operation.undoable = apply(context, change), tool.undoable
    operation.place = _place_after(form, proposal, rows)
    subject = (
        f"{len(rows)} {tool.entity.plural}" if tool.many and tool.entity else rows[0].label if rows else ""
    )
    receipt = Receipt(
        id=operation.key,
        summary=change.summary or f"{tool.title}: {subject}".removesuffix(": "),
        proposer=operation.agent or operation.operator_name,
        requester=operation.operator_name if referred else None,
        approver=context.person.name,
        assurance=assurance,
        edits=edits,
        saved_at=context.now,
    )
    result = result_of(context, tool, rows)
    if change.refused:
        result.data = {"refused": [{"label": label, "reason": reason} for label, reason in change.refused]}
    operations.end(context, operation, "saved", result=result, receipt=receipt)
    if change.then:
        change.then(operation)
    if change.erases:
        erasing.erase(context, change, operation)


def _approved(form: Form, proposal: Proposal, approval: Approval | None) -> Shown | Challenge:
    assurance: Assurance = "click"
    if form.needs_approval(proposal):
        challenge = _challenge(form, proposal)
        if approval is None:
            return challenge
        if (approval.key, approval.digest) != (challenge.key, challenge.digest):
            return _unsaved(
                form, "This is no longer what you approved, so nothing was saved. Save again to approve it."
            )
        assurance = approval.assurance
    if form.is_referred:
        referring.refer(form, proposal)
    elif proposal.change.instead:
        proposal.change.instead(form.operation, assurance)
    else:
        commit(form, proposal, assurance)
    return shown(form.context, form.operation)


def _try_save(form: Form, request: Save) -> Shown | Challenge:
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
            return shown(context, form.operation)
        return _unsaved(form, "Nothing was saved.")
    if request.basis.startswith(f"{proposal.values}.") and request.basis != proposal.basis:
        return _stale(form, "What this would do has")
    return _approved(form, proposal, request.approval)


def save(context: Context, key: str, request: Save) -> Shown | Challenge:
    """A `Challenge` means that nothing was saved yet: Root must approve exactly this first."""
    operation = taken(context, key)
    ended = drifted(context, operation)
    form = entered(context, operation, request.texts) if operation.tool in context.app.tools else None
    if ended or form is None:
        return shown(context, operation)
    try:
        answer = _try_save(form, request)
    except IntegrityError:
        # Taking the lock again rolls everything back, the typing included.
        if not (form := entered(context, taken(context, key), request.texts)):
            return shown(context, operation)
        return _unsaved(
            form, "Nothing was saved: another record holds the same value, or depends on this one."
        )
    context.session.commit()
    return answer
