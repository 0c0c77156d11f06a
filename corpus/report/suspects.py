"""The books of a build, in the order in which they deserve an editor's eye."""

import mmap
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from corpus.asking.findings import Finding
from manifests.reader import open_manifest
from sources.names import fold

# Title pages, contents and headings come to less than this in nine books of ten.
USUAL_CUT = 0.05
# Between kept paragraphs, anything longer than a caption or a heading may be the author's.
LONG_INNER_CUT = 150
NOTABLE_DAMAGE = 0.002  # a misread word on most pages
FEW_WORDS = 300
GOOD_PART = 0.25
EDGE_BYTES = 160
_CLOSED = re.compile(r"""[.!?…—]["')\]]*\s*$""")

_BOOKS = """
WITH lines AS (
    SELECT book_id, n, kind, words, kept OR reason LIKE 'book %:%' AS kept
    FROM paragraphs WHERE kind <> 'licence'
), whole AS (
    SELECT book_id, sum(words) AS read, sum(words) FILTER (NOT kept) AS cut,
        min(n) FILTER (kept) AS first, max(n) FILTER (kept) AS last,
        arg_min(kind, n) FILTER (kept) AS first_kind
    FROM lines GROUP BY book_id
), inner_cuts AS (
    SELECT book_id, arg_max(kind, words) AS kind, max(words) AS words FROM (
        SELECT book_id, kind, sum(words) AS words FROM lines JOIN whole USING (book_id)
        WHERE NOT kept AND n BETWEEN first AND last
            AND kind NOT IN ('heading', 'scene_break', 'caption', 'furniture')
        GROUP BY book_id, kind
    ) GROUP BY book_id
)
SELECT book_id, title, authors, shelf, status, coalesce(cause, ''), coalesce(reason, ''),
    split, origin, credits, subjects, clean_sha256, coalesce(read - coalesce(cut, 0), 0)::BIGINT,
    coalesce(cut / nullif(read, 0), 0), coalesce(damage_after, 0),
    first_kind, inner_cuts.kind, coalesce(inner_cuts.words, 0)::BIGINT, corpus_start, corpus_end
FROM books LEFT JOIN whole USING (book_id) LEFT JOIN inner_cuts USING (book_id)
ORDER BY authors, title, book_id
"""


class Doubt(NamedTuple):
    weight: float
    text: str


@dataclass(frozen=True)
class Listed:
    """A book. `words` is what cleaning leaves of it, whether or not it is in the corpus."""

    book_id: str
    title: str
    authors: str
    shelf: str
    status: str
    cause: str
    reason: str
    split: str | None
    origin: str
    credits: str
    subjects: str
    clean_sha256: str | None
    words: int
    cut_share: float
    damage: float
    doubts: list[Doubt] = field(default_factory=list)

    @property
    def in_play(self) -> bool:
        return self.status in ("kept", "review")

    @cached_property
    def name_words(self) -> set[str]:
        return set(fold(f"{self.title} {self.authors}"))


def list_books(build: Path, findings: Sequence[Finding]) -> list[Listed]:
    """Held books, the corpus from most suspect to least, held books with no text, and the rest."""
    with open_manifest(build) as database:
        rows = database.execute(_BOOKS).fetchall()
    books, audited = [], _doubt_findings(findings)
    with (
        (build / "corpus.txt").open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as corpus,
    ):
        for *columns, first_kind, inner_kind, inner_words, start, end in rows:
            books.append(book := Listed(*columns))
            book.doubts.extend(_doubt_cuts(book, inner_kind, inner_words))
            book.doubts.extend(audited.get(book.book_id, []))
            if start is not None:
                head = corpus[start : min(start + EDGE_BYTES, end)].decode(errors="ignore")
                tail = corpus[max(end - EDGE_BYTES, start) : end].decode(errors="ignore")
                book.doubts.extend(_doubt_ends(head, tail, first_kind))
    order = ("review", "kept", "failed", "dropped", "missing")
    return sorted(
        books,
        key=lambda book: (
            not book.in_play,
            not (book.words or book.cut_share),
            order.index(book.status),
            -sum(doubt.weight for doubt in book.doubts) * book.in_play,
            book.cause,
        ),
    )


def _doubt_cuts(book: Listed, inner_kind: str | None, inner_words: int) -> Iterator[Doubt]:
    if book.cut_share > USUAL_CUT:
        yield Doubt(10 * book.cut_share, f"{book.cut_share:.0%} cut")
    if inner_kind and inner_words >= LONG_INNER_CUT:
        kind = "repeated text" if inner_kind == "prose" else inner_kind.replace("_", " ")
        weight = min(0.5 + 20 * inner_words / max(book.words, 1), 2)
        yield Doubt(weight, f"{inner_words:,} words cut from within ({kind})")
    if book.damage >= NOTABLE_DAMAGE:
        yield Doubt(200 * book.damage, f"{book.damage:.1%} still misread")
    if 0 < book.words < FEW_WORDS:
        yield Doubt(1, f"only {book.words} words")


def _doubt_findings(findings: Sequence[Finding]) -> dict[str, list[Doubt]]:
    """A finding counts against the books that hold a good part of it."""
    doubts: dict[str, list[Doubt]] = {}
    for finding in findings:
        for book in finding.books:
            if finding.score > 0 and book.count >= GOOD_PART * finding.count:
                doubt = Doubt(finding.score, f"{finding.kind}: {finding.subject:.40}")
                doubts.setdefault(book.book_id, []).append(doubt)
    return doubts


def _doubt_ends(head: str, tail: str, first_kind: str) -> Iterator[Doubt]:
    """What is left of a title page or an advertisement is seldom a whole sentence."""
    first, more, _ = head.partition("\n\n")
    if more and first_kind != "verse" and (first.isupper() or not _CLOSED.search(first)):
        yield Doubt(1.5, "opens with a fragment")
    if not _CLOSED.search(tail):
        yield Doubt(1.5, "ends without a stop")
