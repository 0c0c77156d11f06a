"""Writing a new manifest."""

import glob
import math
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path
from typing import Literal, Self

import duckdb
import polars as pl

from manifests.reader import attached, literal

FORMAT_VERSION = 1  # of the build folder: its manifest, build.json and documents.jsonl
BATCH_BYTES = 64 * 2**20  # rows are loaded in bulk, but never all held at once
_STORAGE = "v1.0.0"  # DuckDB's own default is a file format that only its newest shell can open
_MEMORY = "800MB"  # or DuckDB keeps in memory all that it has written

Table = Literal["build", "books", "paragraphs", "edits", "duplicates"]


class ManifestWriter:
    """Takes frames whose columns are named as in `schema.sql`, and keeps their order."""

    def __init__(self, path: Path) -> None:
        self._database = duckdb.connect(
            path, config={"storage_compatibility_version": _STORAGE, "memory_limit": _MEMORY}
        )
        self._database.execute(_schema())
        self._scratch = path.with_suffix(".parquet")
        self._waiting: defaultdict[Table, list[pl.DataFrame]] = defaultdict(list)
        self._waiting_bytes = 0.0
        self._loader = ThreadPoolExecutor(1)  # loads one batch while the next is made
        self._loading = self._loader.submit(lambda: None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        with self._database, self._loader:
            if error is None:
                self._flush()
                self._loading.result()
                self._database.execute("CHECKPOINT")  # closing does too, but hides a full disk

    def add(self, table: Table, rows: pl.DataFrame) -> None:
        if rows.is_empty():
            return
        row_bytes = max(1, rows.estimated_size() / len(rows))
        for batch in rows.iter_slices(math.ceil(BATCH_BYTES / row_bytes)):
            self._waiting[table].append(batch)
            self._waiting_bytes += len(batch) * row_bytes
            if self._waiting_bytes >= BATCH_BYTES:
                self._flush()

    def _flush(self) -> None:
        self._loading.result()
        self._loading = self._loader.submit(self._load, dict(self._waiting))
        self._waiting.clear()
        self._waiting_bytes = 0

    def _load(self, waiting: dict[Table, list[pl.DataFrame]]) -> None:
        for table, frames in waiting.items():
            pl.concat(frames).write_parquet(
                self._scratch, compression="uncompressed", statistics=False
            )
            # DuckDB reads a path as a pattern, and a folder may have brackets in its name.
            self._database.execute(
                f"INSERT INTO {table} BY NAME FROM read_parquet(?, hive_partitioning = false)",
                [glob.escape(str(self._scratch))],
            )
            self._scratch.unlink()


def write_public_copy(build: Path, path: Path, recipe: str) -> None:
    """A manifest fit to hand on: no text or fields of a book left out, and no local address."""
    kept = "WHERE book_id IN (SELECT book_id FROM private.books WHERE status = 'kept')"
    with attached(private=build) as database:
        # To write the same bytes each time: one thread, and no compression that samples at random.
        database.execute("SET threads = 1; SET disabled_compression_methods = 'fsst'")
        database.execute("SET memory_limit = '2GB'")
        database.execute(f"ATTACH {literal(path)} AS copy (STORAGE_VERSION '{_STORAGE}'); USE copy")
        database.execute(_schema())
        database.execute(
            "INSERT INTO build SELECT * REPLACE (? AS recipe) FROM private.build", [recipe]
        )
        database.execute(f"""
            INSERT INTO books SELECT * REPLACE (
                if(url LIKE 'http%', url, NULL) AS url,
                if(status = 'kept', fields, '{{}}') AS fields
            ) FROM private.books;
            INSERT INTO paragraphs FROM private.paragraphs {kept};
            INSERT INTO edits FROM private.edits {kept};
            INSERT INTO duplicates FROM private.duplicates;
            CHECKPOINT copy;
        """)


def _schema() -> str:
    return files("manifests").joinpath("schema.sql").read_text("utf-8")
