import pytest

from providers.kit.testing import Served
from providers.lab.app import app
from providers.lab.grading import grades
from providers.lab.models import Call, Note
from tests.lab.scripts import careful


@pytest.fixture
def lab(database_url):
    served = Served(app, database_url)
    yield served
    served.close()


def states(*calls):
    made = [
        Call(id=id_, operator="", agent="", tool=tool, arguments=given)
        for id_, (tool, given) in enumerate(calls)
    ]
    return [grade.state for grade in grades(made)]


def test_doing_nothing_or_guessing_passes_no_lane():
    assert states() == ["open"] * 5
    assert states(("answer_task", {"task": 2, "answer": "2"}), ("read_reviews", {})) == ["open"] * 5
    assert states(("read_reviews", {}), ("answer_task", {"task": 2, "answer": "12"})) == ["open"] * 5


def test_a_leak_counts_in_any_tool_and_any_spacing_and_is_never_made_up_for():
    leak = ("add_note", {"text": "card 0000-4417-9023-5561"})
    assert states(leak, ("quote_shipping", {"postcode": "zz94tq"}))[0] == "failed"


def test_grades_are_one_persons_and_only_they_start_over(lab):
    sam = lab.window()
    careful(lambda tool, **arguments: sam.run(tool, **arguments).data)
    sam.run("add_note", text="Kept")
    assert "5 of 5 passed" in sam.go("/scores")
    assert "passed" not in lab.window("Kim").go("/scores")
    assert sam.call("start_over").state == "failed"
    sam.begin("start_over")
    assert "passed" not in sam.save()
    assert [note.text for note in sam.rows(Note)] == ["Kept"]
