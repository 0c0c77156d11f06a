"""`build.json`: what a build came to. It can be read while a shell has the manifest locked."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from corpus.ledger import Record

MOST_NAMED = 10  # in a closing summary; the manifest has them all


class Stage(BaseModel):
    status: str
    cause: str
    books: int


class LeftOut(BaseModel):
    book_id: str
    title: str
    authors: str
    shelf: str
    status: str
    reason: str


class Summary(BaseModel):
    format: int
    id: str
    name: str
    language: str
    books: int
    words: int
    split_words: dict[str, int]
    notes: list[str]
    funnel: list[Stage]
    attention: list[LeftOut]  # held for review, missing or failed

    @classmethod
    def of_build(cls, build: Path) -> Self:
        return cls.model_validate_json((build / "build.json").read_bytes())

    def having(self, status: str) -> list[LeftOut]:
        return [book for book in self.attention if book.status == status]

    def lines(self) -> Iterator[str]:
        splits = ", ".join(f"{name} {words:,}" for name, words in self.split_words.items())
        yield f"Build {self.id}: {self.books:,} books, {self.words:,} words ({splits})."
        yield from self.notes
        yield ""
        for stage in self.funnel:
            cause = "" if stage.cause in ("", stage.status) else f": {stage.cause}"
            yield f"{stage.books:>7,}  {stage.status}{cause}"
        for status, advice in ADVICE.items():
            if books := self.having(status):
                yield f"\n{advice}"
                for book in books[:MOST_NAMED]:
                    why = "" if status == "missing" else f" ({book.reason})"
                    yield f"  {book.book_id}  {book.title[:60]}{why}"
                if len(books) > MOST_NAMED:
                    sql = f"SELECT book_id, title, reason FROM books WHERE status = '{status}'"
                    yield f'  and {len(books) - MOST_NAMED:,} more: bookloom sql "{sql}"'


ADVICE = {
    "review": "Held for review. Add each to its shelf's `include` or `exclude`:",
    "failed": "Failed:",
    "missing": "Missing from every mirror. To ask again, build with --refresh:",
}


def funnel(records: Sequence[Record]) -> list[Stage]:
    counts = Counter((r.status, r.verdict.cause if r.verdict else "") for r in records)
    order = ("kept", "review", "dropped", "failed", "missing")
    stages = [Stage(status=status, cause=cause, books=n) for (status, cause), n in counts.items()]
    return sorted(stages, key=lambda stage: (order.index(stage.status), -stage.books, stage.cause))


def needing_attention(records: Sequence[Record]) -> list[LeftOut]:
    return [
        LeftOut(
            book_id=record.book_id,
            title=record.title,
            authors="; ".join(record.authors),
            shelf=record.shelf,
            status=record.status,
            reason=record.reason or "",
        )
        for record in records
        if record.status in ADVICE
    ]
