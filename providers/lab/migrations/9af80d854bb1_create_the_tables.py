"""Create the tables"""

import sqlalchemy as sa
from alembic import op

revision = "9af80d854bb1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "lab_call",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("operator", sa.String(), nullable=False),
        sa.Column("agent", sa.String(), nullable=False),
        sa.Column("tool", sa.String(), nullable=False),
        sa.Column("arguments", sa.JSON(none_as_null=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_lab_call")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("lab_call", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_lab_call_workspace"), ["workspace"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_lab_call_workspace_operator"), ["workspace", "operator"], unique=False
        )

    op.create_table(
        "lab_note",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("author", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_lab_note")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("lab_note", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_lab_note_workspace"), ["workspace"], unique=False)
