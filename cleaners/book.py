"""A book as the cleaners see it, and the records they make about it.

Cleaners never change text. They return marks (what a paragraph is) and edits (what should change
inside one), and `cleaners.pipeline` alone applies them, so source + records = clean text.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, NamedTuple

Origin = Literal["proofread", "scan", "synthetic"]


class Kind(StrEnum):
    """What a paragraph is. These names are used in recipes, `--keep` and the manifest."""

    LICENCE = "licence"
    CREDITS = "credits"
    TRANSCRIBER_NOTE = "transcriber_note"
    TITLE_PAGE = "title_page"
    DEDICATION = "dedication"
    CONTENTS = "contents"
    ILLUSTRATION_LIST = "illustration_list"
    INTRODUCTION = "introduction"  # by someone other than the author
    PREFACE = "preface"  # the author's own
    HEADING = "heading"
    PROSE = "prose"
    VERSE = "verse"
    DRAMA = "drama"
    CAPTION = "caption"
    FOOTNOTE = "footnote"
    SIDE_NOTE = "side_note"
    TABLE = "table"
    INDEX = "index"
    ERRATA = "errata"
    ADVERT = "advert"
    SCENE_BREAK = "scene_break"
    FOREIGN = "foreign"
    FURNITURE = "furniture"  # running heads, page numbers, signatures, stamps, scanner notices
    DAMAGED = "damaged"  # OCR beyond repair


class Paragraph(NamedTuple):
    """`text` is exactly `source[start:end]`: line breaks and the first line's indent included."""

    n: int
    start: int
    end: int
    text: str


class Mark(NamedTuple):
    """Paragraph `n` is of this kind. `rule` says why, in a few words that an editor will read."""

    n: int
    kind: Kind
    rule: str


class Edit(NamedTuple):
    """In paragraph `n`, `before`, which is `source[start:end]`, should read `after`."""

    n: int
    start: int
    end: int
    before: str
    after: str
    rule: str
    confidence: float = 1.0


@dataclass(frozen=True)
class Book:
    """One book, read but not cleaned.

    `paragraphs` are in order, numbered from 0, and leave only whitespace of `source` between them.
    `marks` and `edits` are what the file's own form says (HTML classes, a scan's running heads).
    """

    source: str
    paragraphs: Sequence[Paragraph]
    marks: Sequence[Mark] = ()
    edits: Sequence[Edit] = ()
    title: str = ""
    authors: Sequence[str] = ()
    origin: Origin = "proofread"
    part: str = ""  # tells apart the books of one file: a row number or a record id
    fields: Mapping[str, object] = field(default_factory=dict)  # JSON values


class Verdict(NamedTuple):
    """Why a whole book stays out of the corpus. `cause` is a short label that funnels group by."""

    status: Literal["dropped", "review", "missing", "failed"]
    cause: str
    detail: str


@dataclass(frozen=True)
class CleanBook:
    """A book after cleaning. `kinds`, `kept`, `reasons` and `texts` have an item a paragraph."""

    book: Book
    kinds: Sequence[Kind]
    kept: Sequence[bool]
    reasons: Sequence[str | None]  # always given for a cut
    texts: Sequence[str]  # edited and laid out as in the corpus, for cut paragraphs too
    edits: Sequence[Edit]  # those applied: in source order, none overlapping
    language: str  # as judged from the text
    verdict: Verdict | None = None
    damage_before: float = 0.0  # estimated share of misread words
    damage_after: float = 0.0

    @property
    def text(self) -> str:
        """The kept paragraphs, with blank lines between."""
        return "\n\n".join(text for text, kept in zip(self.texts, self.kept, strict=True) if kept)
