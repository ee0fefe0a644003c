"""Create the grants"""

import sqlalchemy as sa
from alembic import op

revision = "051c97521029"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "added_provider",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("label", sa.String(), nullable=False),
        sa.Column("origin", sa.String(), nullable=False),
        sa.Column("icon", sa.String(), nullable=False),
        sa.Column("tint", sa.String(), nullable=False),
        sa.Column("keys", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_added_provider")),
    )
    op.create_table(
        "custom_site",
        sa.Column("account", sa.String(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("workspace", sa.String(), nullable=False),
        sa.Column("label", sa.String(), nullable=False),
        sa.Column("origin", sa.String(), nullable=False),
        sa.Column("path", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("account", "id", name=op.f("pk_custom_site")),
    )
    with op.batch_alter_table("custom_site", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_custom_site_workspace"), ["workspace"], unique=False)

    op.create_table(
        "disabled_tool",
        sa.Column("provider", sa.String(), nullable=False),
        sa.Column("tool", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("provider", "tool", name=op.f("pk_disabled_tool")),
    )
    op.create_table(
        "granted_call",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("workspace", sa.String(), nullable=False),
        sa.Column("account", sa.String(), nullable=False),
        sa.Column("contract", sa.JSON(), nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("outcome", sa.JSON(), nullable=False),
        sa.Column("reply", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_granted_call")),
    )
    with op.batch_alter_table("granted_call", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_granted_call_account"), ["account"], unique=False)
        batch_op.create_index(batch_op.f("ix_granted_call_created_at"), ["created_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_granted_call_workspace"), ["workspace"], unique=False)

    op.create_table(
        "tool_grant",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("workspace", sa.String(), nullable=False),
        sa.Column("account", sa.String(), nullable=False),
        sa.Column("provider", sa.String(), nullable=False),
        sa.Column("provider_label", sa.String(), nullable=False),
        sa.Column("origin", sa.String(), nullable=False),
        sa.Column("tool", sa.String(), nullable=False),
        sa.Column("fingerprint", sa.String(), nullable=False),
        sa.Column("contract", sa.JSON(), nullable=False),
        sa.Column("asks", sa.Boolean(), nullable=False),
        sa.Column("assurance", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("used_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_tool_grant")),
    )
    with op.batch_alter_table("tool_grant", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_tool_grant_account"), ["account"], unique=False)
        batch_op.create_index(batch_op.f("ix_tool_grant_workspace"), ["workspace"], unique=False)
