"""Create the library"""

import sqlalchemy as sa
from alembic import op

revision = "fd90558958d6"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "book",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("search_text", sa.String(), nullable=False),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("shelf", sa.String(), nullable=False),
        sa.Column("code", sa.String(), nullable=True),
        sa.Column("due", sa.Date(), nullable=True),
        sa.Column("donor", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("donor_id", sa.String(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_book")),
        sa.UniqueConstraint("workspace", "code", name=op.f("uq_book_workspace_code")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("book", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_book_donor_id"), ["donor_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_book_workspace"), ["workspace"], unique=False)

    op.create_table(
        "library_rules",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("loan_days", sa.Integer(), nullable=False),
        sa.Column("edits", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_library_rules")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("library_rules", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_library_rules_workspace"), ["workspace"], unique=False)

    op.create_table(
        "bursary",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("book_id", sa.Integer(), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("currency", sa.String(), nullable=False),
        sa.Column("asked_by", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["book_id"], ["book.id"], name=op.f("fk_bursary_book_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_bursary")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("bursary", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_bursary_book_id"), ["book_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_bursary_workspace"), ["workspace"], unique=False)

    op.create_table(
        "review",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("workspace", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("search_text", sa.String(), nullable=False),
        sa.Column("book_id", sa.Integer(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["book_id"], ["book.id"], name=op.f("fk_review_book_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_review")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("review", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_review_book_id"), ["book_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_review_workspace"), ["workspace"], unique=False)
