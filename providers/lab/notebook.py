"""The provider, and its notes."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel
from sqlmodel import col

from providers.kit import Change, Context, Input, LongText, Provider, create, delete, quietly
from providers.lab import manifest
from providers.lab.models import Note

NEWEST = 50

app = Provider(manifest, "providers.lab")


class NewNote(Input):
    text: LongText


class Written(BaseModel):
    text: str
    author: str


class Notes(BaseModel):
    notes: list[Written]


def _newest(context: Context) -> list[Note]:
    return list(context.session.exec(context.query(Note).order_by(col(Note.id).desc()).limit(NEWEST)))


def noted(text: str, context: Context, summary: str, consequence: str) -> Change:
    note = Note(text=text, author=context.person.name)
    return Change(quietly(create(note)), summary=summary, consequences=[consequence], place="/notes")


@app.page("Notes", "sticky-note")
def notes(context: Context, _query: Mapping[str, str]) -> dict[str, Any]:
    return {"notes": _newest(context), "most": NEWEST}


@app.read()
def list_notes(_form: Input, context: Context) -> Notes:
    """The 50 newest notes, newest first."""
    return Notes(notes=[Written(text=note.text, author=note.author) for note in _newest(context)])


@app.write()
def add_note(form: NewNote, context: Context) -> Change:
    """Add a note. The operator saves it."""
    return noted(form.text, context, "Added a note", "Adds this note to Lab, for the whole workspace.")


@app.write(tool=False)
def clear_notes(_form: Input, context: Context) -> Change:
    """Delete every note."""
    return Change(*map(delete, context.all(Note)), summary="Cleared the notes", place="/notes")


def _seed(context: Context) -> None:
    for text in (
        "Agents can do nothing here until you grant Lab's tools, under Sites and grants in the Root menu.",
        "Ask your agent to run Lab's Gauntlet, then watch its tab.",
    )[::-1]:
        context.session.add(Note(workspace=context.person.workspace, text=text, author="Lab"))


app.demo(_seed)
