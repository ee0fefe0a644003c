"""What an erasure does to stored runs, without a browser."""

import json

import pytest
from sqlmodel import select

from root_host.app import migrate_root
from root_host.erasure.blanking import forget
from root_host.erasure.sweep import advance
from root_host.erasure.tables import DueErasure
from root_host.erasure.traces import Traces
from root_host.inspector import history
from root_host.inspector.tables import RunEntry, SavedPlaybook
from root_host.store import runs
from root_host.store.tables import RunRow, StepRow
from shared_domain.codes import Code, Refused
from shared_domain.hosting.database import opened
from shared_domain.hosting.search import ensure_index
from tests.workflow import shop
from tests.workflow.shop import CASE, CUSTOMER, REFERENCE, Desk, frozen, journalled, pick, snapshot, step, to
from workflow.playbooks import Playbook, from_run
from workflow.report import report
from workflow.run import Run

RECORDS, NAMES = [f"{CUSTOMER}:1"], ["Ada Lovelace", "countess@example.com"]
LIN = snapshot(CUSTOMER, "2", name="Lin Chen") | {"label": "Lin Chen"}


def ran(*steps, title="A plan", **results):
    """A finished run. Steps with no result given find or give Ada."""
    desk = Desk()
    run = desk.start(*steps)
    run.plan.title = title
    while desk.open:
        desk.answer(id_ := next(iter(desk.open)), **results.get(id_, {}))
    return run


def listing(query, *rows):
    listed = [{"id": id_, "label": label, "summary": ""} for id_, label in rows]
    return {"search": {"query": query}, "total": len(rows), "rows": listed}


def text_of(run):
    stored = [run.plan.model_dump_json(), *(each.progress.model_dump_json() for each in run.steps.values())]
    return " ".join([*stored, str(run.ending)]).lower()


def after(run, names=NAMES):
    assert forget(run, Traces(RECORDS, names), 0)
    return journalled(run)


def test_a_run_that_held_the_record_keeps_only_that_it_saved():
    named = [
        *pick("find_ada", CUSTOMER),
        step("note", "customers.add_note", customer=to("find_ada"), text="Ada rang"),
    ]
    note = {"record": snapshot(CUSTOMER) | {"label": "Note for Ada"}}
    run = after(ran(*named, title="Help Ada", note=note), names=[])
    assert "ada" not in text_of(run)
    told = report(run)
    assert (told["status"], told["saved"], told["erased"]) == ("passed", ["note"], True)
    assert (told["steps"][2]["receipt"]["approver"], told["steps"][2]["receipt"]["assurance"]) == (
        "Sam",
        "click",
    )
    with pytest.raises(Refused, match="was erased"):
        frozen([step("again", "customers.open_customer", customer=to("old/note"))], runs={"old": run})
    with pytest.raises(Refused, match="was erased"):
        from_run(run, "Again")


def test_a_copy_inside_another_record_counts():
    case = snapshot(CASE, "7", name="Broken", customer=snapshot(CUSTOMER)) | {"label": "Broken"}
    run = ran(*pick("case", CASE, "broken"), cases=listing("broken", ("7", "Broken")), case={"record": case})
    assert "lovelace" not in text_of(after(run, names=[]))


def test_a_run_that_only_listed_them_keeps_what_it_did_for_someone_else():
    steps = [
        *pick("who", CUSTOMER, "byron"),
        step("note", "customers.add_note", customer=to("who"), text="Rang"),
    ]
    found = listing("byron", ("1", "Ada Byron"), ("2", "Lin Chen"))
    run = after(ran(*steps, title="A note", whos=found, who={"record": LIN}, note={"record": LIN}))
    assert "byron" not in text_of(run)
    assert [row.label for row in run.steps["whos"].progress.result.rows] == ["Lin Chen"]
    note = run.steps["note"]
    assert (run.plan.title, note.frozen.args, note.progress.receipt.summary) == (
        "A note",
        {"text": "Rang"},
        "Saved it.",
    )


@pytest.mark.parametrize(
    ("name", "typed", "goes"),
    [
        ("Ada Lovelace", "refund ADA  lovelace's order", True),
        ("Zoë O'Neil", "zoe o’neil", True),
        ("countess@example.com", "Mail Countess@example.com.", True),
        ("陈林", "为陈林开案", True),
        ("Ada Lovelace", "Nevada Lovelace", False),
        ("Open", "Open", False),
    ],
)
def test_a_name_is_found_however_it_was_typed(name, typed, goes):
    run = ran(step("s", "cases.search_cases", query=typed), title=typed, s=listing(typed))
    traces = Traces(RECORDS, [name])
    assert traces.may_be_in(run.plan.model_dump_json()) or not goes
    assert forget(run, traces, 0) == goes
    assert (json.dumps(typed, ensure_ascii=False).lower() in text_of(run)) != goes


def test_a_namesake_keeps_their_run():
    found, namesake = listing("ada lovelace", ("3", "Ada Lovelace")), {"record": snapshot(CUSTOMER, "3")}
    run = ran(*pick("who", CUSTOMER, "ada lovelace"), whos=found, who=namesake)
    assert not forget(run, Traces(RECORDS, NAMES), 0)


@pytest.mark.parametrize(
    ("erased", "other"),
    [("Lin Chen", "Mei Lin Chen"), ("Lin Chen", "Lin Chen-Smith"), ("王伟", "王伟明")],
)
def test_so_does_someone_whose_name_holds_theirs(erased, other):
    found, record = listing(other, ("3", other)), snapshot(CUSTOMER, "3") | {"label": other}
    picked = ran(*pick("who", CUSTOMER, other), whos=found, who={"record": record})
    listed = ran(pick("who", CUSTOMER, other)[0], whos=found)
    assert not any(forget(run, Traces(RECORDS, [erased]), 0) for run in (picked, listed))


@pytest.mark.parametrize(
    ("name", "theirs", "other"),
    [
        ("ann@example.com", "Write to Ann@example.com.", "jo.ann@example.com, ann@example.com.au"),
        ("Иван Петров", "иван петров звонил", "Иван Петровский"),
    ],
)
def test_a_name_is_matched_whole(name, theirs, other):
    traces = Traces(RECORDS, [name])
    assert (traces.named_in(theirs), traces.named_in(other)) == (True, False)


def test_a_plan_that_was_only_prepared_is_cancelled():
    run = after(Run("r", "Agent", frozen(pick("who", CUSTOMER, "Ada Lovelace"))))
    assert (run.status, run.ending.code, "lovelace" in text_of(run)) == ("cancelled", Code.CANCELLED, False)


def store(database, id_, run, workspace="w"):
    with database.write("sam") as session:
        standing = {"status": run.status, "live": run.live, "saved": False, "created_at": 1000}
        plan = {"title": run.plan.title, "plan": run.plan.model_dump_json(), "request": "", "agent": "Agent"}
        session.merge(RunRow(id=id_, workspace=workspace, operator="sam", started_at=0, **standing, **plan))
        for each in run.steps.values():
            session.merge(
                StepRow(run_id=id_, position=each.position, progress=each.progress.model_dump_json())
            )


def turn(database):
    """One turn of Root's chore. Says whether the erasure is still due."""
    with database.read() as session:
        due = session.get(DueErasure, "e")
    advance(database, due)
    with database.read() as session:
        return bool(session.get(DueErasure, "e"))


def test_an_erasure_reaches_its_own_workspace_and_waits_for_a_run_that_is_under_way(database_url):
    with opened(database_url) as database:
        migrate_root(database)
        playbook = from_run(ran(*pick("who", CUSTOMER, "Ada Lovelace")), "Find")
        with database.write("w") as session:
            ensure_index(session.connection(), RunEntry)
            session.add(DueErasure(id="e", workspace="w", records=RECORDS, names=NAMES, told_at=0))
            session.add(
                SavedPlaybook(operator="sam", name="p", workspace="w", playbook=playbook.model_dump_json())
            )
        desk = Desk()
        going = desk.start(*shop.WHO, shop.PURGE)
        desk.answer("whos")
        desk.answer("who")
        store(database, "going", going)
        store(database, "unrelated", Desk().start(shop.QUOTE))
        store(database, "ended", ran(*REFERENCE))
        store(database, "elsewhere", ran(*REFERENCE), workspace="other")

        def holding():
            found = {row.id for row in history.listed(database, "sam", "lovelace")}
            ids = ("going", "ended", "elsewhere")
            assert found == {id_ for id_ in ids if "lovelace" in text_of(runs.read(database, "sam", id_))}
            return found

        assert holding() == {"going", "ended", "elsewhere"}
        assert all(turn(database) for _ in range(3))
        assert holding() == {"going", "elsewhere"}
        store(database, "going", desk.finish(going))
        assert (turn(database), turn(database), holding()) == (True, False, {"elsewhere"})
        with database.read() as session:
            kept = Playbook.model_validate_json(session.exec(select(SavedPlaybook.playbook)).one())
        assert [each.default for each in kept.inputs.values()] == [None]
