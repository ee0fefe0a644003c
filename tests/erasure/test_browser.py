"""An erasure travels from a provider's Save to Root's history."""

import secrets
from pathlib import Path

from tests.faults.breaking import HOOKS, PLAIN, lose_reply
from tests.harness.desktop import bind, step
from tests.ops.programs import until


def saved(desktop, run, approve=False):
    desktop.waiting(run, "customers")
    desktop.press("Customers", "Save")
    if approve:
        desktop.approve()
    assert desktop.ended(run)["status"] == "passed"
    return run


def forgotten(desktop, text):
    """Waits until no row of Root's holds the text, nor on SQLite any byte of its files."""
    stack = desktop.stack
    columns = {"run": "title || plan", "step": "progress", "run_entry": "search_text"}

    def held():
        database = stack.database("root")
        if database.is_sqlite:
            path = Path(database.address.database)
            return any(
                text.encode() in each.read_bytes().lower() for each in path.parent.glob(f"{path.name}*")
            )
        queries = (f"SELECT 1 FROM {table} WHERE {column} ILIKE :text" for table, column in columns.items())
        return any(stack.sql("root", query, text=f"%{text}%") for query in queries)

    until(lambda: not held())


def add_and_find(desktop, surname):
    name = f"Quillon {surname.title()}"
    create = step("new", "customers.create_customer", name=name, email=f"{surname}@example.com")
    made = saved(desktop, desktop.start([create], title=f"Add {name}"))
    search = step("people", "customers.search_customers", query=surname)
    desktop.run([search], title=f"Find {surname}")
    who = step("who", "customers.select_customer", from_=bind("people"))
    return made, create, [search, who, step("erase", "customers.erase_customer", customer=bind("who"))]


def test_an_erased_customer_leaves_the_history(stack, open_desktop):
    desktop = open_desktop(stack, stack.account(workspace=secrets.token_hex(4)), script=HOOKS, **PLAIN)
    made, create, erase = add_and_find(desktop, "zyxwell")
    planned = desktop.result("prepare_workflow", steps=[create])["workflow_id"]
    assert made in str(desktop.ask("draw-panel", name="activity", query={"words": "zyxwell"}))
    saved(desktop, desktop.start(erase), approve=True)
    forgotten(desktop, "zyxwell")
    report = desktop.until(made, lambda report: "erased" in report)
    assert (report["saved"], report["steps"][0]["receipt"]["approver"]) == (["new"], "Sam Rivera")
    assert desktop.run(workflow_id=planned)["status"] == "cancelled"
    assert made not in str(desktop.ask("draw-panel", name="activity", query={"words": "zyxwell"}))
    drawn = str(desktop.ask("draw-panel", name="run-details", query={"id": made}))
    assert ("an erased record" in drawn, "zyxwell" in drawn.lower()) == (True, False)

    # The reply to this Save never reaches the page, so the app tells Root when it is next loaded.
    *_, erase = add_and_find(desktop, "vuxley")
    lose_reply(desktop.frame("Customers"), "app/save", skip=1, then_reload=True)
    saved(desktop, desktop.start(erase), approve=True)
    forgotten(desktop, "vuxley")
    untold = "SELECT key FROM untold_erasure WHERE workspace = :ours"
    until(lambda: not stack.sql("customers", untold, ours=desktop.account.workspace))
