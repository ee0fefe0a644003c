"""Whatever people do and undo, in whatever order, the sums hold."""

from contextlib import suppress
from itertools import count

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from providers.cases.models import Entry
from providers.catalog.models import Line, Order
from providers.kit import Refused

# Each example has a workspace of its own, so sharing the fixtures is safe.
quick = settings(
    max_examples=6,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
workspaces = (f"random-{number}" for number in count())


def moves(*names):
    return st.lists(st.tuples(st.sampled_from(names), st.integers(1, 9)), min_size=12, max_size=12)


def one_of(window, plural, rows, which):
    with window.service.context(window.person) as context:
        return window.service.app.entities[plural].snapshot(context, rows[which % len(rows)])


@quick
@given(moves("refund", "credit", "ask refund", "ask credit", "approve", "undo", "reverse"))
def test_refunds_stay_within_the_total_and_credits_within_the_cap(shop, late, script):
    workspace, saved = next(workspaces), []
    admin = shop["cases"].window(workspace=workspace)
    operator = shop["cases"].window("Kim", "operator", workspace=workspace)
    for move, number in script:
        with suppress(Refused):
            if move.endswith(("refund", "credit")):
                window = operator if move.startswith("ask") else admin
                kind = {"kind": "Delay" if number % 2 else "Goodwill"} if "credit" in move else {}
                amount = str(number * (2 if kind else 15))
                if (
                    window.call(f"request_{move.split()[-1]}", order=late, amount=amount, **kind).state
                    == "waiting"
                ):
                    window.save()
                    saved.append(window.saved)
            elif move == "undo" and saved:
                admin.undo(saved[number % len(saved)])
            elif move == "approve" and (asked := admin.rows(admin.service.app.entities["requests"].model)):
                pending = [each for each in asked if each.status == "Pending"] or asked
                admin.begin("approve_request", request=one_of(admin, "requests", pending, number))
                admin.save()
            elif move == "reverse" and (entries := admin.rows(Entry)):
                admin.begin("reverse_entry", entry=one_of(admin, "entries", entries, number))
                admin.save(reason="Mistake")
        entries = admin.rows(Entry)
        assert 0 <= sum(each.amount for each in entries if each.kind == "Refund") <= 15000
        assert 0 <= sum(each.amount for each in entries if each.kind != "Refund") <= 1500
        assert sum(1 if each.amount > 0 else -1 for each in entries if each.kind == "Delay credit") in (0, 1)


@quick
@given(moves("add", "quantity", "price", "remove", "discount", "undo", "undo"))
def test_an_orders_total_is_always_its_parts(shop, lin, script):
    window, saved = shop["catalog"].window(workspace=next(workspaces)), []
    product = window.run("create_product", name="Pen", sku="PEN", price="2").record
    window.run("create_order", customer=lin, product=product)
    for move, number in script:
        order, lines = one_of(window, "orders", window.rows(Order), 0), window.rows(Line)
        with suppress(Refused):
            if move == "undo" and saved:
                window.undo(saved[-number % len(saved)])
            elif move == "discount":
                window.run("edit_order", order=order, discount=str(number))
            elif move in ("add", "undo") or not lines:
                window.run("add_line", order=order, product=product, quantity=number)
            elif move == "remove":
                window.run("remove_line", line=one_of(window, "lines", lines, number))
            else:
                window.run("edit_line", line=one_of(window, "lines", lines, number), **{move: number})
            saved.append(window.saved)
        [row] = window.rows(Order)
        assert row.total == sum(line.price * line.quantity for line in window.rows(Line)) - row.discount >= 0
