"""The table and the actions, declared as in any provider."""

from providers.kit import (
    Card,
    Change,
    Input,
    Manifest,
    OptionalText,
    Own,
    Provider,
    Record,
    Refused,
    Text,
    create,
    update,
)


class VisitorCard(Card):
    entity = "visitors.visitor"

    name: str
    company: str


class Visitor(Record, table=True):
    name: str
    company: str = ""
    on_site: bool = True

    @property
    def label(self) -> str:
        return self.name

    @property
    def summary(self) -> str:
        return self.company


book = Provider(Manifest("visitors", "Visitors"), "examples.visitors", supports=["theme"])
visitors = book.entity(Visitor, shares=VisitorCard, search=["name", "company"])


class Arrival(Input):
    name: Text
    company: OptionalText = ""


class Departure(Input):
    visitor: Own[Visitor]


@book.write(visitors)
def sign_in_visitor(form: Arrival) -> Change:
    """Enter a visitor in the book."""
    return Change(create(Visitor(name=form.name, company=form.company)))


@book.write(visitors)
def sign_out_visitor(form: Departure) -> Change:
    """Note that a visitor has left."""
    if not form.visitor.on_site:
        raise Refused(f"{form.visitor.name} has left already.")
    return Change(update(form.visitor, on_site=False))
