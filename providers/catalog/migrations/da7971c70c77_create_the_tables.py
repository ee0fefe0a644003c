"""Create the tables"""

import sqlalchemy as sa
from alembic import op

revision = "da7971c70c77"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "customer_order",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("search_text", sa.String(), nullable=False),
        sa.Column("number", sa.String(), nullable=False),
        sa.Column("customer", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("customer_id", sa.String(), nullable=True),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("currency", sa.String(), nullable=False),
        sa.Column("shipping", sa.BigInteger(), nullable=False),
        sa.Column("tax", sa.BigInteger(), nullable=False),
        sa.Column("discount", sa.BigInteger(), nullable=False),
        sa.Column("total", sa.BigInteger(), nullable=False),
        sa.Column("refunded_elsewhere", sa.BigInteger(), nullable=False),
        sa.Column("shipment_status", sa.String(), nullable=True),
        sa.Column("carrier", sa.String(), nullable=False),
        sa.Column("tracking_number", sa.String(), nullable=False),
        sa.Column("promised_date", sa.Date(), nullable=True),
        sa.Column("delivered_date", sa.Date(), nullable=True),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("delivered_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_customer_order")),
        sa.UniqueConstraint("workspace", "number", name=op.f("uq_customer_order_workspace_number")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("customer_order", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_customer_order_workspace"), ["workspace"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_customer_order_workspace_customer_id"), ["workspace", "customer_id"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_customer_order_workspace_due_at"),
            ["workspace", "due_at"],
            unique=False,
            sqlite_where=sa.text("due_at IS NOT NULL AND (delivered_at IS NULL OR delivered_at > due_at)"),
            postgresql_where=sa.text(
                "due_at IS NOT NULL AND (delivered_at IS NULL OR delivered_at > due_at)"
            ),
        )
        batch_op.create_index(
            batch_op.f("ix_customer_order_workspace_status"), ["workspace", "status"], unique=False
        )

    op.create_table(
        "order_counter",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("next_number", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_order_counter")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("order_counter", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_order_counter_workspace"), ["workspace"], unique=False)

    op.create_table(
        "product",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("search_text", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("sku", sa.String(), nullable=False),
        sa.Column("price", sa.BigInteger(), nullable=False),
        sa.Column("currency", sa.String(), nullable=False),
        sa.Column("archived", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_product")),
        sa.UniqueConstraint("workspace", "sku", name=op.f("uq_product_workspace_sku")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("product", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_product_workspace"), ["workspace"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_product_workspace_archived"), ["workspace", "archived"], unique=False
        )

    op.create_table(
        "order_line",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("search_text", sa.String(), nullable=False),
        sa.Column("order_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("sku", sa.String(), nullable=False),
        sa.Column("quantity", sa.Integer(), nullable=False),
        sa.Column("price", sa.BigInteger(), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("currency", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["order_id"], ["customer_order.id"], name=op.f("fk_order_line_order_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_order_line")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("order_line", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_order_line_order_id_workspace"), ["order_id", "workspace"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_order_line_workspace"), ["workspace"], unique=False)

    op.create_table(
        "shipment_event",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("order_id", sa.Integer(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["order_id"], ["customer_order.id"], name=op.f("fk_shipment_event_order_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_shipment_event")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("shipment_event", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_shipment_event_order_id_workspace"), ["order_id", "workspace"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_shipment_event_workspace"), ["workspace"], unique=False)
