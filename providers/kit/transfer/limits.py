"""The stated limits of an import."""

from shared_domain.codes import Code, Refused

MAX_BYTES = 100_000_000
MAX_ROWS = 200_000
# Empty ones included. A spreadsheet holds no more.
MAX_LINES = 1_048_576
MAX_COLUMNS = 500
# The csv module's own limit.
MAX_CELL = 131_072
MAX_ROW = 1_000_000
MAX_UNPACKED = 300_000_000
# Parts of an xlsx file that are read into memory whole: its texts, and each of the others.
MAX_TEXTS = 50_000_000
MAX_PART = 10_000_000
# Rows about one record, such as an order's lines.
MAX_PARTS = 500
# Changes to existing records are made under the write lock, unlike additions.
MAX_UPDATES = 5_000


def too_much(what: str) -> Refused:
    return Refused(f"{what}, which is the most that an import takes.", Code.LIMIT_EXCEEDED)


def too_large() -> Refused:
    return too_much(f"The file is larger than {MAX_BYTES // 10**6} MB")


def too_many_rows() -> Refused:
    return too_much(f"The file has more than {MAX_ROWS:,} rows")


def too_long(line: int) -> Refused:
    return too_much(f"Row {line:,} has more than {MAX_CELL:,} characters in a cell or {MAX_ROW:,} in all")
