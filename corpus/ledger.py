"""Every book of a build and how it stands, put together from the cleaned sources."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from cleaners.book import Origin, Verdict
from cleaners.errors import CurationError
from corpus.cleaning import Job, part_id, weightier
from corpus.entries import read_books
from corpus.recipe import Recipe
from corpus.selecting import nothing_kept
from sources.candidate import Candidate
from sources.names import Names, Person, fit
from sources.selection import exclusion
from sources.settings import Shelf

MOST_MISSING = 0.10  # more than this means a wrong mirror rather than a few odd books
TYPICAL_WORDS = 100_000  # assumed for a book that has rows but none kept


@dataclass(frozen=True)
class Record(Candidate):
    """One book, where a candidate may be a file of many."""

    entry: Path | None = None  # in the cache of cleaned sources
    part: int = 0
    origin: Origin = "proofread"
    verbatim: bool = False
    fields: Mapping[str, object] = field(default_factory=dict)
    text_sha256: str | None = None
    words: int = 0
    damage_before: float | None = None
    damage_after: float | None = None

    @property
    def cached(self) -> tuple[Path, int]:
        """Where the rows of a book that was read are."""
        assert self.entry
        return self.entry, self.part


def in_batches(records: Iterable[Record], words: int) -> Iterator[list[Record]]:
    """The books that were read, in order and some whole sources at a time.

    Polars takes longer to start on a book than to finish it, and a corpus would not fit in memory.
    """
    batch: list[Record] = []
    size = 0
    for _, source in groupby((r for r in records if r.entry), lambda record: record.entry):
        for record in source:
            batch.append(record)
            size += record.words or TYPICAL_WORDS
        if size >= words:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def draw_up(sources: Sequence[Candidate], recipe: Recipe, cache: Path) -> list[Record]:
    """The records, in order. Stops the build if it would be much smaller than was asked for."""
    shelves = recipe.shelves
    records: list[Record] = []
    for source in sources:
        shelf = shelves[source.shelf]
        if source.dropped or not source.raw_sha256:
            records.append(Record(**vars(source), origin=shelf.origin))
        else:
            records += _records(source, shelf, Job.of(source, recipe, cache).entry)
    for shelf in recipe.shelf:
        if shelf.files:
            _check_names(shelf, [record for record in records if record.shelf == shelf.name])
    if all(record.verdict for record in records):
        raise nothing_kept("No book is left for the corpus", records)
    if not recipe.gutenberg.allow_missing:
        _check_missing(records)
    return records


def _records(source: Candidate, shelf: Shelf, entry: Path) -> Iterator[Record]:
    for part, row in enumerate(read_books(entry)):
        book_id = part_id(source.book_id, row.pop("part"))
        verdict = Verdict(*found) if (found := row.pop("verdict")) else None
        included = book_id in shelf.include or source.book_id in shelf.include
        if included and verdict and verdict.status == "review":
            verdict = None if row.get("words") else Verdict("dropped", *verdict[1:])
        verdict = exclusion(book_id, shelf.exclude) or weightier(source.verdict, verdict)
        if not source.from_gutenberg:
            names = row.get("authors", [])
            row |= {"credits": "; ".join(names), "authors": [Person(name).name for name in names]}
        row |= {
            "book_id": book_id,
            "title": row.get("title") or part_id(source.title, book_id[len(source.book_id) + 1 :]),
            "authors": tuple(row.get("authors", source.authors)),
            "verdict": verdict,
        }
        yield Record(**vars(source) | row, entry=entry, part=part, verbatim=not shelf.clean)


def _check_names(shelf: Shelf, records: Sequence[Record]) -> None:
    """A name or id that matches nothing in a shelf's files is a slip, as it is in the catalog."""
    known = {book for record in records for book in (record.book_id, record.book_id.split("#")[0])}
    unread = {record.book_id for record in records if not record.entry}
    for verb, named in (("includes", shelf.include), ("excludes", shelf.exclude)):
        if unknown := [b for b in named if b not in known and b.split("#")[0] not in unread]:
            raise CurationError(f'Shelf "{shelf.name}" {verb} {unknown[0]}, which is not on it.')
    books = Counter(name for record in records for name in record.credits.split("; ") if name)
    for typed in shelf.authors if books else ():
        if not any(fit(typed, Person(name)) for name in books):
            raise CurationError(
                f'Shelf "{shelf.name}": none of its files is by "{typed}". '
                f"The nearest names:{Names(books).nearest(typed)}"
            )


def _check_missing(records: Sequence[Record]) -> None:
    # A file of many rows counts once, so that it cannot hide the loss of other files.
    wanted = {record.entry or record.book_id for record in records if record.status != "dropped"}
    lost = [record for record in records if record.status in ("missing", "failed")]
    if len(lost) > MOST_MISSING * len(wanted):
        error = nothing_kept(f"{len(lost):,} of {len(wanted):,} books are missing or failed", lost)
        raise CurationError(
            f"{error}\nThat is over {MOST_MISSING:.0%}. Mend or exclude them; or try another "
            "mirror and build with --refresh; or set `allow_missing = true` under [gutenberg]."
        )
