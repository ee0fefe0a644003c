"""The demo's data, the shipped playbooks and what an agent must read."""

import json
from importlib.resources import files

import pytest

from providers.cases.models import Case, Entry
from providers.catalog.models import Line, Order, Product
from providers.customers.models import Customer, Note
from providers.kit.testing import Served
from shared_domain.hosting.migrations import check
from tests.shop.conftest import APPS
from workflow.playbooks import Playbook, expand
from workflow.prepare import Offer, World, prepare
from workflow.signatures import signature

MODELS = {"customers": (Customer, Note), "catalog": (Product, Order, Line), "cases": (Case, Entry)}
NAMED = {
    "customers": [
        ("customers", {"query": "ada"}, ["Ada Lovelace", "Ada Okafor"]),
        ("customers", {"query": "lin"}, ["Lin Chen"]),
    ],
    "catalog": [
        ("products", {"query": "silent mouse"}, ["Silent Mouse"]),
        ("orders", {"query": "1001"}, ["#1001"]),
        ("orders", {"query": "#1001"}, ["#1001"]),
    ],
    "cases": [("cases", {"query": "lin"}, ["Package has not arrived"])],
}


def contracts(name):
    return {tool.name: tool.contract for tool in APPS[name].tools.values() if tool.offered}


@pytest.mark.parametrize("name", APPS)
def test_filler_adds_to_every_record_and_matches_no_name(name, shop, database_url):
    # Enough for every pairing of a first name with a last one.
    served = Served(APPS[name], database_url, demo=True, rows=900)
    try:
        window = served.window()
        for model in MODELS[name]:
            assert len(window.rows(model)) == len(shop[name].window().rows(model)) + 900
        for plural, search, labels in NAMED[name]:
            assert [row.label for row in window.run(f"search_{plural}", **search).rows] == labels
        if name == "catalog":
            assert window.run("search_orders", late=True).total == 40
            assert window.run("search_orders", late=False).total == len(window.rows(Order)) - 40
        check(served.service.database, APPS[name].package)
    finally:
        served.close()


def test_sample_snapshots_agree_with_their_owners(customers, catalog, cases):
    for case in cases.rows(Case):
        order = catalog.run("open_order", order=case.order).record
        assert order.model_dump(mode="json")["fields"]["total"] == str(case.order.fields.total)
        assert order.label == case.order.label
        assert customers.run("open_customer", customer=case.customer).record.label == case.customer.label


def test_sample_totals_add_up(catalog):
    lines = catalog.rows(Line)
    for order in catalog.rows(Order):
        assert order.total == order.shipping + sum(line.amount for line in lines if line.order_id == order.id)


@pytest.mark.parametrize("name", APPS)
def test_every_page_shows_with_samples_and_without(name, shop):
    app, full, empty = APPS[name], shop[name].window(), shop[name].window(workspace="new")
    for place in [*app.entities, *(name for name, page in app.pages.items() if page.listed)]:
        assert "Nothing here" not in full.go(f"/{place}") + empty.go(f"/{place}")
    for entity in app.entities.values():
        assert " yet" in empty.go(f"/{entity.plural}")
        for row in full.rows(entity.model)[-12:]:
            assert "Nothing here" not in full.go(entity.place(row))


def test_all_signatures_fit_in_seven_kilobytes():
    lines = [signature(name, contract) for name in APPS for contract in contracts(name).values()]
    assert len("\n".join(lines).encode()) <= 7000


def test_approving_undoing_and_policy_have_no_tool():
    assert {"approve_request", "decline_request", "undo", "edit_policy", "reverse_entry"} == (
        APPS["cases"].tools.keys()
        - contracts("cases").keys()
        - {"erase_case_customer", "erase_entry_customer"}
    )


def test_every_shipped_playbook_prepares():
    world = World({name: Offer(f"https://{name}.example.com", contracts(name)) for name in APPS})
    shipped = [
        path
        for name in ("customers", "cases")
        for path in (files(APPS[name].package) / "playbooks").iterdir()
    ]
    assert len(shipped) == 5
    for path in shipped:
        playbook = Playbook(**json.loads(path.read_text()))
        steps = expand(playbook, dict.fromkeys(playbook.inputs, "lin"))
        assert len(prepare(playbook.title, steps, world).steps) >= len(steps)
