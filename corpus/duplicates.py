"""Keeping each work, story and chapter once.

Books are ranked (proofread, then longer, then lower id), and each is weighed only against better
ones that were kept. Only books that may share a story or a poem are compared word for word.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cleaners.book import Verdict
from corpus.comparisons import Comparisons
from corpus.ledger import Record
from corpus.pairing import Hints, find_pairs
from corpus.passages import Passage
from corpus.word_runs import SAMPLING
from sources.candidate import book_order

# Editions and reprinted stories are over 90% covered; two books of two stories each that have
# one in common are 50% covered, and both must stay.
MOSTLY_INSIDE = 0.6
# Where the rest would otherwise be lost (the better book is shorter, or there are several).
NEARLY_ALL = 0.85
STORY_WORDS = 1000  # a shorter passage in the midst of other text is a quotation
POEM_WORDS = 30  # a shorter section is a motto or a refrain
QUOTATION_WORDS = 100  # from here on two books are recorded as overlapping, and share a split
MUCH = 0.3  # of a book, however short it is
SURE_SAMPLES = 50  # with this many, a sampled share is good to about five points


@dataclass
class Overlap:
    """`book` shares text with `other`, which ranks above it."""

    book: Record
    other: Record
    share: float
    other_share: float
    words: int
    outcome: str = "both kept"
    may_hold_piece: bool = True  # the samples hint at more than quotations
    may_hold_it_first: bool = True  # and no better book has that piece


class Deduplicated:
    """Not a dataclass, whose every record Prefect would search for futures at each task."""

    def __init__(self) -> None:
        self.records: list[Record] = []
        self.overlaps: list[Overlap] = []
        self.cuts: dict[str, dict[int, str]] = {}  # book id -> n -> reason


def deduplicate(
    records: Sequence[Record], keep_whole: Collection[str], cache: Path
) -> Deduplicated:
    ranked = sorted((record for record in records if not record.verdict), key=_rank)
    result = Deduplicated()
    verdicts: dict[str, Verdict] = {}
    comparisons = Comparisons(cache)
    for rank, overlaps in sorted(_find_overlaps(ranked).items()):
        book = ranked[rank]
        for overlap in overlaps.values():
            if overlap.other.book_id in verdicts:
                overlap.outcome = "other dropped"
        rivals = [
            o for o in overlaps.values() if o.outcome != "other dropped" and not o.other.verbatim
        ]
        if rivals and not book.verbatim and book.book_id not in keep_whole:
            verdict, cuts = _weigh(book, rivals, comparisons, len(rivals) == len(overlaps))
            if verdict:
                verdicts[book.book_id] = verdict
                for overlap in overlaps.values():
                    overlap.outcome = "dropped"
            elif cuts:
                result.cuts[book.book_id] = cuts
        result.overlaps += [o for o in overlaps.values() if _is_notable(o)]
    comparisons.remember()
    result.records = [
        replace(record, verdict=verdicts[record.book_id]) if record.book_id in verdicts else record
        for record in records
    ]
    return result


def _rank(record: Record) -> tuple[object, ...]:
    origin = ("proofread", "scan", "synthetic").index(record.origin)
    return record.verbatim, origin, -record.words, book_order(record.book_id)


def _is_notable(overlap: Overlap) -> bool:
    return overlap.words >= QUOTATION_WORDS or overlap.share >= MUCH or overlap.outcome == "cut"


def _find_overlaps(ranked: Sequence[Record]) -> dict[int, dict[int, Overlap]]:
    """For each book, by rank, the better books that share a passage with it."""
    found: defaultdict[int, dict[int, Overlap]] = defaultdict(dict)
    for pair in find_pairs(ranked):
        books = ranked[pair.book], ranked[pair.other]
        overlap = Overlap(*books, pair.share, pair.other_share, pair.words)
        overlap.may_hold_piece = _hint_at_piece(pair.hints, overlap)
        overlap.may_hold_it_first = _hint_at_piece(pair.first_hints, overlap)
        found[pair.book][pair.other] = overlap
    # A text of a line or two may have no sampled run.
    first_with: dict[str | None, int] = {}
    for rank, record in enumerate(ranked):
        if (other := first_with.setdefault(record.text_sha256, rank)) != rank:
            found[rank][other] = Overlap(record, ranked[other], 1.0, 1.0, record.words)
    return found


def _weigh(
    book: Record, rivals: Sequence[Overlap], comparisons: Comparisons, all_kept: bool
) -> tuple[Verdict | None, dict[int, str]]:
    """Whether to drop a book whole, or else which of its paragraphs to cut."""
    closest = max(rivals, key=lambda overlap: overlap.share)
    sure = book.words >= SURE_SAMPLES * SAMPLING and closest.share >= NEARLY_ALL
    if sure or book.text_sha256 == closest.other.text_sha256:
        return _dropped([closest]), {}
    covered: dict[int, int] = {}
    cuts: dict[int, str] = {}
    holders = []
    for overlap in rivals:
        # A piece that many books hold need be found only in the best, unless that one has gone.
        if not (overlap.may_hold_it_first if all_kept else overlap.may_hold_piece):
            continue
        overlap.share, overlap.other_share, passages, overruled = comparisons.of(
            book, overlap.other
        )
        words = sum(passage.words for passage in passages)
        if words >= MOSTLY_INSIDE * book.words and overlap.other.words >= book.words:
            return _dropped([overlap]), {}
        covered |= {n: size for passage in passages for n, size in passage.paragraphs}
        repeated = {n for p in passages if _is_piece(p, overlap) for n, _ in p.paragraphs}
        if repeated := repeated.difference(overruled):
            cuts = dict.fromkeys(repeated, f"duplicate: also in {overlap.other.book_id}") | cuts
            overlap.outcome = "cut"
            holders.append(overlap)
    if sum(covered.values()) >= NEARLY_ALL * book.words:
        return _dropped(holders or [closest]), {}
    return None, cuts


def _hint_at_piece(hints: Hints, overlap: Overlap) -> bool:
    story = hints.longest >= STORY_WORDS / 2
    return overlap.share >= MUCH or story or (hints.section and not _by_others(overlap))


def _by_others(overlap: Overlap) -> bool:
    ours, theirs = overlap.book.authors, overlap.other.authors
    return bool(ours and theirs) and set(ours).isdisjoint(theirs)


def _is_piece(passage: Passage, overlap: Overlap) -> bool:
    """A story or chapter, or a short piece with a title of its own that the author reprinted."""
    if passage.words >= STORY_WORDS:
        return True
    return passage.whole_sections and passage.words >= POEM_WORDS and not _by_others(overlap)


def _dropped(overlaps: Sequence[Overlap]) -> Verdict:
    places = (f"{o.share:.0%} of it is in {o.other.book_id} ({o.other.title})" for o in overlaps)
    return Verdict("dropped", "duplicate", "; ".join(places))
