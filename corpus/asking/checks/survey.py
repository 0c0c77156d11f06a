"""What every check is given, and what it gives back."""

import json
import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Any

import duckdb
import numpy as np

from cleaners.language import FUNCTION_WORDS
from corpus.asking.checks.mends import table
from corpus.asking.checks.vocabulary import vocabulary
from corpus.asking.findings import Finding
from corpus.asking.indexing import Array
from corpus.asking.phrases import Hits, Line, Matching, Phrase, line_at
from corpus.asking.plurals import counted
from corpus.asking.word_index import Index, Segment
from manifests.reader import paragraph_at

MOST_OF_A_KIND = 8
MOST_BOOKS = 5  # named for a finding
FEWEST_SCALED = 10
EXACTLY = Matching(fold=False, case=True)
WITHIN = Matching(fold=False, case=True, inside=True)


class Sort(IntEnum):
    """Sorts of word. The shares of each tell a stretch or a book from the rest."""

    PLAIN = 0
    OWN = 1  # a function word that only the corpus's language has
    FOREIGN = 2  # another language's function word, or any word of another script
    UNLISTED = 3  # in lower case, and in no dictionary
    NUMBER = 4
    CAPITALS = 5


@dataclass(frozen=True)
class Survey:
    index: Index
    manifest: duckdb.DuckDBPyConnection
    origin: Callable[[int], int] = int  # from an offset in a sample to that in the corpus
    scale: float = 1  # words of the corpus to each that the index holds
    pieces: frozenset[str] | None = None  # a run's tokens, as text
    period: int | None = None  # the last year that the books should know of

    @cached_property
    def settings(self) -> dict[str, Any]:
        [(settings,)] = self.manifest.execute("SELECT settings FROM build").fetchall()
        return dict(json.loads(settings))

    @property
    def language(self) -> str:
        return str(self.settings["language"])

    @cached_property
    def counts(self) -> Counter[str]:
        """Uses of each form, less where a segment has just one: that is most of OCR's noise."""
        counts: Counter[str] = Counter()
        for segment in self.index.segments():
            uses = np.diff(segment.bounds).tolist()
            counts.update({f: n for f, n in zip(segment.forms.all(), uses, strict=True) if n > 1})
        del counts[""]
        return counts

    def sorts(self, segment: Segment) -> Array:
        """The sort of the word at each place."""
        if segment not in self._sorts:
            self._sorts[segment] = np.array(list(map(self._sort, segment.forms.all())), np.uint8)
        return self._sorts[segment][segment.words]

    @cached_property
    def _sorts(self) -> dict[Segment, Array]:
        return {}

    @cached_property
    def _short_words(self) -> dict[str, Sort]:
        lists = dict(FUNCTION_WORDS)
        own = lists.pop(self.language, None) or frozenset(
            form.lower() for form, _ in self.counts.most_common(100)
        )
        others = frozenset().union(*lists.values())
        return (
            dict.fromkeys(others, Sort.FOREIGN)
            | dict.fromkeys(own, Sort.PLAIN)
            | dict.fromkeys(own - others, Sort.OWN)
        )

    @cached_property
    def listed(self) -> frozenset[str]:
        return vocabulary(self.language).listed

    def _sort(self, form: str) -> int:
        lower = form.lower()
        if len(form) > 1 and form.isupper():
            return Sort.CAPITALS
        if (sort := self._short_words.get(lower)) is not None:
            return sort
        if lower in self.listed:
            return Sort.PLAIN
        if form.isdigit():
            return Sort.NUMBER
        if form >= "\u0370" and self.language in FUNCTION_WORDS:
            return Sort.FOREIGN
        return Sort.UNLISTED if self.listed and form.islower() else Sort.PLAIN

    def find(self, text: str, matching: Matching = EXACTLY) -> tuple[Hits, Line | None]:
        """A phrase's uses, and an example from the book that has most."""
        phrase = Phrase(text, matching)
        hits = phrase.hits(self.index)
        return hits, next((phrase.line(self.index, *at) for at in hits.sample(1)), None)

    def line(self, segment: Segment, place: int, words: int) -> Line:
        return line_at(self.index, segment, place, *segment.span(place, words))

    def placed(self, line: Line) -> tuple[Line, str]:
        """The line with its paragraph's number, and that paragraph's kind."""
        offset = self.origin(line.offset)
        n, kind = paragraph_at(self.manifest, line.book_id, offset)
        return replace(line, offset=offset, n=n), kind

    @cached_property
    def _raw(self) -> list[str]:
        return [shelf["name"] for shelf in self.settings["shelf"] if not shelf["clean"]]

    def is_proofread(self, line: Line) -> bool:
        """And cleaned too. What looks like a fault in such a book is likelier to be meant."""
        query = "SELECT shelf, origin FROM books WHERE book_id = ?"
        [(shelf, origin)] = self.manifest.execute(query, [line.book_id]).fetchall()
        return origin != "scan" and shelf not in self._raw

    def scaled(self, count: int) -> int:
        """A few uses in a sample may be all that there are."""
        return count if count < FEWEST_SCALED else round(count * self.scale)

    def amount(self, count: int, unit: str = "time") -> str:
        about = "" if self.scale == 1 else "at least " if count < FEWEST_SCALED else "about "
        return about + counted(self.scaled(count), unit)

    def finding(
        self,
        kind: str,
        subject: str,
        headline: str,
        hits: Hits,
        example: Line | None,
        mend: str,
        *,
        gravity: float,
        cleaning: bool = True,
    ) -> Finding:
        """One use of gravity 2 weighs as much as ten of gravity 1.

        A mend that works by `cleaning` first has to turn that on for any shelf that has it off.
        """
        books = hits.books(MOST_BOOKS, self.scaled(hits.total) / hits.total)
        if cleaning:
            shelves = {self.index.book(n).shelf for n in hits.ranked()[:MOST_BOOKS]}
            turned_on = [
                table("[shelf]", name=name, clean=True) for name in self._raw if name in shelves
            ]
            mend = "\n\n".join(filter(None, [*turned_on, mend]))
        count = self.scaled(hits.total)
        score = round(gravity + math.log10(count), 2)
        book_count = int(np.count_nonzero(hits.by_book))
        return Finding(kind, subject, headline, count, score, book_count, books, example, mend)
