import json

import pytest
from structlog.testing import CapturingLogger

from root_host import playbooks
from root_host.inspector.forms import Entry
from shared_domain.codes import Refused
from tests.desktop.helpers import SEARCH


def test_a_faulty_playbook_file_is_named_and_costs_only_itself(tmp_path, monkeypatch):
    monkeypatch.setattr(playbooks, "log", log := CapturingLogger())
    good = {"name": "find", "title": "Find", "steps": SEARCH}
    texts = {
        "cut": b"{",
        "good": json.dumps(good).encode("utf-8-sig"),
        "misspelt": json.dumps(good | {"name": "other", "imputs": {}}).encode(),
        "namesake": json.dumps(good | {"title": "Second"}).encode(),
        "wide": json.dumps(good).encode("utf-16"),
    }
    for name, text in texts.items():
        (tmp_path / name).write_bytes(text)
    assert [each.title for each in playbooks.read(sorted(tmp_path.iterdir()))] == ["Find"]
    causes = {"cut": "JSON", "misspelt": "imputs", "namesake": "taken", "wide": "UTF-8"}
    for call, (name, cause) in zip(log.calls, causes.items(), strict=True):
        assert call.kwargs["file"].endswith(name) and cause in call.kwargs["reason"]


@pytest.mark.parametrize(
    ("type_", "text", "value"),
    [("integer", "07", 7), ("number", ".5", 0.5), ("boolean", "false", False), ("array", '["a"]', ["a"])],
)
def test_a_form_takes_values_as_people_type_them(type_, text, value):
    assert Entry("n", "Field", type_, True).value(None, text) == value


@pytest.mark.parametrize(("type_", "text"), [("integer", "1.5"), ("number", "NaN"), ("object", "[]")])
def test_a_form_names_the_field_that_it_refuses(type_, text):
    with pytest.raises(Refused, match="Field must be"):
        Entry("n", "Field", type_, True).value(None, text)
