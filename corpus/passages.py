"""Exactly which paragraphs of one book are also in another."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl

from corpus.word_runs import RUN_WORDS, kept_in_sections, word_runs

# Another edition may rewrite or add this many words in a row and still be the same story.
LONGEST_GAP = 300
# An opening or closing line this short belongs with the story, even if it was reworded.
LONGEST_EDGE = 40


class Line(NamedTuple):
    """A kept paragraph. Its section is the stretch between two headings."""

    n: int
    words: int
    section: int


class Passage(NamedTuple):
    lines: Sequence[Line]
    words: int
    whole_sections: bool  # from one heading to another: a poem, story or chapter, not a quotation


class Text:
    """A book's kept paragraphs with every one of their word runs."""

    def __init__(self, paragraphs: pl.DataFrame) -> None:
        kept = kept_in_sections(paragraphs)
        self.lines = [Line(*row) for row in kept.select(Line._fields).iter_rows()]
        self.overruled = set(kept.filter(pl.col("reason").is_not_null())["n"])
        self.runs = word_runs(kept)

    def runs_in(self, other: "Text") -> pl.Series:
        """For each word, whether the run that it begins is in the other book."""
        return self.runs["run"].is_in(other.runs["run"].drop_nulls().implode()).fill_null(False)

    def share_of(self, shared: pl.Series) -> float:
        """What share of this book so many runs are."""
        return min(1.0, int(shared.sum()) / max(self.runs["run"].count(), 1))

    def passages(self, shared: pl.Series) -> Iterator[Passage]:
        """Stretches that begin and end with paragraphs most of whose words are in shared runs."""
        covered = shared.cast(pl.Int8).rolling_max(RUN_WORDS, min_samples=1)
        by_paragraph = self.runs.select("n", covered=covered).group_by("n").mean()
        found = set(by_paragraph.filter(pl.col("covered") >= 0.5)["n"])
        matches = [index for index, line in enumerate(self.lines) if line.n in found]
        if not matches:
            return
        first = last = matches[0]
        for index in matches[1:]:
            new_section = self.lines[index].section != self.lines[last].section
            if self._words(last + 1, index) > (LONGEST_EDGE if new_section else LONGEST_GAP):
                yield self._passage(first, last)
                first = index
            last = index
        yield self._passage(first, last)

    def _passage(self, first: int, last: int) -> Passage:
        start, end = self._edge(first, -1), self._edge(last, 1)
        whole = start is not None and end is not None
        first, last = first if start is None else start, last if end is None else end
        return Passage(self.lines[first : last + 1], self._words(first, last + 1), whole)

    def _edge(self, index: int, step: int) -> int | None:
        """The section's first or last paragraph, if only a line or two lies between."""
        section, words = self.lines[index].section, 0
        while 0 <= index + step < len(self.lines) and self.lines[index + step].section == section:
            index += step
            words += self.lines[index].words
            if words > LONGEST_EDGE:
                return None
        return index

    def _words(self, start: int, end: int) -> int:
        return sum(line.words for line in self.lines[start:end])
