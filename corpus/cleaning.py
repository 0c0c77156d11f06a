"""Cleaning one source into the cache. This is what a worker process runs."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from operator import attrgetter
from pathlib import Path
from typing import Any

import polars as pl

from cleaners.book import Book, CleanBook, Kind, Verdict
from cleaners.collector import collector_paused
from cleaners.errors import CurationError
from cleaners.pipeline import clean_book, verbatim_book
from cleaners.settings import CleanSettings
from corpus.entries import write_entry
from corpus.fingerprint import code_hash, digest
from corpus.recipe import Recipe
from corpus.word_runs import count_words, kept_in_sections, sampled_runs
from sources.candidate import Candidate
from sources.files import shelf_verdict
from sources.formats import read_books
from sources.settings import Shelf
from sources.store import DamagedCacheError, Store

_KIND_NAMES = {kind: kind.value for kind in Kind}  # Polars is slow to take an enum
PARAGRAPHS = pl.Schema(
    {
        "part": pl.Int32(),
        "n": pl.Int32(),
        "kind": pl.String(),
        "kept": pl.Boolean(),
        "reason": pl.String(),
        "text": pl.String(),
        "source_start": pl.Int32(),
        "source_end": pl.Int32(),
    }
)
EDITS = pl.Schema(
    {
        "part": pl.Int32(),
        "n": pl.Int32(),
        "source_start": pl.Int32(),
        "source_end": pl.Int32(),
        "before": pl.String(),
        "after": pl.String(),
        "rule": pl.String(),
        "confidence": pl.Float64(),
    }
)


@dataclass(frozen=True)
class Job:
    """A fetched source with just the settings that apply to it, and where its result belongs."""

    source: Candidate
    shelf: Shelf
    settings: CleanSettings
    language: str
    store: Store
    entry: Path
    code: str

    @classmethod
    def of(cls, source: Candidate, recipe: Recipe, cache: Path) -> "Job":
        shelf = recipe.shelves[source.shelf]
        rules = [r for r in recipe.clean.rule if not r.book or holds(source.book_id, r.book)]
        settings = recipe.clean.model_copy(update={"rule": tuple(rules)})
        applying = {"origin", "clean"}
        if shelf.files:
            applying |= {"text_field", "authors", "titles", "exclude_titles"}
        key = digest(
            code_hash(),
            [source.raw_sha256, source.sidecar_sha256, source.file_name, source.title],
            [source.authors, recipe.language, shelf.model_dump(include=applying)],
            [book for book in shelf.include if shelf.files and holds(source.book_id, book)],
            settings.model_dump(mode="json") if shelf.clean else None,
        )
        entry = cache / "clean" / key[:32]
        return cls(source, shelf, settings, recipe.language, Store(cache), entry, code_hash())

    def books(self) -> Iterator[Book]:
        """The source's books, read but not cleaned."""
        source = self.source
        assert source.raw_sha256
        for book in read_books(
            self.store.get(source.raw_sha256),
            source.file_name,
            origin=self.shelf.origin,
            text_field=self.shelf.text_field,
            verbatim=not self.shelf.clean,
            sidecar=self.store.get(source.sidecar_sha256) if source.sidecar_sha256 else None,
        ):
            if source.from_gutenberg:
                yield replace(book, title=source.title, authors=source.authors)
            else:
                yield book


def holds(source_id: str, book_id: str) -> bool:
    """Whether a book id names this source, or one of the books in it."""
    return book_id == source_id or book_id.startswith(f"{source_id}#")


def part_id(source_id: str, part: str) -> str:
    return f"{source_id}#{part}" if part else source_id


@collector_paused()
def run_job(job: Job) -> None:
    """Fills the job's cache entry. A file that cannot be read is a result too."""
    if job.code != code_hash():
        raise CurationError(
            "A worker has another version of bookloom, or of its libraries, than the build that "
            "called it. Install the same ones on both, and start again."
        )
    if not job.store.folder.is_dir():
        raise CurationError(f"A worker cannot see {job.store.folder}. Put it on shared storage.")
    rows: list[dict[str, Any]] = []
    columns: dict[str, list[object]] = {name: [] for name in PARAGRAPHS}
    edits: list[tuple[object, ...]] = []
    try:
        for part, book in enumerate(job.books()):
            row, cleaned = _clean(book, job)
            rows.append(row)
            if cleaned:
                for name, values in _paragraph_columns(part, cleaned).items():
                    columns[name] += values
                edits += [(part, *edit) for edit in cleaned.edits]
    except DamagedCacheError:
        raise
    except CurationError as error:
        rows = [{"part": "", "verdict": Verdict("failed", "unreadable", str(error))}]
        columns, edits = {name: [] for name in PARAGRAPHS}, []
    table = pl.DataFrame(columns, schema=PARAGRAPHS)
    table = table.with_columns(words=count_words(table["text"]))
    kept = kept_in_sections(table)
    for part, words in kept.group_by("part").agg(pl.col("words").sum()).iter_rows():
        rows[part]["words"] = words
    edited = pl.DataFrame(edits, schema=EDITS, orient="row")
    write_entry(job.entry, rows, {"paragraphs": table, "edits": edited, "runs": sampled_runs(kept)})


def _clean(book: Book, job: Job) -> tuple[dict[str, Any], CleanBook | None]:
    book_id = part_id(job.source.book_id, book.part)
    row: dict[str, Any] = {
        "part": book.part,
        "title": book.title,
        "authors": list(book.authors),
        "origin": book.origin,
        "fields": dict(book.fields),
    }
    verdict = None
    if job.shelf.files and not {book_id, job.source.book_id} & set(job.shelf.include):
        verdict = shelf_verdict(book, book.title or job.source.title, job.shelf)
    if verdict and verdict.status == "dropped":
        return row | {"verdict": verdict}, None
    if job.shelf.clean:
        rules = [r for r in job.settings.rule if r.book in (None, book_id, job.source.book_id)]
        settings = job.settings.model_copy(update={"rule": tuple(rules)})
        cleaned = clean_book(book, settings, job.language)
    else:
        cleaned = verbatim_book(book, job.language)
    return row | {
        "verdict": weightier(verdict, cleaned.verdict),
        "language": cleaned.language,
        "text_sha256": hashlib.sha256(cleaned.text.encode()).hexdigest(),
        "damage_before": cleaned.damage_before,
        "damage_after": cleaned.damage_after,
    }, cleaned


def weightier(first: Verdict | None, second: Verdict | None) -> Verdict | None:
    """A drop outranks a hold for review; otherwise the first reason found stands."""
    return second if not first or (second and second.status == "dropped") else first


def _paragraph_columns(part: int, cleaned: CleanBook) -> dict[str, Iterable[object]]:
    paragraphs = cleaned.book.paragraphs
    return {
        "part": [part] * len(paragraphs),
        "n": map(attrgetter("n"), paragraphs),
        "kind": map(_KIND_NAMES.__getitem__, cleaned.kinds),
        "kept": cleaned.kept,
        "reason": cleaned.reasons,
        "text": cleaned.texts,
        "source_start": map(attrgetter("start"), paragraphs),
        "source_end": map(attrgetter("end"), paragraphs),
    }
