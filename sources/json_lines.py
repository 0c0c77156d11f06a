"""JSON Lines, plain or gzipped, as rows."""

import gzip
import zlib
from collections.abc import Iterator
from io import BytesIO

from cleaners.errors import CurationError
from manifests.json_rows import json_rows
from sources.rows import Row, parse_row


def gunzip(data: bytes, name: str, limit: int) -> bytes:
    """What a `.gz` file holds, unless that is over `limit` bytes."""
    expanded = BytesIO()
    try:
        with gzip.open(BytesIO(data)) as stream:
            while expanded.tell() <= limit and (chunk := stream.read(2**22)):
                expanded.write(chunk)
    except (OSError, EOFError, zlib.error) as error:
        raise CurationError(f"{name}: not gzip, or damaged or cut short ({error}).") from None
    if expanded.tell() > limit:
        raise CurationError(f"{name}: it expands to over {limit >> 20:,} MB. Unpack and split it.")
    return expanded.getvalue()


def read_json_lines(text: str, name: str, text_field: str) -> Iterator[Row]:
    for where, row in json_rows(text, name, CurationError):
        yield parse_row(row, where, text_field)
