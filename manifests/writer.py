"""Writing a new manifest."""

from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path
from typing import Literal, Self

import duckdb
import polars as pl

from manifests.reader import attached, literal

FORMAT_VERSION = 1  # of the build folder: its manifest, build.json and documents.jsonl
# DuckDB writes a whole row group straight to the file. Any rest it rewrites, leaving a hole.
ROW_GROUP = 122_880
BATCH_BYTES = 128 * 2**20  # very long rows do not wait for their group to fill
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
        self._waiting: dict[Table, pl.DataFrame] = {}
        self._loader = ThreadPoolExecutor(1)  # loads one batch while the next is made
        self._loading = self._loader.submit(lambda: None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        with self._database, self._loader:
            if error is None:
                for table, rows in self._waiting.items():
                    self._hand_over(table, rows)
                self._loading.result()
                self._database.execute("CHECKPOINT")  # closing does too, but hides a full disk

    def add(self, table: Table, rows: pl.DataFrame) -> None:
        if rows.is_empty():
            return
        if table in self._waiting:
            rows = pl.concat([self._waiting[table], rows])
        while len(rows) >= (size := _batch_rows(rows)):
            self._hand_over(table, rows[:size])
            rows = rows[size:]
        self._waiting[table] = rows

    def _hand_over(self, table: Table, rows: pl.DataFrame) -> None:
        self._loading.result()
        self._loading = self._loader.submit(self._load, table, rows)

    def _load(self, table: Table, rows: pl.DataFrame) -> None:
        self._database.register("batch", _Stream(rows))
        self._database.execute(f"INSERT INTO {table} BY NAME FROM batch")
        self._database.unregister("batch")


def _batch_rows(rows: pl.DataFrame) -> int:
    fitting = BATCH_BYTES * len(rows) / max(1, rows.estimated_size())
    return max(1, min(ROW_GROUP, int(fitting)))


class _Stream:
    """A frame as a bare Arrow stream. Given the frame itself, DuckDB would ask for pyarrow."""

    def __init__(self, frame: pl.DataFrame) -> None:
        # DuckDB refuses the way in which Polars hands over a column of no type.
        self.__arrow_c_stream__ = frame.cast({pl.Null: pl.String}).__arrow_c_stream__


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
