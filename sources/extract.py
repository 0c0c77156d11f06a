"""Building a book from marked-up text, a paragraph at a time."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cleaners.book import Book, Edit, Kind, Mark, Paragraph

PAGE_NUMBER = "page number"
NOTE_MARK = "note mark"
# The rule that cuts each kind of text from inside a paragraph.
INLINE_RULES = {
    Kind.FURNITURE: PAGE_NUMBER,
    Kind.SIDE_NOTE: "side note",
    Kind.FOOTNOTE: "footnote",
    Kind.CAPTION: "caption",
}
_KIND_CUT_BY = {rule: kind for kind, rule in INLINE_RULES.items()} | {NOTE_MARK: Kind.FURNITURE}


class Label(NamedTuple):
    """What the markup says a paragraph is, and the markup that says so."""

    kind: Kind
    rule: str


class Cut(NamedTuple):
    """A span of a paragraph that the markup says is no part of its prose."""

    start: int
    end: int
    rule: str


class Extract:
    """The text taken from a marked-up file so far. It becomes the book's source."""

    def __init__(self) -> None:
        self.paragraphs: list[Paragraph] = []
        self.labels: dict[int, Label] = {}
        self._edits: list[Edit] = []

    def add(self, text: str, label: Label | None = None, cuts: Sequence[Cut] = ()) -> None:
        """Appends a paragraph, unless it is blank. `cuts` are in order and do not overlap."""
        if not text or text.isspace():
            return
        n = len(self.paragraphs)
        offset = self.paragraphs[-1].end + 2 if n else 0
        self.paragraphs.append(Paragraph(n, offset, offset + len(text), text))
        if cuts and not _remainder(text, cuts).strip():
            label, cuts = Label(_KIND_CUT_BY[cuts[0].rule], cuts[0].rule), ()
        if label:
            self.labels[n] = label
        for start, end, rule in cuts:
            # A page can turn in the middle of a word, but nothing else stands there.
            parts_words = rule != PAGE_NUMBER and text[end : end + 1].isalnum() and start > 0
            after = " " if parts_words or text[end - 1].isspace() else ""
            self._edits.append(Edit(n, offset + start, offset + end, text[start:end], after, rule))

    def book(self, title: str = "", authors: Iterable[str] = ()) -> Book:
        source = "\n\n".join(paragraph.text for paragraph in self.paragraphs)
        marks = [Mark(n, *label) for n, label in sorted(self.labels.items())]
        return Book(source, self.paragraphs, marks, self._edits, title, tuple(authors))


def _remainder(text: str, cuts: Sequence[Cut]) -> str:
    ends, starts = [0, *(cut.end for cut in cuts)], [*(cut.start for cut in cuts), len(text)]
    return "".join(text[end:start] for end, start in zip(ends, starts, strict=True))
