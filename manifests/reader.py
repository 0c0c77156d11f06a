"""Querying a finished build's manifest."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

from cleaners.errors import CurationError

# Left to itself, DuckDB downloads extensions, and takes an unknown table for a variable of ours.
_SELF_CONTAINED: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "python_enable_replacements": False,
}


class Rows(NamedTuple):
    columns: list[str]
    rows: list[tuple[Any, ...]]

    def dicts(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


@contextmanager
def attached(**builds: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """Each build's manifest under its name, read-only.

    A shell that has the file open for writing locks readers out: then, a copy.
    """
    with ExitStack() as copies, duckdb.connect(config=_SELF_CONTAINED) as database:
        for name, build in builds.items():
            path = build / "manifest.duckdb"
            try:
                database.execute(f"ATTACH {literal(path)} AS {name} (TYPE duckdb, READ_ONLY)")
            except duckdb.Error as error:
                if "lock on file" not in str(error):
                    raise CurationError(f"{path} cannot be opened: {error}") from None
                copy = shutil.copy(path, copies.enter_context(tempfile.TemporaryDirectory()))
                database.execute(f"ATTACH {literal(copy)} AS {name} (TYPE duckdb, READ_ONLY)")
        yield database


@contextmanager
def open_manifest(build: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    with attached(manifest=build) as database:
        yield database.execute("USE manifest")


def literal(value: object) -> str:
    """As an SQL string, for the statements that take no parameters."""
    return "'" + str(value).replace("'", "''") + "'"


def fetch(database: duckdb.DuckDBPyConnection, sql: str, parameters: Sequence[object] = ()) -> Rows:
    try:
        if (result := database.execute(sql, parameters)) is None:
            raise CurationError('The query is empty. Give one, such as "FROM funnel".')
        return Rows([column[0] for column in result.description or []], result.fetchall())
    except duckdb.Error as error:
        raise CurationError(str(error)) from None


def query(build: Path, sql: str, parameters: Sequence[object] = ()) -> Rows:
    with open_manifest(build) as database:
        return fetch(database, sql, parameters)


def paragraph_at(manifest: duckdb.DuckDBPyConnection, book_id: str, offset: int) -> tuple[int, str]:
    """The number and kind of the paragraph that holds this byte of corpus.txt."""
    [(n, kind)] = manifest.execute(
        "SELECT max(n), arg_max(kind, n) FROM paragraphs WHERE book_id = ? AND corpus_start <= ?",
        [book_id, offset],
    ).fetchall()
    return n, kind
