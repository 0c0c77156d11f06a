"""Books compared word for word, and remembered, so that a rebuild compares only new pairs."""

from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from corpus.entries import read_part
from corpus.ledger import Record
from corpus.passages import Passage, Text
from sources.store import Store

_NAME = "comparisons"


class Comparison(NamedTuple):
    share: float
    other_share: float
    passages: list[Passage]  # of the first book
    overruled: list[int]  # its paragraphs that the recipe keeps whatever they are


class Comparisons:
    def __init__(self, cache: Path) -> None:
        self._store = Store(cache, records="duplicates")
        self._before = self._store.record(_NAME) or {}
        self._now: dict[str, Any] = {}
        self._text = lru_cache(maxsize=64)(lambda *book: Text(read_part("paragraphs", *book)))

    def of(self, book: Record, other: Record) -> Comparison:
        # An entry's name is a hash of its source, its settings and this code.
        key = " ".join(f"{entry.name}#{part}" for entry, part in (book.cached, other.cached))
        self._now[key] = self._before.get(key) or self._compare(book, other)
        share, other_share, passages, overruled = self._now[key]
        return Comparison(share, other_share, list(map(Passage._make, passages)), overruled)

    def remember(self) -> None:
        """Only those of this build, so that the file does not grow."""
        self._store.remember(_NAME, self._now)

    def _compare(self, book: Record, other: Record) -> Comparison:
        ours, theirs = self._text(*book.cached), self._text(*other.cached)
        shared = ours.runs_in(theirs)
        shares = ours.share_of(shared), theirs.share_of(shared)
        return Comparison(*shares, list(ours.passages(shared)), ours.overruled)
