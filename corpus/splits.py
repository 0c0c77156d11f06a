"""Train, validation and test, by whole work.

A work's split comes from a hash of its author and title, so adding books moves no other book,
unless a new one joins two groups: then train wins, and no trained-on text is ever held out.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cleaners.errors import CurationError
from corpus.duplicates import Deduplicated
from corpus.fingerprint import digest
from corpus.ledger import Record
from corpus.recipe import Recipe, SplitSettings
from sources.names import fold
from sources.settings import Split

_PRECEDENCE: tuple[Split, ...] = ("train", "val", "test")
LEAST_TRAINED = 0.5  # if whole works would leave less than this to train on, there are too few
LEAST_ALONE = 0.01  # books that share no text cannot stand for the rest if they are less than this

_NUMBER = r"(?:\d+|[ivxl]+|one|two|three|four|five|six|first|second|third|fourth|fifth|last)"
_VOLUME = re.compile(
    rf" (?:(?:vols?|volumes?|v|part|pt|book|tome|band) ?(?:the )?{_NUMBER}"
    rf"|(?:in )?{_NUMBER} (?:vols?|volumes?|part)|complete|\d+ of \d+)(?: .*)?$"
)


@dataclass(frozen=True)
class Splits:
    by_book: dict[str, Split]
    tails: frozenset[str]  # books whose closing share is the validation set
    method: str


def work_of(record: Record, by: str | None = None) -> str:
    """The same for every volume and edition of a work: its author's surname and short title."""
    if by and by in record.fields:
        return f"{by}={record.fields[by]}"
    if "#" in record.book_id and "#" in record.title:
        return record.text_sha256 or record.book_id  # an untitled row, which may move in its file
    short = re.split(r"[:;]|, or,? ", record.title, flags=re.IGNORECASE)[0]
    title = _VOLUME.sub("", re.sub(r"^(the|an?) ", "", " ".join(fold(short))))
    surname = fold(record.authors[0])[-1:] if record.authors else []
    return " ".join([*surname, title])


def assign_splits(books: Deduplicated, recipe: Recipe) -> Splits:
    settings, shelves = recipe.split, recipe.shelves
    kept = [record for record in books.records if not record.verdict]
    if settings.by and not any(settings.by in record.fields for record in kept):
        fields = sorted({name for record in kept for name in record.fields})
        raise CurationError(
            f'The recipe splits by "{settings.by}", but no book has that field. '
            f"The fields there are: {', '.join(fields) or 'none'}."
        )
    by_book: dict[str, Split] = {}
    free: list[Record] = []
    for group in _groups(books, settings.by):
        pins = {split for record in group if (split := shelves[record.shelf].split)}
        drawn = pins or {_draw(work_of(record, settings.by), settings) for record in group}
        split = min(drawn, key=_PRECEDENCE.index)
        members = [record for record in group if not record.verdict]
        by_book |= {record.book_id: shelves[record.shelf].split or split for record in members}
        free += [] if pins else members

    def words(split: Split, among: Iterable[Record]) -> int:
        return sum(record.words for record in among if by_book[record.book_id] == split)

    unit = f"by {settings.by}" if settings.by else "by whole work"
    if words("train", kept) < LEAST_TRAINED * sum(record.words for record in free):
        by_book |= {record.book_id: "train" for record in free}
    if not words("train", kept):
        raise CurationError("Nothing is left to train on: every shelf is pinned to val or test.")
    if words("val", kept):
        return Splits(by_book, frozenset(), f"Split {unit}.")
    # A book that shares text with another would carry that text into validation.
    sharing = {
        r.book_id for o in books.overlaps if o.outcome == "both kept" for r in (o.book, o.other)
    }
    training = {record.book_id for record in kept if by_book[record.book_id] == "train"}
    unpinned = training & {record.book_id for record in free}
    alone = unpinned - sharing
    if sum(r.words for r in free if r.book_id in alone) < LEAST_ALONE * words("train", free):
        alone = set()
    which = " that shares no text with another" if alone and alone != unpinned else ""
    return Splits(
        by_book,
        frozenset(alone or unpinned or training),
        f"Too few works to hold one out {unit.replace('by whole work', 'whole')}, so validation "
        f"is the last {100 * settings.val:g}% of each training book{which}.",
    )


def validation_start(text: bytes, share: float) -> int:
    """Where a book's closing share begins: at the nearest paragraph, or failing that line or word.

    A book too short to divide gives its whole length.
    """
    target = round(len(text) * (1 - share))
    reach = len(text) - target
    for gap in (b"\n\n", b"\n", b" "):
        near = text.rfind(gap, max(target - 2 * reach, 1), target), text.find(gap, target)
        if found := [at for at in near if at > 0]:
            return min(found, key=lambda at: abs(at - target)) + len(gap)
    return len(text)


def _draw(work: str, settings: SplitSettings) -> Split:
    # Test is drawn from the far end, so that changing one share leaves the other split alone.
    lot = int(digest(work)[:12], 16) / 16**12
    return "val" if lot < settings.val else "test" if lot >= 1 - settings.test else "train"


def _groups(books: Deduplicated, by: str | None) -> Iterable[Sequence[Record]]:
    """Books joined by being one work or by sharing text. A dropped duplicate still joins them."""
    parents: dict[str, str] = {}

    def root(work: str) -> str:
        while (parent := parents.setdefault(work, work)) != work:
            parents[work] = work = parents[parent]
        return work

    for overlap in books.overlaps:
        parents[root(work_of(overlap.book, by))] = root(work_of(overlap.other, by))
    groups: defaultdict[str, list[Record]] = defaultdict(list)
    for record in books.records:
        if not record.verdict or record.verdict.cause == "duplicate":
            groups[root(work_of(record, by))].append(record)
    return groups.values()
