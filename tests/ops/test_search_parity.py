"""Search gives the same rows, in the same order, on SQLite and on PostgreSQL."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sqlalchemy import text

from providers.customers.models import Customer
from providers.kit import insert_many
from providers.kit.serving.samples import SAMPLER
from tests.ops.shop import found, started

NAMES = ["Zoë Müller", "Łukasz Straße", "O’Brien-Smith", "李雷", "Ἀθηνᾶ", "Иван Ёлкин", "अनिल", "İpek ışık"]
NAMES += ["100% a_b", "back\\slash /", 'say "hi"', "NEAR(a b) OR *", "🙂 smile", "Q q"]
PIECES = st.sampled_from(NAMES).flatmap(lambda name: st.slices(len(name)).map(name.__getitem__))


@pytest.fixture(scope="module")
def both(postgres, tmp_path_factory):
    file = tmp_path_factory.mktemp("search") / "app.sqlite"
    with started("customers", f"sqlite:///{file}") as one, started("customers", postgres.new_url()) as other:
        for service in (one, other):
            with service.context(SAMPLER) as context:
                context.lock()
                insert_many(
                    context, Customer, ({"name": name, "email": "x@example.com"} for name in NAMES * 3)
                )
                context.session.commit()
        yield one, other


@settings(derandomize=True, deadline=None, max_examples=120)
@given(st.lists(PIECES | st.text(max_size=3), max_size=2).map(" ".join))
@example("%")
@example("_")
@example("\\")
@example("a\x00")
def test_any_query_finds_the_same_rows(both, query):
    one, other = (found(service, "customers", query) for service in both)
    assert one == other


@pytest.mark.parametrize(("query", "name"), [("MULLER zoe", "Zoë Müller"), ("李", "李雷"), ("%", "100% a_b")])
def test_postgresql_finds_what_was_meant(both, query, name):
    assert found(both[1], "customers", query) == (3, [name] * 3)


def test_postgresql_has_a_trigram_index_that_serves_the_query(both):
    with both[1].database.read() as session:
        session.execute(text("SET LOCAL enable_seqscan = off"))
        plan = session.scalars(
            text("EXPLAIN SELECT id FROM customer WHERE search_text LIKE '%muller%'")
        ).all()
    assert "customer_search" in " ".join(plan)


def test_both_find_the_same_late_orders(postgres, tmp_path):
    totals = []
    for url in (f"sqlite:///{tmp_path / 'app.sqlite'}", postgres.new_url()):
        with started("catalog", url, demo=True) as service, service.context(SAMPLER) as context:
            find = service.app.entities["orders"].find
            totals.append([find(context, {"late": late}).total for late in ("true", "false", "")])
    late, others, every = totals[0]
    assert (totals[1], late, late + others) == (totals[0], 40, every)
