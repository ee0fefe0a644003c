"""Keep erasures until Root confirms them, and find a request by its workspace and key"""

import sqlalchemy as sa
from alembic import op

revision = "7b1c9e04a6d2"
down_revision = "e425b5d83a4b"


def upgrade() -> None:
    op.create_table(
        "untold_erasure",
        sa.Column("workspace", sa.String(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("records", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("workspace", "key", name=op.f("pk_untold_erasure")),
    )
    op.drop_index(op.f("ix_kit_request_key"), "kit_request")
    op.create_index(op.f("ix_kit_request_workspace_key"), "kit_request", ["workspace", "key"], unique=True)
