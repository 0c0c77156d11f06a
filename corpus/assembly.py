"""Writing a build's folder, and making it the latest."""

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import groupby
from pathlib import Path

import duckdb
import polars as pl

from cleaners.errors import CurationError
from cleaners.ocr.lexicon import has_lexicon
from corpus.corpus_files import GAP, CorpusFiles, Placed
from corpus.duplicates import Deduplicated
from corpus.fingerprint import code_hash, digest, library_versions
from corpus.ledger import Record
from corpus.recipe import Recipe
from corpus.splits import assign_splits, work_of
from corpus.summary import Summary, funnel, needing_attention
from corpus.workspace import Workspace
from manifests.writer import FORMAT_VERSION, ManifestWriter
from sources.candidate import Candidate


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
            for entry, records in groupby(books.records, lambda record: record.entry):
                if entry:
                    placed |= _add_source(entry, list(records), books, files, manifest)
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
            with path.open("rb") as file:
                os.fsync(file)  # or a power cut could leave a build that looks whole and is not
        draft.rename(folder)
    except (OSError, duckdb.OperationalError, duckdb.FatalException) as error:
        raise CurationError(
            f"The build could not be written to {folder.parent}: {error}. If the disk is full, "
            "`bookloom gc` frees space. The last build and the cleaned books are kept."
        ) from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _add_source(
    entry: Path,
    records: Sequence[Record],
    books: Deduplicated,
    files: CorpusFiles,
    manifest: ManifestWriter,
) -> dict[str, tuple[Placed, int]]:
    """Writes one source's text and rows. Gives each kept book's place and number of words."""
    book_id = _of_part({r.part: r.book_id for r in records})
    late_cut = _of_part(
        {r.part: r.verdict and f"book {r.status}: {r.verdict.cause}" for r in records}
    )
    paragraphs = pl.read_parquet(entry / "paragraphs.parquet", glob=False)
    if cuts := [(r.part, *cut) for r in records for cut in books.cuts.get(r.book_id, {}).items()]:
        schema = {"part": pl.Int32, "n": pl.Int32, "repeat": pl.String}
        repeats = pl.DataFrame(cuts, schema, orient="row")
        paragraphs = paragraphs.join(repeats, on=["part", "n"], how="left", maintain_order="left")
        late_cut = pl.coalesce(late_cut, "repeat")
    late_cut = pl.when("kept").then(late_cut)
    paragraphs = paragraphs.with_columns(
        book_id=book_id,
        reason=pl.coalesce(late_cut, "reason"),
        kept=pl.col("kept") & late_cut.is_null(),
    )
    by_part = {record.part: record for record in records}
    texts = (
        paragraphs.filter("kept")
        .group_by("part", maintain_order=True)
        .agg(pl.col("text").str.join(GAP.decode()).cast(pl.Binary), pl.col("words").sum())
    )
    placed = {
        by_part[part].book_id: (files.add(by_part[part], text, words), words)
        for part, text, words in texts.iter_rows()
    }
    start = min((place.start for place, _ in placed.values()), default=0)
    size = pl.when("kept").then(pl.col("text").str.len_bytes().cast(pl.Int64) + len(GAP))
    paragraphs = paragraphs.with_columns(corpus_start=size.cum_sum() - size + start)
    manifest.add("paragraphs", paragraphs.drop("part", "repeat", strict=False))
    edits = pl.read_parquet(entry / "edits.parquet", glob=False)
    manifest.add("edits", edits.with_columns(book_id=book_id).drop("part"))
    return placed


def _of_part(values: dict[int, str | None]) -> pl.Expr:
    """Each row's value by its part. Parts count from 0."""
    return pl.lit(pl.Series([values[part] for part in sorted(values)], dtype=pl.String)).gather(
        "part"
    )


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
