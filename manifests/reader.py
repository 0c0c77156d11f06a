"""Querying a finished build's manifest."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

from cleaners.errors import CurationError

_OFFLINE: dict[str, Any] = {"autoinstall_known_extensions": False}


class Rows(NamedTuple):
    columns: list[str]
    rows: list[tuple[Any, ...]]

    def dicts(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


@contextmanager
def open_manifest(build: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """Read-only. A shell that has the file open for writing locks readers out: then, a copy."""
    path = build / "manifest.duckdb"
    with ExitStack() as stack:
        try:
            database = duckdb.connect(path, read_only=True, config=_OFFLINE)
        except duckdb.IOException as error:
            if "lock" not in str(error):
                raise CurationError(f"{path} cannot be opened: {error}") from None
            copy = shutil.copy(path, stack.enter_context(tempfile.TemporaryDirectory()))
            database = duckdb.connect(copy, read_only=True, config=_OFFLINE)
        yield stack.enter_context(database)


def query(build: Path, sql: str, parameters: Sequence[object] = ()) -> Rows:
    with open_manifest(build) as database:
        try:
            result = database.execute(sql, parameters)
            return Rows([column[0] for column in result.description or []], result.fetchall())
        except duckdb.Error as error:
            raise CurationError(str(error)) from None


def paragraph_at(manifest: duckdb.DuckDBPyConnection, book_id: str, offset: int) -> tuple[int, str]:
    """The number and kind of the paragraph that holds this byte of corpus.txt."""
    [(n, kind)] = manifest.execute(
        "SELECT max(n), arg_max(kind, n) FROM paragraphs WHERE book_id = ? AND corpus_start <= ?",
        [book_id, offset],
    ).fetchall()
    return n, kind
