"""Indexed substring search that is blind to case and accents.

A row's `search_text` is its folded text, then the same with `Q` between the letters. A trigram index
cannot find one or two letters, but it can find `QaQ` and `aQd`; folded text never holds a capital.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, Literal

from anyascii import anyascii
from sqlalchemy import Connection, bindparam, column, func, literal_column, table
from sqlmodel import Session, select
from sqlmodel.sql.expression import SelectOfScalar

# A table with the columns `id`, an integer, and `search_text`.
Searchable = Any
Way = Literal["index", "like", "read"]

PURGE_PAGES = 4000
# If the filters leave no more than this, reading them all is quicker than any index of their text.
FEW_ROWS = 2000


@cache
def _fold_letter(letter: str) -> str:
    if unicodedata.category(letter) in ("Cc", "Cf"):
        return " " if letter.isspace() else ""
    # Marks in Indic and other scripts are letters in their own right, so only accents go.
    if "\u0300" <= letter <= "\u036f":
        return ""
    is_latin = unicodedata.name(letter, "").startswith(("LATIN", "RIGHT SINGLE QUOTATION"))
    return anyascii(letter).lower() if is_latin else letter


def fold(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text.lower()
    return "".join(map(_fold_letter, unicodedata.normalize("NFKD", text).casefold()))


def search_text(values: Iterable[object]) -> str:
    words = dict.fromkeys(fold(" ".join(str(value) for value in values if value is not None)).split())
    return " ".join([*words, *(f"Q{'Q'.join(word)}Q" for word in words)])


def _terms(query: str) -> list[str]:
    # People write "#1001" for the number 1001.
    words = dict.fromkeys(word.lstrip("#") or word for word in fold(query).split())
    return [word if len(word) > 2 else "Q".join(word) if len(word) == 2 else f"Q{word}Q" for word in words]


def ensure_index(connection: Connection, model: Searchable) -> None:
    """Make the index if it is missing. A migration that copies the table drops its triggers."""
    name = str(model.__tablename__)
    index = f"{name}_search"
    if connection.dialect.name != "sqlite":
        connection.exec_driver_sql("CREATE EXTENSION IF NOT EXISTS pg_trgm")
        connection.exec_driver_sql(
            f'CREATE INDEX IF NOT EXISTS {index} ON "{name}" USING gin (search_text gin_trgm_ops)'
        )
        return
    if connection.exec_driver_sql("SELECT 1 FROM sqlite_master WHERE name = ?", (f"{index}_update",)).first():
        return
    add = f"INSERT INTO {index}(rowid, search_text) VALUES (new.id, new.search_text);"
    remove = f"INSERT INTO {index}({index}, rowid, search_text) VALUES ('delete', old.id, old.search_text);"
    for statement in (
        f"CREATE VIRTUAL TABLE IF NOT EXISTS {index} USING fts5(search_text, content='{name}', "
        "content_rowid=id, columnsize=0, tokenize='trigram case_sensitive 1')",
        f'CREATE TRIGGER {index}_insert AFTER INSERT ON "{name}" BEGIN {add} END',
        f'CREATE TRIGGER {index}_delete AFTER DELETE ON "{name}" BEGIN {remove} END',
        f'CREATE TRIGGER {index}_update AFTER UPDATE OF search_text ON "{name}" BEGIN {remove} {add} END',
        f"INSERT INTO {index}({index}) VALUES ('rebuild')",
    ):
        connection.exec_driver_sql(statement)


def purge_index(connection: Connection, model: Searchable, resume: bool = False) -> bool:
    """SQLite's index only marks text as deleted, until all its segments are merged.

    Begins that merge or resumes it, for a few pages, and says whether more may be left.
    """
    index = f"{model.__tablename__}_search"
    command = f"INSERT INTO {index}({index}, rank) VALUES (?, ?)"
    # Otherwise two or three segments that others add meanwhile would stop the merge short.
    connection.exec_driver_sql(command, ("usermerge", 2))
    before: int = connection.exec_driver_sql("SELECT total_changes()").scalar_one()
    connection.exec_driver_sql(command, ("merge", PURGE_PAGES if resume else -PURGE_PAGES))
    after: int = connection.exec_driver_sql("SELECT total_changes()").scalar_one()
    return after - before >= PURGE_PAGES


@cache
def _matching(model: Searchable, way: Way, terms: int, scoped: bool) -> SelectOfScalar[int]:
    """Built once, since building a statement costs more than running it."""
    statement, order = select(model.id), model.id
    words: list[Any] = [bindparam(f"term{at}") for at in range(terms)]
    if scoped:
        statement = statement.where(model.workspace == bindparam("workspace"))
    if way == "index":
        index = table(f"{model.__tablename__}_search", column("rowid"))
        statement, order = statement.join(index, index.c.rowid == model.id), index.c.rowid
        statement = statement.where(literal_column(index.name).op("MATCH")(*words))
    elif way == "like":
        statement = statement.where(*map(model.search_text.like, words))
    elif terms:
        statement = statement.where(*(func.instr(model.search_text, word) > 0 for word in words))
        # With no index to give this order, it starts from the filters.
        order = order + 0
    return statement.order_by(order.desc()).offset(bindparam("skip")).limit(bindparam("most"))


def matching_ids(
    session: Session,
    model: Searchable,
    query: str,
    where: Sequence[Any],
    skip: int,
    most: int,
    workspace: str | None = None,
) -> Sequence[int]:
    """Rows that hold every word of the query, newest first."""
    connection, terms = session.connection(), _terms(query)

    def statement(way: Way, terms: int) -> SelectOfScalar[int]:
        unfiltered = _matching(model, way, terms, workspace is not None)
        return unfiltered.where(*where) if where else unfiltered

    def leaves_few() -> bool:
        values = {"workspace": workspace, "skip": FEW_ROWS, "most": 1}
        return connection.scalar(statement("read", 0).order_by(None), values) is None

    way: Way
    if connection.dialect.name != "sqlite":
        way, terms = "like", ["%{}%".format(re.sub(r"[\\%_]", r"\\\g<0>", term)) for term in terms]
    # SQLite would start from the text's index whatever the filters, and try every row with a common word.
    elif not terms or (where and leaves_few()):
        way = "read"
    else:
        way, terms = "index", [" ".join('"{}"'.format(term.replace('"', '""')) for term in terms)]
    values: dict[str, object] = {f"term{at}": term for at, term in enumerate(terms)}
    values |= {"workspace": workspace, "skip": skip, "most": most}
    return connection.scalars(statement(way, len(terms)), values).all()
