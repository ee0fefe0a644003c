import pytest

from providers.customers.models import Customer, Note
from providers.kit import Refused


@pytest.mark.parametrize(
    ("name", "email", "warning"),
    [
        ("L. Chen", "LIN.Chen@Example.com", "Lin Chen (lin.chen@example.com) has the same email"),
        ("chén, lin", "other@example.com", "Lin Chen (lin.chen@example.com) has the same name"),
    ],
)
def test_a_likely_duplicate_warns_but_saves(customers, name, email, warning):
    customers.call("create_customer", name=name, email=email)
    assert warning in customers.text
    customers.save()
    assert customers.rows(Customer)[-1].email == email.lower()


def test_no_warning_for_a_stranger_or_for_oneself(customers, lin):
    customers.call("create_customer", name="Lin", email="lin@example.com")
    assert "duplicate" not in customers.text
    customers.call("edit_customer", customer=lin, phone="+1 212 555 0100")
    assert "duplicate" not in customers.text


def test_a_bad_email_is_named(customers):
    with pytest.raises(Refused, match="email"):
        customers.run("create_customer", name="Kim", email="kim at example.com")


def test_undo_keeps_a_later_edit_of_another_field(customers, lin):
    lin = customers.run("edit_customer", customer=lin, name="Lin Chen-Ward").record
    renaming = customers.saved
    customers.run("edit_customer", customer=lin, email="lin@example.com")
    customers.undo(renaming)
    assert customers.find("customers", "lin").fields == {"name": "Lin Chen", "email": "lin@example.com"}


def test_notes_are_added_edited_and_deleted(customers, lin):
    note = customers.run("add_note", customer=lin, text="Rang about the parcel").record
    note = customers.run("edit_note", note=note, text="Rang twice").record
    assert customers.run("open_customer", customer=lin).data["recent_notes"][0].endswith("Sam: Rang twice")
    customers.run("delete_note", note=note)
    assert customers.challenge is None
    assert customers.run("search_notes", customer=lin).total == 2


def test_deleting_lists_the_notes_needs_the_password_and_can_be_undone(customers, lin):
    notes = [(note.id, note.text) for note in customers.rows(Note)]
    customers.call("delete_customer", customer=lin)
    assert "front desk" in customers.text
    customers.save(approve=False)
    assert customers.challenge
    assert len(customers.rows(Note)) == len(notes)
    customers.save()
    assert len(customers.rows(Note)) == len(notes) - 2
    customers.undo()
    assert customers.find("customers", "lin").id == lin.id
    assert [(note.id, note.text) for note in customers.rows(Note)] == notes
