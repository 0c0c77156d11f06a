"""What an audit reports."""

from dataclasses import dataclass, replace
from typing import Any, Self

from corpus.asking.phrases import InBook, Line


@dataclass(frozen=True)
class Finding:
    kind: str
    subject: str  # the word, mark, phrase, book or author
    headline: str
    count: int
    score: float  # by which findings are ranked
    book_count: int
    books: list[InBook]  # the few that have most of it
    example: Line | None
    mend: str  # TOML that parses alone, to be merged into the recipe

    @classmethod
    def from_json(cls, row: dict[str, Any]) -> Self:
        books = [InBook(**book) for book in row["books"]]
        return replace(cls(**row), books=books, example=row["example"] and Line(**row["example"]))
