"""Run in the project Front-Desk, as a process of its own: a table can be declared only once in each."""

import os
from importlib import import_module
from pathlib import Path

import pytest
import sqlalchemy as sa
from typer.testing import CliRunner

from providers.kit import Card, Record
from root_host.cli import app
from shared_domain.hosting.database import opened
from shared_domain.hosting.migrations import migrate


def dev(*words):
    return CliRunner().invoke(app, ["dev", *words], catch_exceptions=False).output


with Path("tests/test_app.py").open("a") as tests:
    tests.write("""
def test_another_apps_record(serve):
    from front_desk_app.app import CustomerCard
    from providers.kit.testing import snapshot

    lin = snapshot(CustomerCard(name="Lin Chen"), "Lin Chen")
    made = serve(app).window().run("create_lost_entry", title="Hat", customer=lin).record
    assert made.fields["customer"]["fields"] == {"name": "Lin Chen"}
""")
assert "2 passed" in dev("test", "-q")
assert "no key yet" in dev("run")
assert "have not changed" in dev("revise", "Nothing")
table = import_module("front_desk_app.app").LostEntry.__table__

with opened("sqlite:///old.sqlite") as database:
    migrate(database, "front_desk_app")
    with database.engine.begin() as connection:
        connection.execute(table.insert(), [{"title": "Kept"}, {"title": "Deleted"}])
        connection.execute(table.delete().where(table.c.id == 2))

    added = {"urgent": (sa.Boolean, True), "size": (sa.Integer, 3), "who": (sa.String, "O'Neil")}
    for name, (type_, default) in added.items():
        table.append_column(sa.Column(name, type_, nullable=False, default=default))
    table._columns.remove(table.c.due)
    os.environ["ROOTDESK_FRONT_DESK_KEYS"] = "k" * 32
    assert "dev revise" in dev("run")
    assert "deletes front_desk_lost_entry.due" in dev("revise", "Add three, and drop one")

    migrate(database, "front_desk_app")
    with database.engine.begin() as connection:
        assert connection.execute(sa.select(table.c[*added])).one() == (True, 3, "O'Neil")
        # Other apps may still hold the id of the deleted row.
        assert connection.execute(table.insert().values(title="New")).inserted_primary_key == (3,)

table.append_column(sa.Column("floor", sa.Integer, nullable=False))
assert "would have no floor" in dev("revise", "Add a floor")
assert len(list(Path("front_desk_app/migrations").glob("*.py"))) == 2


class Locker(Record, table=True):
    __table_args__ = (sa.UniqueConstraint("workspace", "code"),)
    code: str


class LockerCard(Card):
    entity = "front_desk.locker"


class WrongCard(LockerCard):
    cdoe: str


# Arguments of its own must not make a table give out ids again.
assert "AUTOINCREMENT" in str(sa.schema.CreateTable(Locker.__table__).compile(database.engine))
for slip in ({"search": ["cdoe"]}, {"filters": {"cdoe": str}}, {"shares": WrongCard}):
    with pytest.raises(ValueError, match="Locker has no cdoe"):
        import_module("front_desk_app.app").app.entity(Locker, **{"shares": LockerCard, "search": []} | slip)
