"""Create the tables"""

import sqlalchemy as sa
from alembic import op

revision = "86cb355a6516"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "compensation_policy",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("currency", sa.String(), nullable=False),
        sa.Column("delay_hours", sa.Integer(), nullable=False),
        sa.Column("usual_credit", sa.BigInteger(), nullable=False),
        sa.Column("cap_per_order", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_compensation_policy")),
        sa.UniqueConstraint("workspace", "currency", name=op.f("uq_compensation_policy_workspace_currency")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("compensation_policy", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_compensation_policy_workspace"), ["workspace"], unique=False)

    op.create_table(
        "ledger_entry",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("search_text", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("currency", sa.String(), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("customer", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("customer_id", sa.String(), nullable=True),
        sa.Column("order_id", sa.String(), nullable=False),
        sa.Column("order_number", sa.String(), nullable=False),
        sa.Column("refundable", sa.BigInteger(), nullable=False),
        sa.Column("order_version", sa.Integer(), nullable=False),
        sa.Column("case_id", sa.Integer(), nullable=True),
        sa.Column("reverses_id", sa.Integer(), nullable=True),
        sa.Column("requested_by", sa.String(), nullable=False),
        sa.Column("approved_by", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_ledger_entry")),
        sa.UniqueConstraint("workspace", "reverses_id", name=op.f("uq_ledger_entry_workspace_reverses_id")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("ledger_entry", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_ledger_entry_workspace"), ["workspace"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_ledger_entry_workspace_case_id"), ["workspace", "case_id"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_ledger_entry_workspace_customer_id"), ["workspace", "customer_id"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_ledger_entry_workspace_kind"), ["workspace", "kind"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_ledger_entry_workspace_order_number"), ["workspace", "order_number"], unique=False
        )

    op.create_table(
        "support_case",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("search_text", sa.String(), nullable=False),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("description", sa.String(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("priority", sa.String(), nullable=False),
        sa.Column("customer", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("customer_id", sa.String(), nullable=True),
        sa.Column("order", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("product", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("opened_by", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_support_case")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("support_case", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_support_case_workspace"), ["workspace"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_support_case_workspace_customer_id"), ["workspace", "customer_id"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_support_case_workspace_priority"), ["workspace", "priority"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_support_case_workspace_status"), ["workspace", "status"], unique=False
        )

    op.create_table(
        "case_event",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("case_id", sa.Integer(), nullable=False),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("action", sa.String(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["case_id"], ["support_case.id"], name=op.f("fk_case_event_case_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_case_event")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("case_event", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_case_event_case_id_workspace"), ["case_id", "workspace"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_case_event_workspace"), ["workspace"], unique=False)
