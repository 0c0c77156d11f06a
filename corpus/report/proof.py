"""One book as a printer's proof: every paragraph, with its cuts and fixes in place."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, groupby, zip_longest
from pathlib import Path
from typing import NamedTuple

from cleaners.book import Kind
from manifests.reader import open_manifest

REPAIR = "ocr: "
REJOINED = f"{REPAIR}line-end hyphen"
# As much of each end, and of each long cut, as three columns show on a laptop's screen.
END_WORDS = 170
END_PARAGRAPHS = 7
CUTS_BESIDE_AN_END = 3
LONGEST_CUTS = 5
LONG_CUT = 40  # words: more than a heading or a caption
# Laying out moves a fix this far, at most, from where the lengths before it put it.
DRIFT = 40
SHORT_PAIR = 20  # characters; more are likely to hold a dash or an indent, and so change in length
_OUTWARDS = sorted(range(-DRIFT, DRIFT + 1), key=abs)


class Fix(NamedTuple):
    rule: str
    before: str
    after: str
    confidence: float
    start: int

    @property
    def is_repair(self) -> bool:
        """Made by OCR repair, which the recipe can protect a word from."""
        return self.rule.startswith(REPAIR)

    @property
    def is_routine(self) -> bool:
        """Markup taken out, or a word rejoined across lines: too many to stop at each."""
        return not self.after or self.rule == REJOINED

    @property
    def why(self) -> str:
        return self.rule + f", {min(self.confidence, 0.99):.0%} sure" * (self.confidence < 1)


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
    fixes: Sequence[Fix] = ()

    def marked(self) -> Iterator[str | Fix]:
        """Its text in pieces, with a fix in the place of what it wrote."""
        fixes, text = self.fixes, self.text
        # What is left of the paragraph, as long as it would be if it were edited but not laid out.
        left = self.end - self.start + sum(len(fix.after) - len(fix.before) for fix in fixes)
        done, read, enclosed = 0, self.start, 0
        for fix, following in zip_longest(fixes, fixes[1:]):
            opens = following and following.before == fix.before and not (fix.after or enclosed)
            enclosed = following.start - fix.start - len(fix.before) if opens else 0
            gap = fix.start - read
            expected = done + round(gap * (len(text) - done) / max(left, 1))
            start, end = _place(_signs(fix.after, enclosed), text, done, expected)
            yield text[done:start]
            yield fix._replace(after=text[start:end])
            done, read, left = end, fix.start + len(fix.before), left - gap - len(fix.after)
        yield text[done:]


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
        fixes = defaultdict(list)
        for n, *fix in edits:
            fixes[n].append(Fix(*fix))
        self.lines = [Line._make((*row, fixes.get(row[0], ()))) for row in paragraphs]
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


def _signs(after: str, enclosed: int) -> list[str]:
    """Patterns for a fix's place in the laid-out text, the surest first.

    A removal leaves nothing to match but the edge of a word. The first of a pair, as of the
    underscores around italics, also has such an edge `enclosed` characters on.
    """
    if written := r"\s+".join(map(re.escape, after.split())):
        return [rf"(?<!\w){written}(?!\w)", written]
    pair = rf"(?s)(?<!\w)(?=\S.{{{enclosed - 1}}}(?<=\S)(?!\w))"
    return [pair] * (0 < enclosed <= SHORT_PAIR) + [r"(?<!\S)|(?!\S)|\b"]


def _place(signs: Sequence[str], text: str, earliest: int, expected: int) -> tuple[int, int]:
    """The manifest places a fix in the source. In the laid-out text it is the nearest match."""
    expected = min(max(expected, earliest), len(text))
    for sign in signs:
        match = re.compile(sign).match
        for shift in _OUTWARDS:
            if earliest <= expected + shift and (found := match(text, expected + shift)):
                return found.span()
    return expected, expected
