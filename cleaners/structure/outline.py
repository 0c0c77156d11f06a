"""What has been worked out so far about one book's structure."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import compress
from operator import not_, sub

from cleaners.book import Book, Edit, Kind, Mark
from cleaners.edits import EditLog
from cleaners.structure.shapes import LOWER_CASE_WORD, SENTENCE_OPENING, as_line

# Gutenberg leaves four blank lines before a chapter, two before a section and one elsewhere.
CHAPTER_GAP = 3
SECTION_GAP = 2
# Of a very long paragraph, only this much at each end is read for its shape.
LINE_END_CHARACTERS = 4_000

# These say what a paragraph looks like, and give way to where it stands: a heading on the title
# page is title page, and verse quoted in an editor's introduction goes with the introduction.
_FORMS = frozenset({Kind.HEADING, Kind.VERSE, Kind.DRAMA, Kind.TABLE, Kind.SCENE_BREAK, Kind.PROSE})
_PLACES = frozenset(Kind) - _FORMS - {Kind.PREFACE}
_INTERRUPTIONS = frozenset({Kind.CAPTION, Kind.SIDE_NOTE, Kind.FOOTNOTE, Kind.FURNITURE})


class Outline:
    """Each pass reads this and yields records, which `add` takes in for the passes after it."""

    def __init__(self, book: Book) -> None:
        self.book = book
        self.paragraphs = book.paragraphs
        self.texts = [paragraph.text for paragraph in book.paragraphs]
        self.kinds: list[Kind | None] = [None] * len(self.texts)
        self.rules: list[str | None] = [None] * len(self.texts)
        self.forms: dict[int, Kind] = {}  # what a paragraph looked like before it was placed
        self.edits = EditLog()
        self._starts = [paragraph.start for paragraph in book.paragraphs]
        self._ends = [paragraph.end for paragraph in book.paragraphs]
        self._marked: defaultdict[Kind, list[int]] = defaultdict(list)
        self._lines: dict[int, str] = {}
        self._holding: dict[str, list[int]] = {}

    def add(self, records: Iterable[Mark | Edit]) -> None:
        """Take a pass's records once it has finished. A paragraph keeps its first kind."""
        edits = []
        for record in list(records):
            if isinstance(record, Edit):
                edits.append(record)
                self._lines.pop(record.n, None)
            elif (old := self.kinds[record.n]) is None or (
                old in _FORMS and record.kind in _PLACES
            ):
                self._marked[record.kind].append(record.n)
                if old:
                    self.forms[record.n] = old
                self.kinds[record.n], self.rules[record.n] = record.kind, record.rule
        self.edits.add(edits)

    @cached_property
    def body(self) -> range:
        """The paragraphs between the licence's header and footer, once those are marked."""
        every = range(len(self.texts))
        start = next((n for n in every if self.kinds[n] is not Kind.LICENCE), 0)
        last = next((n for n in reversed(every) if self.kinds[n] is not Kind.LICENCE), -1)
        return range(start, last + 1)

    @cached_property
    def from_gutenberg(self) -> bool:
        return len(self.body) < len(self.texts)

    @property
    def is_printed(self) -> bool:
        """Whether it is known to come from a printed book, and not just from someone's desk."""
        return self.from_gutenberg or self.book.origin == "scan"

    @cached_property
    def displayed(self) -> list[int]:
        """The paragraphs with no word that a title would not have."""
        search, body = LOWER_CASE_WORD.search, self.body
        found = set(compress(body, map(not_, map(search, self.texts[body.start : body.stop]))))
        found.update(n for n in self.edits.by_paragraph if n in body and not search(self.edited(n)))
        return sorted(found)

    @cached_property
    def set_apart(self) -> list[int]:
        """The paragraphs with a chapter's gap above them."""
        spaces = map(sub, self._starts[1:], self._ends)
        wide = compress(range(1, len(self.texts)), map(CHAPTER_GAP.__lt__, spaces))
        return [n for n in wide if n in self.body and self.gap(n) >= CHAPTER_GAP]

    @cached_property
    def _oddly_opened(self) -> list[int]:
        sentences = map(SENTENCE_OPENING.match, self.texts[self.body.start : self.body.stop])
        return list(compress(self.body, map(not_, sentences)))

    def of_kind(self, *kinds: Kind) -> list[int]:
        """The paragraphs marked so far as any of these."""
        return sorted(n for kind in kinds for n in self._marked[kind] if self.kinds[n] is kind)

    def edited(self, n: int) -> str:
        """The paragraph's text after the edits made so far."""
        return self.edits.edited(self.paragraphs[n])

    def line(self, n: int) -> str:
        """The paragraph as `shapes` reads it; "" outside the book."""
        if n not in self._lines:
            text = self.edited(n) if 0 <= n < len(self.texts) else ""
            if len(text) > 2 * LINE_END_CHARACTERS:
                text = f"{text[:LINE_END_CHARACTERS]} {text[-LINE_END_CHARACTERS:]}"
            self._lines[n] = as_line(text)
        return self._lines[n]

    def gap(self, n: int) -> int:
        """The number of blank lines before the paragraph. A scan's mean nothing."""
        if not 0 < n < len(self.texts):
            return 0
        if self.book.origin == "scan":
            return 1
        return self.book.source.count("\n", self._ends[n - 1], self._starts[n]) - 1

    def indent(self, n: int) -> int:
        opening = self.texts[n][:80].expandtabs()
        return len(opening) - len(opening.lstrip())

    def size(self, start: int, stop: int) -> int:
        """The number of characters from paragraph `start` up to paragraph `stop`."""
        return self._ends[stop - 1] - self._starts[start] if start < stop else 0

    def share(self, start: int, stop: int) -> float:
        return self.size(start, stop) / (self.size(self.body.start, self.body.stop) or 1)

    def is_open(self, n: int) -> bool:
        """Whether the paragraph has yet to be placed in any front matter, back matter or note."""
        return self.kinds[n] is None or self.kinds[n] in _FORMS

    def interrupts(self, n: int) -> bool:
        """Whether it is a picture or a note, which a text runs on past."""
        return self.kinds[n] in _INTERRUPTIONS

    def following(self, n: int) -> Iterator[int]:
        """The paragraphs after `n`, passing over those that interrupt."""
        return (m for m in range(n + 1, self.body.stop) if self.kinds[m] not in _INTERRUPTIONS)

    def preceding(self, n: int) -> Iterator[int]:
        before = range(n - 1, self.body.start - 1, -1)
        return (m for m in before if self.kinds[m] not in _INTERRUPTIONS)

    def containing(self, *needles: str) -> list[int]:
        """The paragraphs that hold any of these strings: far quicker than a pattern."""
        return sorted({n for needle in needles for n in self._containing(needle)})

    def _containing(self, needle: str) -> list[int]:
        if needle not in self._holding:
            found = self._holding[needle] = []
            find, starts, ends = self.book.source.find, self._starts, self._ends
            at = find(needle, starts[0]) if starts else -1
            while at >= 0:
                found.append(n := bisect_right(starts, at) - 1)
                at = find(needle, max(at + 1, ends[n]))
        return self._holding[needle]

    def opening_with(self, pattern: re.Pattern[str]) -> list[int]:
        """The open paragraphs whose raw text starts with the pattern, and not as sentences do."""
        odd = self._oddly_opened
        found = compress(odd, map(pattern.match, map(self.texts.__getitem__, odd)))
        return [n for n in found if self.is_open(n)]


def mark_all(numbers: Iterable[int], kind: Kind, rule: str) -> Iterator[Mark]:
    return (Mark(n, kind, rule) for n in numbers)
