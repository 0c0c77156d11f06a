"""Parquet as rows."""

import datetime
import math
import tempfile
from collections.abc import Iterator
from decimal import Decimal
from io import BytesIO

import duckdb
import polars as pl
from polars.exceptions import PanicException, PolarsError

from cleaners.errors import CurationError
from sources.rows import Row, parse_row

MAX_ROWS = 5_000_000  # a few bytes of Parquet can claim billions


def read_parquet(data: bytes, name: str, text_field: str, max_bytes: int) -> Iterator[Row]:
    """Dates become ISO text, and other fields of raw bytes become null."""
    try:
        table = _read_table(data, name, text_field, max_bytes)
    except (PolarsError, PanicException, OSError, duckdb.Error) as error:
        cause = str(error).partition("\n")[0]
        raise CurationError(f"{name}: not Parquet, or damaged or cut short ({cause}).") from None
    for number, row in enumerate(table.iter_rows(named=True), 1):
        yield parse_row(_as_json(row), f"{name}, row {number}", text_field)


def _read_table(data: bytes, name: str, text_field: str, max_bytes: int) -> pl.DataFrame:
    if pl.scan_parquet(BytesIO(data)).select(pl.len()).collect().item() > MAX_ROWS:
        raise CurationError(f"{name}: it has over {MAX_ROWS:,} rows. Split it.")
    too_large = CurationError(f"{name}: its text expands to over {max_bytes >> 20:,} MB. Split it.")
    if _stated_bytes(data) > max_bytes:
        raise too_large
    table = pl.read_parquet(BytesIO(data))
    if table.schema.get(text_field) == pl.Binary:  # as older writers store text
        table = table.with_columns(table[text_field].cast(pl.String))
    texts = (column for column in table if column.dtype == pl.String)
    # A dictionary stores a repeated text once, so the stated size is not the whole size.
    if sum(column.str.len_bytes().cast(pl.Int64).sum() for column in texts) > max_bytes:
        raise too_large
    return table


def _stated_bytes(data: bytes) -> int:
    """What the footer says that the columns come to. Polars does not tell."""
    with tempfile.NamedTemporaryFile() as file, duckdb.connect() as database:
        file.write(data)
        file.flush()
        sql = "SELECT coalesce(sum(total_uncompressed_size), 0) FROM parquet_metadata(?)"
        return int(database.execute(sql, [file.name]).fetchall()[0][0])


def _as_json(value: object) -> object:
    match value:
        case str() | int() | None:
            return value
        case dict():
            return {key: _as_json(item) for key, item in value.items()}
        case list():
            return [_as_json(item) for item in value]
        case float() | Decimal():
            return float(value) if math.isfinite(value) else None
        case datetime.date() | datetime.time():
            return value.isoformat()
        case bytes():
            return None
    return str(value)
