"""Ends overdue waits and prunes old operations, a little at each sign-in."""

from sqlalchemy import Connection, inspect
from sqlmodel import col, select

from providers.kit.declaring.context import Context
from providers.kit.operating import operations
from providers.kit.operating.operations import Operation

BATCH = 500


def analyse(connection: Connection) -> None:
    """Without statistics a search with two filters may scan by the wrong one."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("PRAGMA analysis_limit=1000")
    for table in inspect(connection).get_table_names():
        # Those of a small table would mislead once it has grown.
        if connection.exec_driver_sql(f'SELECT 1 FROM "{table}" LIMIT 1 OFFSET 1000').first():
            connection.exec_driver_sql(f'ANALYZE "{table}"')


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
