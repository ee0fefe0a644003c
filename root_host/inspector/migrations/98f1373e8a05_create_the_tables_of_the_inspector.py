"""Create the tables of the inspector"""

import sqlalchemy as sa
from alembic import op

revision = "98f1373e8a05"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "approving_app",
        sa.Column("workspace", sa.String(), nullable=False),
        sa.Column("provider", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("workspace", "provider", name=op.f("pk_approving_app")),
    )
    op.create_table(
        "saved_playbook",
        sa.Column("operator", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("workspace", sa.String(), nullable=False),
        sa.Column("playbook", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("operator", "name", name=op.f("pk_saved_playbook")),
    )
    op.create_table(
        "run_entry",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("run_id", sa.String(), nullable=False),
        sa.Column("operator", sa.String(), nullable=False),
        sa.Column("created_at", sa.Float(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("final", sa.Boolean(), nullable=False),
        sa.Column("search_text", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], name=op.f("fk_run_entry_run_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_run_entry")),
        sa.UniqueConstraint("run_id", name=op.f("uq_run_entry_run_id")),
    )
    with op.batch_alter_table("run_entry", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_run_entry_operator_created_at"), ["operator", "created_at"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_run_entry_operator_final"), ["operator", "final"], unique=False)
