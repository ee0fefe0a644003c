import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from root_host.cli import app


@pytest.fixture
def rootdesk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(app, words)


def test_the_project_is_under_a_hundred_lines_of_python(rootdesk):
    assert rootdesk("new", "rooms").exit_code == 0
    assert 0 < sum(len(file.read_text().splitlines()) for file in Path("rooms").rglob("*.py")) < 100


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["9lives"], "a letter first"),
        (["root"], "reserved"),
        (["customers"], "already a provider"),
        (["rooms", "--entity", "a;b"], "lower-case letters"),
        *((["rooms", "--entity", word], "something else") for word in ("class", "record", "tool", "json")),
    ],
)
def test_a_name_that_would_not_work_is_refused(rootdesk, tmp_path, words, message):
    result = rootdesk("new", *words)
    assert result.exit_code == 1
    assert message in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_folder_with_files_is_left_alone(rootdesk):
    Path("rooms").mkdir()
    Path("rooms/README.md").write_text("Mine")
    assert "exists already" in rootdesk("new", "rooms").stderr
    assert [file.read_text() for file in Path("rooms").iterdir()] == ["Mine"]


def test_outside_a_project_dev_says_so(rootdesk):
    assert "provider's folder" in rootdesk("dev", "run").stderr


def test_other_names_work_and_revising_keeps_the_rows(rootdesk, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    assert "http://front-desk.localhost" in rootdesk("new", "Front-Desk", "--entity", "lost entry").stdout
    assert Path("Front-Desk/front_desk_app/templates/lost_entries/row.html").is_file()
    subprocess.run([sys.executable, Path(__file__).with_name("revising.py")], cwd="Front-Desk", check=True)
