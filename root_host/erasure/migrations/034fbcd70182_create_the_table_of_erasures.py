"""Create the table of erasures"""

import sqlalchemy as sa
from alembic import op

revision = "034fbcd70182"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "due_erasure",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("workspace", sa.String(), nullable=False),
        sa.Column("records", sa.JSON(), nullable=False),
        sa.Column("names", sa.JSON(), nullable=False),
        sa.Column("told_at", sa.Float(), nullable=False),
        sa.Column("runs", sa.JSON(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_due_erasure")),
    )
