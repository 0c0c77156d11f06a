"""One book as a printer's proof: every paragraph, with its cuts and fixes in place."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, groupby
from pathlib import Path
from typing import NamedTuple

from cleaners.book import Kind
from manifests.reader import open_manifest

# As much of each end, and of each long cut, as three columns show on a laptop's screen.
END_WORDS = 170
END_PARAGRAPHS = 7
CUTS_BESIDE_AN_END = 3
LONGEST_CUTS = 5
LONG_CUT = 40  # words: more than a heading or a caption
# Laying out moves a fix this far, at most, from where the lengths before it put it.
DRIFT = 40


class Line(NamedTuple):
    """A paragraph. `kept` is the cleaners' word on it, even where its whole book is out."""

    n: int
    kind: Kind
    kept: bool
    reason: str
    text: str
    words: int
    start: int
    end: int


class Fix(NamedTuple):
    rule: str
    before: str
    after: str
    confidence: float
    start: int

    @property
    def is_repair(self) -> bool:
        """Made by OCR repair, which the recipe can protect a word from."""
        return self.confidence < 1

    @property
    def why(self) -> str:
        return (
            f"{self.rule}, {min(self.confidence, 0.99):.0%} sure" if self.is_repair else self.rule
        )


@dataclass(frozen=True)
class Stretch:
    """Neighbouring paragraphs that were kept, or cut for one reason."""

    lines: Sequence[Line]
    words_before: int

    @property
    def first(self) -> Line:
        return self.lines[0]

    @property
    def last(self) -> Line:
        return self.lines[-1]

    @cached_property
    def words(self) -> int:
        return sum(line.words for line in self.lines)

    @property
    def is_long(self) -> bool:
        return self.words >= LONG_CUT

    @property
    def text(self) -> str:
        return " ¶ ".join(line.text for line in self.lines)


class Proof:
    def __init__(self, build: Path, book_id: str) -> None:
        with open_manifest(build) as database:
            paragraphs = database.execute(
                "SELECT n, kind, kept OR reason LIKE 'book %:%', coalesce(reason, ''), text, "
                "words, source_start, source_end FROM paragraphs WHERE book_id = ? ORDER BY n",
                [book_id],
            ).fetchall()
            edits = database.execute(
                "SELECT n, rule, before, after, confidence, source_start FROM edits "
                "WHERE book_id = ? ORDER BY source_start",
                [book_id],
            ).fetchall()
        self.lines = [Line(*row) for row in paragraphs]
        self.fixes: defaultdict[int, list[Fix]] = defaultdict(list)
        for n, *fix in edits:
            self.fixes[n].append(Fix(*fix))
        self._words_before = [0, *accumulate(line.words for line in self.lines)]
        self.words = self._words_before[-1]

    @cached_property
    def stretches(self) -> list[Stretch]:
        groups = groupby(self.lines, lambda line: line.kept or (line.kind, line.reason))
        return [self._stretch(list(lines)) for _, lines in groups]

    @property
    def cuts(self) -> list[Stretch]:
        return [stretch for stretch in self.stretches if not stretch.first.kept]

    @property
    def cuts_by_start(self) -> dict[int, Stretch]:
        return {cut.first.n: cut for cut in self.cuts}

    @property
    def longest_cuts(self) -> list[Stretch]:
        """Gutenberg's licence is the longest cut of most books, and of no interest."""
        cuts = [cut for cut in self.cuts if cut.first.kind != Kind.LICENCE]
        return sorted(cuts, key=lambda cut: -cut.words)[:LONGEST_CUTS]

    @property
    def opening(self) -> list[Stretch]:
        """The last cuts before the text begins, and its first paragraphs."""
        return self._end(self.stretches, 1)

    @property
    def ending(self) -> list[Stretch]:
        return self._end(self.stretches[::-1], -1)[::-1]

    def marked(self, line: Line) -> Iterator[str | Fix]:
        """The paragraph's text in pieces, with a fix in the place of what it wrote."""
        fixes, text = self.fixes.get(line.n, []), line.text
        growth = [0, *accumulate(len(fix.after) - len(fix.before) for fix in fixes)]
        scale = len(text) / max(line.end - line.start + growth[-1], 1)
        done = 0
        for fix, grown in zip(fixes, growth, strict=False):
            expected = round((fix.start - line.start + grown) * scale)
            start, end = _place(fix.after, text, done, expected)
            yield text[done:start]
            yield fix._replace(after=text[start:end])
            done = end
        yield text[done:]

    def _stretch(self, lines: Sequence[Line]) -> Stretch:
        return Stretch(lines, self._words_before[lines[0].n])

    def _end(self, inwards: Sequence[Stretch], step: int) -> list[Stretch]:
        body = next((at for at, stretch in enumerate(inwards) if stretch.first.kept), 0)
        shown = list(inwards[max(body - CUTS_BESIDE_AN_END, 0) : body])
        words = paragraphs = 0
        for stretch in inwards[body:]:
            kept = [self._stretch([line]) for line in stretch.lines[::step][:END_PARAGRAPHS]]
            for part in kept if stretch.first.kept else [stretch]:
                if words >= END_WORDS or paragraphs >= END_PARAGRAPHS:
                    return shown
                shown.append(part)
                words, paragraphs = words + part.words * part.first.kept, paragraphs + 1
        return shown


def _place(after: str, text: str, earliest: int, expected: int) -> tuple[int, int]:
    """The manifest places a fix in the source. In the laid-out text it is the nearest match.

    A removal leaves nothing to match, and goes to the nearest edge of a word.
    """
    expected = min(max(expected, earliest), len(text))
    written = r"\s+".join(map(re.escape, after.split()))
    for pattern in (written and rf"(?<!\w){written}(?!\w)", written, r"(?<!\S)|(?!\S)|\b"):
        near = re.compile(pattern).finditer(
            text, max(earliest, expected - DRIFT), expected + len(after) + DRIFT
        )
        if pattern and (spans := [found.span() for found in near]):
            return min(spans, key=lambda span: abs(span[0] - expected))
    return expected, expected
