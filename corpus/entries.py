"""The cache's entries for cleaned sources.

An entry is a folder: `books.json` has a row for each book of the source (most have one), and the
Parquet files have their paragraphs, edits and sampled word runs, by `part`, the row's index.
`checksum` covers them all, since a damaged Parquet file can still be read, as other text.
"""

import io
import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, get_args

import polars as pl

from manifests.files import write_bytes

Table = Literal["paragraphs", "edits", "runs"]
_FILES = ("books.json", *(f"{table}.parquet" for table in get_args(Table)))


def write_entry(
    entry: Path, books: Sequence[Mapping[str, Any]], tables: Mapping[Table, pl.DataFrame]
) -> None:
    source = pl.lit(_number(entry), pl.Int64)
    frames = (tables[table].with_columns(source=source) for table in get_args(Table))
    contents = [json.dumps(books).encode(), *map(_as_parquet, frames)]
    for name, data in zip((*_FILES, "checksum"), (*contents, _checksum(contents)), strict=True):
        write_bytes(entry / name, data, durable=False)


def is_whole(entry: Path) -> bool:
    try:
        found = _checksum((entry / name).read_bytes() for name in _FILES)
        return found == (entry / "checksum").read_bytes()
    except FileNotFoundError:
        return False


def read_books(entry: Path) -> list[dict[str, Any]]:
    return list(json.loads((entry / "books.json").read_bytes()))


def read_part(table: Table, entry: Path, part: int) -> pl.DataFrame:
    return _scan(table, [entry]).filter(pl.col("part") == part).collect()


def read_parts(table: Table, parts: Sequence[tuple[Path, int]]) -> pl.DataFrame:
    """The rows of many books, each given by its entry and part. `book` is its index among them."""
    numbers = {entry: _number(entry) for entry in dict.fromkeys(entry for entry, _ in parts)}
    books = pl.LazyFrame(
        [(numbers[entry], part) for entry, part in parts],
        {"source": pl.Int64, "part": pl.Int32},
        orient="row",
    ).with_row_index("book")
    rows = _scan(table, numbers).join(books, on=["source", "part"], maintain_order="left")
    return rows.drop("source", "part").collect()


def _scan(table: Table, entries: Iterable[Path]) -> pl.LazyFrame:
    return pl.scan_parquet([entry / f"{table}.parquet" for entry in entries], glob=False)


def _number(entry: Path) -> int:
    """Stored in each row, to tell apart the rows of entries that are read together."""
    return int(entry.name[:15], 16)


def _as_parquet(frame: pl.DataFrame) -> bytes:
    frame.write_parquet(buffer := io.BytesIO(), compression="lz4", statistics=False)
    return buffer.getvalue()


def _checksum(contents: Iterable[bytes]) -> bytes:
    return b" ".join(b"%08x" % zlib.crc32(data) for data in contents)
