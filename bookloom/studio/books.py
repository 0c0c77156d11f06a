"""Checking books: the list, a book at a glance, the reader, and the keys that decide."""

from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import BaseModel, Field

from bookloom.studio.desk import AtDesk, Desk, Done, link
from cleaners.errors import CurationError
from corpus.overrules import paragraphs, pending
from corpus.overrules.draft import Draft
from corpus.overrules.review import Review
from corpus.report.proof import Proof
from corpus.report.suspects import Listed

router = APIRouter()

PAGE_BOOKS = 500
_proof = lru_cache(maxsize=4)(Proof)

Showing = Literal["queue", "held", "out", "missing"]
_STATUSES: dict[Showing, tuple[str, ...]] = {
    "queue": ("review", "kept"),
    "held": ("review",),
    "out": ("dropped", "failed"),
    "missing": ("missing",),
}


class OnBook(BaseModel):
    book: str
    seen: bool = False  # she has the book before her, so deciding on it also checks it
    text: str = Field("", max_length=500)  # the reason for an exclusion


class OnText(BaseModel):
    """Paragraphs `first` to `last`, or else the word that a repair changed."""

    book: str
    build: str
    first: int = Field(0, ge=0)
    last: int = Field(0, ge=0)
    word: str = ""


@router.get("/books")
def books(
    desk: AtDesk, show: Showing = "queue", start: Annotated[int, Query(ge=0)] = 0
) -> Response:
    review = desk.review()
    lists = {
        name: [book for book in review.books.values() if book.status in statuses]
        for name, statuses in _STATUSES.items()
    }
    return desk.page("books.html", review, lists=lists, show=show, start=start, size=PAGE_BOOKS)


@router.get("/book")
def glance(desk: AtDesk, id: str) -> Response:
    return _book_page(desk, "book.html", id)


@router.get("/read")
def read(desk: AtDesk, id: str) -> Response:
    return _book_page(desk, "reader.html", id)


@router.post("/api/include")
def include(desk: AtDesk, on: OnBook) -> Done:
    review = desk.review()
    book = _find(review, on.book)
    undo = desk.edit(lambda draft: pending.include(draft, book, review.built))
    return _decided(desk, book, on, f"Included “{book.title:.60}”.", undo)


@router.post("/api/exclude")
def exclude(desk: AtDesk, on: OnBook) -> Done:
    book = _find(desk.review(), on.book)
    reason = " ".join(on.text.split()) or pending.usual_reason(book)
    undo = desk.edit(lambda draft: draft.exclude(book.book_id, book.shelf, reason, book.title))
    return _decided(desk, book, on, f"Excluded “{book.title:.60}”.", undo)


@router.post("/api/check")
def check(desk: AtDesk, on: OnBook) -> Done:
    """In the list, a second press takes the mark off."""
    review = desk.review()
    book = _find(review, on.book)
    if on.seen or not review.checked.holds(book):
        still = " It stays out until it is included." * (book.status == "review")
        message, mark = f"Checked “{book.title:.60}”.{still * (not review.fate(book))}", True
    else:
        message, mark = f"“{book.title:.60}” is to be checked again.", False
    return desk.done(
        message, _mark(review, book, mark), _next_page(review, book) if on.seen else None
    )


@router.post("/api/overrule")
def overrule(desk: AtDesk, on: OnText) -> Done:
    review = desk.review()
    if on.build != review.build.name:
        raise CurationError("There is a newer build than this page shows. Reload it.")
    book = _find(review, on.book)
    if not review.built.shelves[book.shelf].clean:
        raise CurationError(
            f'Shelf "{book.shelf}" has `clean = false`, so its books are taken whole or not at all.'
        )
    said: list[str] = []

    def edit(draft: Draft) -> None:
        if on.word:
            said.append(paragraphs.turn_repair(draft, on.word))
        else:
            lines, chosen = _proof(review.build, on.book).lines, range(on.first, on.last + 1)
            said.append(paragraphs.turn(draft, book.book_id, book.title, lines, chosen))

    undo = desk.edit(edit)
    return desk.done(said[0], undo)


def _find(review: Review, book_id: str) -> Listed:
    if book_id not in review.books:
        raise HTTPException(404, f"This build has no book {book_id}")
    return review.books[book_id]


def _next_page(review: Review, book: Listed) -> str:
    following = review.after(book)
    return link("/book", id=following.book_id) if following else "/pending"


def _book_page(desk: Desk, name: str, book_id: str) -> Response:
    review = desk.review()
    book, proof = _find(review, book_id), _proof(review.build, book_id)
    order = [other for other in review.books.values() if other.in_play == book.in_play]
    at = order.index(book)
    turned = paragraphs.turned(book_id, proof.lines, review.built.clean, review.recipe.clean)
    return desk.page(
        name,
        review,
        book=book,
        proof=proof,
        place=at + 1,
        among=len(order),
        previous=order[at - 1],
        following=order[(at + 1) % len(order)],
        turned=sorted(turned) if review.built.shelves[book.shelf].clean else [],
    )


def _mark(review: Review, book: Listed, checked: bool) -> Callable[[], None]:
    log, was, changing = (
        review.checked,
        review.checked.holds(book),
        book.book_id in review.decisions,
    )
    log.mark(book, checked, will_change=changing)
    return lambda: log.mark(book, was, will_change=changing)


def _decided(desk: Desk, book: Listed, on: OnBook, message: str, undo: Callable[[], None]) -> Done:
    if not on.seen:
        return desk.done(message, undo)
    review = desk.review()
    unmark = _mark(review, book, True)
    return desk.done(message, lambda: [step() for step in (undo, unmark)], _next_page(review, book))
