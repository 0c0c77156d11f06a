"""Exactly which paragraphs of one book are also in another."""

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import polars as pl

from corpus.word_runs import RUN_WORDS, Hashes, Places, kept_in_sections, word_runs

# Another edition may rewrite or add this many words in a row and still be the same story.
LONGEST_GAP = 300
# An opening or closing line this short belongs with the story, even if it was reworded.
LONGEST_EDGE = 40
_SIEVE_BITS = 20  # a table of this size stays in the processor's cache


class Passage(NamedTuple):
    paragraphs: list[tuple[int, int]]  # the number and the words of each
    words: int
    whole_sections: bool  # from one heading to another: a poem, story or chapter, not a quotation


class Text:
    """A book's kept paragraphs with every one of their word runs."""

    def __init__(self, paragraphs: pl.DataFrame) -> None:
        kept = kept_in_sections(paragraphs)
        self._numbers, self._sizes, self._sections = (
            kept[column].to_list() for column in ("n", "words", "section")
        )
        self._words_before: list[int] = list(accumulate(self._sizes, initial=0))
        self.overruled = kept["n"].filter(kept["reason"].is_not_null()).to_list()
        self._runs, self._ends = word_runs(kept["text"])

    def runs_in(self, other: "Text") -> Places:
        """The words that begin a run which the other book has too."""
        places = _perhaps_among(self._runs, other._runs)
        ours = self._runs[places]
        theirs = other._runs[_perhaps_among(other._runs, ours)]
        return places.compress(pl.Series(ours).is_in(pl.Series(theirs).implode()).to_numpy())

    def share_of(self, shared: Places) -> float:
        """What share of this book so many runs are."""
        return min(1.0, len(shared) / max(len(self._runs), 1))

    def passages(self, shared: Places) -> Iterator[Passage]:
        """Stretches that begin and end with paragraphs most of whose words are in shared runs."""
        covered = np.zeros(len(self._runs) + RUN_WORDS, bool)
        for word in range(RUN_WORDS):
            covered[shared + word] = True
        found = np.diff(np.searchsorted(np.flatnonzero(covered), self._ends), prepend=0)
        mostly = (found > 0) & (2 * found >= np.diff(self._ends, prepend=0))
        if not (matches := np.flatnonzero(mostly).tolist()):
            return
        first = last = matches[0]
        for index in matches[1:]:
            new_section = self._sections[index] != self._sections[last]
            if self._words(last + 1, index) > (LONGEST_EDGE if new_section else LONGEST_GAP):
                yield self._passage(first, last)
                first = index
            last = index
        yield self._passage(first, last)

    def _passage(self, first: int, last: int) -> Passage:
        start, end = self._edge(first, -1), self._edge(last, 1)
        whole = start is not None and end is not None
        first, stop = first if start is None else start, (last if end is None else end) + 1
        sizes = list(zip(self._numbers[first:stop], self._sizes[first:stop], strict=True))
        return Passage(sizes, self._words(first, stop), whole)

    def _edge(self, index: int, step: int) -> int | None:
        """The section's first or last paragraph, if only a line or two lies between."""
        section, words = self._sections[index], 0
        while 0 <= index + step < len(self._sections) and self._sections[index + step] == section:
            index += step
            words += self._sizes[index]
            if words > LONGEST_EDGE:
                return None
        return index

    def _words(self, start: int, stop: int) -> int:
        return self._words_before[stop] - self._words_before[start]


def _perhaps_among(runs: Hashes, others: Hashes) -> Places:
    """The runs that begin with the same bits as one of the others. Most are ruled out so."""
    sieve = np.zeros(2**_SIEVE_BITS, bool)
    rest = np.uint64(64 - _SIEVE_BITS)
    sieve[(others >> rest).view(np.int64)] = True
    return np.flatnonzero(sieve.take((runs >> rest).view(np.int64)))
