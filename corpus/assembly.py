"""Writing a build's folder, and making it the latest."""

import json
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import duckdb
import polars as pl

from cleaners.errors import CurationError
from cleaners.ocr.lexicon import has_lexicon
from corpus.corpus_files import GAP, CorpusFiles, Placed
from corpus.duplicates import Deduplicated
from corpus.entries import read_parts
from corpus.fingerprint import code_hash, digest, library_versions
from corpus.ledger import Record, in_batches
from corpus.recipe import Recipe
from corpus.splits import assign_splits, work_of
from corpus.summary import Summary, funnel, needing_attention
from corpus.workspace import Workspace
from manifests.files import to_disk
from manifests.writer import FORMAT_VERSION, ManifestWriter
from sources.candidate import Candidate

BATCH_WORDS = 2_000_000  # more is no quicker


def build_id(sources: Sequence[Candidate], recipe: Recipe) -> str:
    """Never of times, mirrors or runs, so that the same inputs anywhere give the same id."""
    inputs = [
        vars(source)
        | {"url": None, "fetched_at": None, "verdict": source.verdict and source.verdict[:2]}
        for source in sources
    ]
    return digest(code_hash(), recipe.corpus_settings(), inputs)[:16]


def assemble(
    books: Deduplicated, recipe: Recipe, workspace: Workspace, build: str, run_id: str | None
) -> None:
    """Writes `builds/<id>`, which appears whole or not at all."""
    from corpus.report.page import write_report  # slow to import, and most builds are not new

    splits = assign_splits(books, recipe)
    with _draft(workspace.builds / build) as folder:
        files = CorpusFiles(folder, splits, recipe.split.val)
        with files, ManifestWriter(folder / "manifest.duckdb") as manifest:
            placed: dict[str, tuple[Placed, int]] = {}
            for records in in_batches(books.records, BATCH_WORDS):
                placed |= _add_books(records, books, files, manifest)
            rows = [
                _book_row(record, recipe, splits.by_book.get(record.book_id), placed)
                for record in books.records
            ]
            manifest.add("books", pl.DataFrame(rows, infer_schema_length=None))
            manifest.add("duplicates", _duplicate_rows(books))
            about = {
                "id": build,
                "name": recipe.name,
                "format_version": FORMAT_VERSION,
                "recipe": recipe.text,
                "settings": json.dumps(recipe.corpus_settings()),
                "split_method": splits.method,
                "corpus_sha256": files.sha256.hexdigest(),
                "code_version": version("bookloom"),
                "code_sha256": code_hash(),
                "library_versions": json.dumps(library_versions()),
                "prefect_run_id": run_id,
                "built_at": datetime.now(UTC).isoformat(timespec="seconds"),
            }
            manifest.add("build", pl.DataFrame([about]))
        notes = [splits.method]
        if not has_lexicon(recipe.language):
            notes.append(f'OCR repair is off: there is no lexicon for "{recipe.language}".')
        summary = Summary(
            format=FORMAT_VERSION,
            id=build,
            name=recipe.name,
            language=recipe.language,
            books=len(placed),
            words=files.words.total(),
            split_words={str(split): words for split, words in files.words.items()},
            notes=notes,
            funnel=funnel(books.records),
            attention=needing_attention(books.records),
        )
        (folder / "build.json").write_text(summary.model_dump_json(indent=1), encoding="utf-8")
        write_report(folder)


def publish(workspace: Workspace, build: str) -> Summary:
    """Swaps `latest` in one step, so that an open shell or a crash never meets half a build."""
    if workspace.latest.exists() and not workspace.latest.is_symlink():
        raise CurationError(
            f"{workspace.latest} should be a link to the latest build, but is not a link. "
            "Move it out of the way and build again."
        )
    link = workspace.root / ".latest"
    link.unlink(missing_ok=True)
    link.symlink_to(Path(workspace.builds.name, build))
    link.replace(workspace.latest)
    return Summary.of_build(workspace.latest)


@contextmanager
def _draft(folder: Path) -> Iterator[Path]:
    draft = folder.with_name(".draft")  # one name will do: a build holds the workspace's lock
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        yield draft
        for path in filter(Path.is_file, draft.rglob("*")):
            to_disk(path)
        draft.rename(folder)
    except (OSError, duckdb.OperationalError, duckdb.FatalException) as error:
        raise CurationError(
            f"The build could not be written to {folder.parent}: {error}. If the disk is full, "
            "`bookloom gc` frees space. The last build and the cleaned books are kept."
        ) from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _add_books(
    records: Sequence[Record], books: Deduplicated, files: CorpusFiles, manifest: ManifestWriter
) -> dict[str, tuple[Placed, int]]:
    """Writes these books' text and rows. Gives each kept book's place and number of words."""
    parts = [record.cached for record in records]
    book_id = _by_book(record.book_id for record in records)
    paragraphs = _with_late_cuts(read_parts("paragraphs", parts), records, books)
    texts = (
        paragraphs.filter("kept")
        .group_by("book", maintain_order=True)
        .agg(pl.col("text").cast(pl.Binary), pl.col("words").sum())
    )
    placed = {
        records[book].book_id: (files.add(records[book], GAP.join(text), words), words)
        for book, text, words in texts.iter_rows()
    }
    start = min((place.start for place, _ in placed.values()), default=0)
    size = pl.when("kept").then(pl.col("text").str.len_bytes().cast(pl.Int64) + len(GAP))
    paragraphs = paragraphs.with_columns(
        book_id=book_id, corpus_start=size.cum_sum() - size + start
    )
    manifest.add("paragraphs", paragraphs.drop("book"))
    manifest.add("edits", read_parts("edits", parts).with_columns(book_id=book_id).drop("book"))
    return placed


def _with_late_cuts(
    paragraphs: pl.DataFrame, records: Sequence[Record], books: Deduplicated
) -> pl.DataFrame:
    """Cuts what cleaning kept, but is in another book too, or in a book that is left out."""
    repeats = pl.DataFrame(
        [
            (book, *cut)
            for book, record in enumerate(records)
            for cut in books.cuts.get(record.book_id, {}).items()
        ],
        {"book": pl.UInt32, "n": pl.Int32, "repeat": pl.String},
        orient="row",
    )
    left_out = _by_book(r.verdict and f"book {r.status}: {r.verdict.cause}" for r in records)
    late_cut = pl.when("kept").then(pl.coalesce(left_out, "repeat"))
    return (
        paragraphs.join(repeats, on=["book", "n"], how="left", maintain_order="left")
        .with_columns(
            reason=pl.coalesce(late_cut, "reason"), kept=pl.col("kept") & late_cut.is_null()
        )
        .drop("repeat")
    )


def _by_book(values: Iterable[str | None]) -> pl.Expr:
    """Each row's value, from that of its book."""
    return pl.lit(pl.Series(list(values), dtype=pl.String)).gather("book")


def _book_row(
    record: Record, recipe: Recipe, split: str | None, placed: dict[str, tuple[Placed, int]]
) -> dict[str, object]:
    place, words = placed.get(record.book_id, (None, 0))
    same_named = (
        "book_id title shelf status reason language rights origin credits subjects damage_before "
        "damage_after url file_name fetched_at raw_sha256 sidecar_sha256"
    )
    return {column: getattr(record, column) for column in same_named.split()} | {
        "authors": "; ".join(record.authors),
        "cause": record.verdict and record.verdict.cause,
        "split": split,
        "words": words,
        "work": work_of(record, recipe.split.by),
        "fields": json.dumps(record.fields),
        "clean_sha256": place and place.sha256,
        "corpus_start": place and place.start,
        "corpus_end": place and place.end,
    }


def _duplicate_rows(books: Deduplicated) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "book_id": overlap.book.book_id,
            "other_id": overlap.other.book_id,
            "share": round(overlap.share, 4),
            "other_share": round(overlap.other_share, 4),
            "outcome": overlap.outcome,
        }
        for overlap in books.overlaps
    )
