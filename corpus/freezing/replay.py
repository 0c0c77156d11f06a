"""Making each book again from its source and the manifest's records, with no cleaner deciding."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

from cleaners.book import Book, Edit, Kind, Paragraph
from cleaners.edits import apply_edits
from cleaners.errors import CurationError
from cleaners.pipeline import render_all
from corpus.cleaning import Job, part_id
from corpus.fingerprint import code_hash
from corpus.freezing.lock import hashes_of, read_sources
from corpus.recipe import parse_recipe
from manifests.reader import fetch, open_manifest
from manifests.seal import file_sha256, listed
from sources.store import Store

BATCH_BOOKS = 500  # a file of many short books is asked for in batches


class Row(NamedTuple):
    book_id: str
    n: int
    kind: str
    kept: bool
    text: str
    source_start: int
    source_end: int


def replay(build: Path, stores: Sequence[Path]) -> int:
    """Of the kept books whose files are under `raw/` in one of the stores. Gives their number."""
    faults: list[str] = []
    replayed = 0
    with open_manifest(build) as manifest:
        [(written, code, version)] = fetch(
            manifest, "SELECT recipe, code_sha256, code_version FROM build"
        ).rows
        recipe = parse_recipe(written)
        sql = "SELECT book_id, clean_sha256, raw_sha256 FROM books WHERE status = 'kept'"
        kept = fetch(manifest, sql).rows
        hashes, files = {row[0]: row[1] for row in kept}, {row[2] for row in kept}
        for source in read_sources(build):
            wanted = hashes_of(source) if source.raw_sha256 in files and not source.dropped else []
            at = [s for s in stores if wanted and all(Store(s).path(h).is_file() for h in wanted)]
            if not at:
                continue
            if changed := [h for h in wanted if file_sha256(Store(at[0]).path(h)) != h]:
                faults.append(
                    f"{Store(at[0]).path(changed[0])} ({source.book_id}) has been changed"
                )
                continue
            job = Job.of(source, recipe, at[0])
            named = ((part_id(source.book_id, book.part), book) for book in job.books())
            books = (each for each in named if each[0] in hashes)
            while batch := dict(islice(books, BATCH_BOOKS)):
                faults += _faults(manifest, batch, job, hashes)
                replayed += len(batch)
    if faults:
        other = f"\nIt was built by other code than this (bookloom {version})." * (
            code != code_hash()
        )
        raise CurationError(f"The records in {build} do not replay:{listed(faults)}{other}")
    return replayed


def _faults(
    manifest: duckdb.DuckDBPyConnection, books: dict[str, Book], job: Job, hashes: dict[str, str]
) -> Iterator[str]:
    def rows(columns: str, table: str, order: str) -> dict[str, list[tuple[Any, ...]]]:
        among = ", ".join("?" * len(books))
        sql = f"SELECT {columns} FROM {table} WHERE book_id IN ({among}) ORDER BY book_id, {order}"
        found = fetch(manifest, sql, list(books)).rows
        return {book_id: list(its) for book_id, its in groupby(found, lambda row: row[0])}

    paragraphs = rows(", ".join(Row._fields), "paragraphs", "n")
    edits = rows("book_id, n, source_start, source_end, before, after, rule", "edits", "rowid")
    for book_id, book in books.items():
        its = [Row(*row) for row in paragraphs.get(book_id, [])]
        fault = _fault(book, its, [Edit(*row[1:]) for row in edits.get(book_id, [])], job)
        text = "\n\n".join(row.text for row in its if row.kept)
        if not fault and hashlib.sha256(text.encode()).hexdigest() != hashes[book_id]:
            fault = "its kept paragraphs are not its text in corpus.txt"
        if fault:
            yield f"{book_id}: {fault}"


def _fault(book: Book, rows: Sequence[Row], edits: Sequence[Edit], job: Job) -> str | None:
    source, done = book.source, 0
    for row in rows:
        if row.source_start < done or source[done : row.source_start].strip():
            return f"the source before paragraph {row.n} is not accounted for"
        done = row.source_end
    if source[done:].strip():
        return "the end of the source is not accounted for"
    by_paragraph = defaultdict(list)
    for edit in edits:
        if source[edit.start : edit.end] != edit.before:
            return f'the source does not have "{edit.before}" where paragraph {edit.n} edits it'
        by_paragraph[edit.n].append(edit)
    texts = [source[row.source_start : row.source_end] for row in rows]
    for at, row in enumerate(rows):
        if row.n in by_paragraph:
            paragraph = Paragraph(row.n, row.source_start, row.source_end, texts[at])
            texts[at] = apply_edits(paragraph, by_paragraph[row.n])
    if job.shelf.clean:
        kinds = [Kind(row.kind) for row in rows]
        texts = render_all(texts, kinds, job.settings, book.origin == "scan")
    wrong = (row.n for row, text in zip(rows, texts, strict=True) if row.text != text)
    return next((f"paragraph {n} is not its source with its edits" for n in wrong), None)
