"""A lending library: the smallest provider that uses all of the kit."""

from datetime import date
from typing import Literal

from pydantic import BaseModel
from sqlalchemy import UniqueConstraint
from sqlmodel import Field

from providers.kit import (
    Amount,
    Card,
    Change,
    Context,
    Done,
    Input,
    LongText,
    Manifest,
    OptionalText,
    Own,
    Provider,
    Record,
    Ref,
    Refused,
    Row,
    Text,
    create,
    delete,
    json_field,
    lasting,
    money_field,
    to_minor,
    update,
)

Shelf = Literal["Fiction", "Science"]
MOST_GRANTED = 100_00


class DonorCard(Card):
    entity = "town.donor"
    name: str


class BookCard(Card):
    entity = "library.book"
    title: str
    author: str
    shelf: str
    donor: Ref[DonorCard] | None


class Book(Record, table=True):
    __table_args__ = (UniqueConstraint("workspace", "code"),)

    title: str
    author: str = ""
    shelf: str = "Fiction"
    code: str | None = None
    due: date | None = None
    donor: Ref[DonorCard] | None = json_field(Ref[DonorCard], default=None)
    donor_id: str | None = Field(None, index=True)

    @property
    def label(self):
        return self.title

    @property
    def summary(self):
        return self.author


class ReviewCard(Card):
    entity = "library.review"
    text: str


class Review(Record, table=True):
    book_id: int = Field(None, foreign_key="book.id", index=True)
    text: str


class Bursary(Row, table=True):
    book_id: int = Field(foreign_key="book.id", index=True)
    amount: int = money_field()
    currency: str = "USD"
    asked_by: str = ""


class Rules(Row, table=True):
    __tablename__ = "library_rules"

    loan_days: int = 14
    edits: int = 0


app = Provider(Manifest("library", "Library"), __name__, requests="Bursaries")
books = app.entity(
    Book,
    shares=BookCard,
    search=["title", "author", "donor.label"],
    filters={"shelf": Shelf, "donor": Ref[DonorCard]},
    many=True,
)
app.entity(Review, shares=ReviewCard, search=["text"], listed=False)


class NewBook(Input):
    title: Text
    author: OptionalText = ""
    shelf: Shelf = "Fiction"
    code: Text | None = None
    due: date | None = None
    donor: Ref[DonorCard] | None = None


class OfBook(Input):
    book: Own[Book]


class EditBook(OfBook):
    title: Text
    author: OptionalText = ""
    due: date | None = None


class NewReview(OfBook):
    text: LongText


class NewBursary(OfBook):
    amount: Amount


class Shelving(Input):
    books: list[Own[Book]]
    shelf: Shelf


class Donor(Input):
    donor: Ref[DonorCard]


class NewRules(Input):
    loan_days: int


class Reviews(BaseModel):
    count: int


@app.write(books)
def create_book(form: NewBook, context: Context) -> Change:
    """Add a book."""
    return Change(create(Book(**dict(form))))


@app.write(books, edits="book")
def edit_book(form: EditBook, context: Context) -> Change:
    """Correct a book."""
    counted = [lasting(update(rules, edits=rules.edits + 1)) for rules in context.all(Rules)]
    return Change(update(form.book, title=form.title, author=form.author, due=form.due), *counted)


@app.write(books)
def review_book(form: NewReview) -> Change:
    """Add a review."""
    return Change(create(Review(book_id=form.book.id, text=form.text)))


class OfReview(Input):
    review: Own[Review]


@app.write()
def delete_review(form: OfReview) -> Change:
    """Delete a review."""
    return Change(delete(form.review))


def _removal(book, context):
    reviews = context.all(Review, Review.book_id == book.id)
    return [*map(delete, reviews + context.all(Bursary, Bursary.book_id == book.id)), delete(book)]


@app.write(books)
def delete_book(form: OfBook, context: Context) -> Change:
    """Delete a book and its reviews."""
    return Change(*_removal(form.book, context))


@app.write()
def erase_book(form: OfBook, context: Context) -> Change:
    """Erase a book for good."""
    return Change(*_removal(form.book, context), erases=[form.book], place="/books")


@app.write()
def forget_donor(form: Donor, context: Context) -> Change:
    """Erase the copies of a donor."""
    given = context.all(Book, Book.donor_id == form.donor.id)
    return Change(*(update(book, donor=None) for book in given), erases=[form.donor])


@app.write(books, many=True)
def shelve_books(form: Shelving) -> Change:
    """Move books to a shelf."""
    moved = [update(book, shelf=form.shelf) for book in form.books if book.shelf != form.shelf]
    there = [(book.label, "It is already there.") for book in form.books if book.shelf == form.shelf]
    return Change(*moved, refused=there, total=f"{len(moved)} books")


@app.write(books, needs="approve")
def grant_bursary(form: NewBursary, context: Context) -> Change:
    """Pay towards a book."""
    amount = to_minor(form.amount, "USD")
    others = [
        each for each in context.all(Bursary) + context.pending(Bursary) if each.book_id == form.book.id
    ]
    if amount + sum(each.amount for each in others) > MOST_GRANTED:
        raise Refused("A book gets at most $100.")
    bursary = Bursary(book_id=form.book.id, amount=amount, asked_by=context.requester)
    return Change(create(bursary), total=context.formats.money(amount, "USD"))


@app.undo(grant_bursary)
def take_back(done: Done, context: Context) -> Change:
    return Change(*(create(Bursary(book_id=it.book_id, amount=-it.amount)) for it in done.created(Bursary)))


def _rules(context):
    return {"loan_days": (context.first(Rules) or Rules()).loan_days}


@app.write(needs="administer", tool=False, defaults=_rules, undo=False)
def edit_rules(form: NewRules, context: Context) -> Change:
    """Set how long a loan lasts."""
    rules = context.first(Rules)
    return Change(update(rules, **dict(form)) if rules else create(Rules(**dict(form))))


@app.read()
def count_reviews(form: OfBook, context: Context) -> Reviews:
    """Count a book's reviews."""
    return Reviews(count=len(context.all(Review, Review.book_id == form.book.id)))
