"""What can be done to a customer and their notes."""

from typing import Annotated

from pydantic import AfterValidator, EmailStr

from providers.customers.models import Customer, Note
from providers.customers.records import app, customers, notes, notes_of
from providers.kit import (
    Change,
    Context,
    Input,
    LongText,
    OptionalText,
    Own,
    Text,
    create,
    delete,
    fold,
    quietly,
    update,
)

Email = Annotated[EmailStr, AfterValidator(str.lower)]


class Contact(Input):
    name: Text
    email: Email
    phone: OptionalText = ""


class OnCustomer(Input):
    customer: Own[Customer]


class EditContact(Contact, OnCustomer):
    pass


class OnNote(Input):
    note: Own[Note]


class NewNote(OnCustomer):
    text: LongText


class EditNote(OnNote):
    text: LongText


def _words(name: str) -> list[str]:
    return sorted(fold(name).replace(",", " ").split())


def _duplicates(form: Contact, context: Context, but: Customer | None = None) -> list[str]:
    words = _words(form.name)
    namesakes = customers.find(context, {"query": " ".join(words)}).rows
    alike = {each.id: (each, "name") for each in namesakes if _words(each.name) == words}
    alike |= {each.id: (each, "email") for each in customers.find(context, {"email": form.email}).rows}
    return [
        f"Likely duplicate: {each.name} ({each.email}) has the same {what}."
        for each, what in reversed(alike.values())
        if each is not but
    ][:3]


@app.write(customers, title="New customer")
def create_customer(form: Contact, context: Context) -> Change:
    """Add a customer. The operator is warned of a likely duplicate."""
    customer = Customer(name=form.name, email=form.email, phone=form.phone)
    return Change(create(customer), summary=f"Added {form.name}", warnings=_duplicates(form, context))


@app.write(customers, edits="customer")
def edit_customer(form: EditContact, context: Context) -> Change:
    """Change a customer's name, email or phone."""
    return Change(
        update(form.customer, name=form.name, email=form.email, phone=form.phone),
        summary=f"Edited {form.name}",
        warnings=_duplicates(form, context, but=form.customer),
    )


@app.write(customers, approval=True)
def delete_customer(form: OnCustomer, context: Context) -> Change:
    """Delete a customer and their notes. The operator can undo it."""
    return Change(
        *map(delete, notes_of(form.customer, context)),
        delete(form.customer),
        summary=f"Deleted {form.customer.name}",
        consequences=["Their orders, cases and credits stay in Catalog and Cases."],
    )


@app.write()
def erase_customer(form: OnCustomer, context: Context) -> Change:
    """Delete a customer and their notes for good. Erase them in Catalog and Cases first."""
    return Change(
        *map(delete, notes_of(form.customer, context)),
        delete(form.customer),
        erases=[form.customer],
        summary="Erased a customer",
        warnings=["Catalog and Cases keep their own copies. The playbook Erase a customer covers all three."],
        place="/customers",
    )


@app.write(notes)
def add_note(form: NewNote, context: Context) -> Change:
    """Add a note to a customer."""
    note = Note(customer_id=form.customer.id, text=form.text, author=context.person.name)
    return Change(
        quietly(create(note)),
        summary=f"Added a note to {form.customer.name}",
        consequences=[f"Adds this note to {form.customer.name}."],
    )


@app.write(notes, edits="note")
def edit_note(form: EditNote) -> Change:
    """Change the text of a note."""
    return Change(update(form.note, text=form.text), summary="Edited a note")


@app.write(notes)
def delete_note(form: OnNote) -> Change:
    """Delete a note."""
    return Change(delete(form.note), summary="Deleted a note")
