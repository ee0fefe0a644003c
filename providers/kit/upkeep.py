"""Ends overdue waits and prunes old operations, a little at each sign-in."""

from sqlmodel import col, select

from providers.kit import operations
from providers.kit.context import Context
from providers.kit.operations import Operation

BATCH = 500


def sweep(context: Context) -> None:
    """Needs the workspace's lock."""
    due = select(Operation).where(
        Operation.workspace == context.person.workspace, col(Operation.expires_at) <= context.now
    )
    for operation in context.session.exec(due.limit(BATCH)).all():
        if operation.is_awaited:
            operations.expire(context, operation)
        elif operation.receipt or (operation.agent and operation.is_write):
            # Root may not have heard the outcome yet, however long ago it was.
            operation.forget_form()
            operation.changes, operation.undoable, operation.expires_at = [], False, None
        else:
            context.session.delete(operation)
