import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import delete, event, insert, update

from root_host.app import migrate_root
from root_host.inspector import graph, history
from root_host.inspector.steps import text_of
from root_host.inspector.tables import RunEntry
from root_host.store.tables import RunRow
from shared_domain.hosting.database import Database
from shared_domain.hosting.search import FEW_ROWS, ensure_index, search_text
from tests.workflow.shop import QUOTE, REFERENCE, frozen, step
from workflow.run import Run


def row(number, title="A plan", operator="sam", plan="", **more):
    fixed = {
        "workspace": "w",
        "agent": "Agent",
        "request": "",
        "status": "prepared",
        "live": False,
        "saved": False,
    }
    return (
        fixed
        | {
            "id": f"r{number}",
            "operator": operator,
            "title": title,
            "plan": plan,
            "created_at": number * 10.0,
        }
        | more
    )


def new_database(url):
    database = Database(url)
    migrate_root(database)
    with database.write("tests") as session:
        ensure_index(session.connection(), RunEntry)
    return database


def execute(database, statement, rows=None):
    with database.write("tests") as session:
        session.connection().execute(statement, rows)


def add_indexed(database, numbers):
    """Finished runs, each for a customer of its own, with their entries."""
    execute(database, insert(RunRow), [row(number, status="passed") for number in numbers])
    entry = {"operator": "sam", "status": "passed", "final": True}
    entries = [
        entry | {"run_id": f"r{n}", "created_at": n * 10.0, "search_text": search_text([f"refund for c{n}x"])}
        for n in numbers
    ]
    execute(database, insert(RunEntry), entries)


@pytest.fixture
def database(database_url):
    made = new_database(database_url)
    yield made
    made.engine.dispose()


def test_search_follows_the_journal_and_keeps_to_its_operator(database):
    def add(number, title, **more):
        plan = frozen(REFERENCE).model_copy(update={"title": title}).model_dump_json()
        execute(database, insert(RunRow), [row(number, title, plan=plan, **more)])

    def found(words, **more):
        return [each.id for each in history.listed(database, "sam", words, **more)]

    add(1, "Café for Zoë")
    add(2, "Cafe for Zoe", operator="kim")
    add(3, '100% "odd" cafeteria')
    assert found("") == found("CAFÉ") == found("charging ca") == ["r3", "r1"]
    assert found("zoe") == found("r1") == found("cafe", before=30) == ["r1"]
    assert (found('% "odd'), found("r2"), found("cancelled"), found("\0\0\0x" * 9)) == (["r3"], [], [], [])

    ending = '{"code": "CANCELLED", "message": "", "recovery": ""}'
    execute(database, update(RunRow).where(RunRow.id == "r1").values(status="cancelled", ending=ending))
    assert found("cancelled") == ["r1"]
    execute(database, delete(RunRow).where(RunRow.id == "r1"))
    assert found("zoe") == []


def test_a_long_history_takes_no_more_work_than_a_short_one(tmp_path):
    database, steps = new_database(f"sqlite:///{tmp_path}/root.db"), []
    event.listen(
        database.engine, "checkout", lambda raw, *_: raw.set_progress_handler(lambda: steps.append(1), 100)
    )

    def work():
        """In hundreds of SQLite's own instructions."""
        steps.clear()
        sizes = [len(history.listed(database, "sam", words)) for words in ("", "refund", "c42x", "nothing")]
        assert sizes == [history.PAGE + 1, history.PAGE + 1, 1, 0]
        return len(steps)

    # Up to FEW_ROWS are read without the index, so the work must be flat from there on.
    add_indexed(database, range(FEW_ROWS + 1))
    short = work()
    add_indexed(database, range(FEW_ROWS + 1, 5 * FEW_ROWS))
    assert work() < 1.2 * short
    database.engine.dispose()


TOOLS = ["customers.search_customers", "catalog.search_products", "cases.search_cases"]


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(TOOLS), max_size=12), st.none() | st.integers(1, 6))
def test_a_graph_draws_each_step_once_below_those_it_follows(tools, most_rows):
    steps = [*(step(f"s{at}", tool, query="a") for at, tool in enumerate(tools)), QUOTE, *REFERENCE]
    run = Run("run", "Agent", frozen(steps))
    drawn = graph.layout(run, most_rows)
    placed = [(each.id, at) for at, cells in enumerate(drawn.rows) for each in cells if each]
    rows = dict(placed)
    assert len(placed) == len(rows) == len(steps) - drawn.hidden
    assert len(drawn.rows) <= most_rows if most_rows else drawn.hidden == 0
    links = [(earlier, id_) for id_ in rows for earlier in run.steps[id_].frozen.after if earlier in rows]
    assert len(drawn.edges) == len(links) and all(rows[earlier] < rows[later] for earlier, later in links)


def test_results_read_as_they_were_written():
    assert text_of({"credit_left": {"USD": "10.00"}}) == "Credit left: USD: 10.00"
    assert text_of([{"label": "Okoro, Ben"}, {"label": "Lin"}]) == "Okoro, Ben; Lin"
