import csv
import io
from functools import partial

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from providers.catalog.app import app as catalog_app
from providers.catalog.models import Line, Product
from providers.customers.app import app as customers_app
from providers.customers.models import Customer
from providers.kit import insert_many
from providers.kit.testing import Served
from providers.kit.transfer import exports
from providers.kit.transfer.jobs import BATCH
from shared_domain.manifest import DEMO_WORKSPACE
from tests.transfer.importing import Shop, people

AWKWARD = [
    '=HYPERLINK("x")',
    "+1",
    "-2+3",
    "@SUM(A1)",
    "00412",
    "1E5",
    "'007",
    '="1"',
    "<b>x</b>",
    "a;b,c",
    "Total",
]
texts = st.sampled_from(AWKWARD) | st.text("AB01 ,;'\"=+-./É王", min_size=1, max_size=8).map(
    str.strip
).filter(bool)
products = st.fixed_dictionaries(
    {
        "name": texts,
        "sku": texts.map(str.upper),
        "price": st.integers(0, 10**11),
        "currency": st.sampled_from(["USD", "JPY", "KWD"]),
        "archived": st.booleans(),
    }
)


def add(window, model, rows):
    with window.service.context(window.person) as context:
        context.lock()
        insert_many(context, model, rows)
        context.session.commit()


def table(content, separator=","):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""), delimiter=separator))


@settings(
    derandomize=True, database=None, deadline=None, max_examples=15, suppress_health_check=list(HealthCheck)
)
@given(
    st.lists(products, min_size=1, max_size=8, unique_by=lambda row: row["sku"]),
    st.sampled_from(["en-US", "de-DE"]),
)
def test_an_export_imports_back_unchanged(services, rows, locale):
    source, target = Shop(*services, locale=locale), Shop(*services)
    add(source.catalog, Product, rows)
    exported = source.export("products")
    for shop, verdict in ((source, "same"), (target, "new")):
        job = shop.preview("products", exported)
        # A dinar has three decimal places.
        job = job.choose(mark="," if locale == "de-DE" else ".") if job.phase == "asking" else job
        assert job.counts == {verdict: len(rows)}
    job.save()
    assert [{name: getattr(row, name) for name in rows[0]} for row in target.stored("products")] == rows


@pytest.mark.parametrize(
    ("locale", "separator", "price"), [("en-US", ",", "1299.50"), ("de-DE", ";", "1299,50")]
)
def test_an_export_is_as_the_operators_spreadsheet_expects(services, locale, separator, price):
    shop = Shop(*services, locale=locale)
    add(shop.catalog, Product, [{"name": "=1+1", "sku": "00412", "price": 129950, "currency": "EUR"}])
    exported = shop.export("products")
    assert exported.startswith(b"\xef\xbb\xbf")
    assert table(exported, separator) == [
        ["Name", "SKU", "Price", "Currency", "Status"],
        ["'=1+1", "'00412", price, "EUR", "Active"],
    ]


def test_the_sample_shop_moves_to_another_workspace_whole(tmp_path):
    served = [
        Served(app, f"sqlite:///{tmp_path / app.id}.db", demo=True) for app in (customers_app, catalog_app)
    ]
    source, target = Shop(*served, workspace=DEMO_WORKSPACE), Shop(*served)
    for plural in ("customers", "products", "orders"):
        exported = source.export(plural)
        assert source.preview(plural, exported).counts == {"same": len(source.stored(plural))}
        target.load(plural, exported)
        assert sorted(table(target.export(plural))) == sorted(table(exported))
    assert len(target.catalog.rows(Line)) == len(source.catalog.rows(Line))
    late = [shop.catalog.find("orders", "1001").fields["hours_late"] for shop in (source, target)]
    assert late[0] == late[1] > 48
    for each in served:
        each.close()


def test_an_export_comes_in_batches_and_holds_one_workspace(shop):
    add(shop.customers, Customer, ({"name": "Ann", "email": f"{n}@example.org"} for n in range(BATCH + 1)))
    shop.other().load("customers", people(1))
    contexts = partial(shop.customers.service.context, shop.customers.person)
    chunks = exports.export(customers_app.sheets["customers"], contexts)
    assert [chunk.count(b"\n") for chunk in chunks] == [1, BATCH, 1]


def test_every_problem_can_be_downloaded(shop):
    job = shop.preview("customers", "name,email\n" + "Ann,\n" * (BATCH + 1))
    assert "Download all 1,001" in job.text
    rows = table(b"".join(exports.notes(job.key, job.context)))
    assert (len(rows), rows[-1]) == (BATCH + 2, ["1002", "Problem", "Email is missing."])
