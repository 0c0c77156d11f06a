"""JSON Lines, plain or gzipped, as books."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from io import BytesIO

from cleaners.book import Book
from cleaners.errors import CurationError
from sources.rows import read_row

MAX_EXPANSION = 200  # prose shrinks about threefold, and rows of repeated fields some twentyfold
MAX_NESTING = 100  # of a row's fields
ALWAYS_EXPANDED_BYTES = 64 * 2**20  # harmless whatever the ratio

# NaN and Infinity are not JSON, but Python writes them for a missing number.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)
_BETWEEN_ROWS = re.compile(r"[\s\ufeff]*")  # files joined with `cat` keep each byte order mark
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def gunzip(data: bytes, name: str, max_bytes: int) -> bytes:
    """What a `.gz` file holds, unless that is over `max_bytes` or out of all proportion."""
    limit = min(max_bytes, max(ALWAYS_EXPANDED_BYTES, MAX_EXPANSION * len(data)))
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


def read_json_lines(text: str, name: str, text_field: str, *, verbatim: bool) -> Iterator[Book]:
    """A book for each row. Rows may also be spread over several lines, or be one JSON array."""
    number = 0
    for line, value in _values(text, name):
        in_array = isinstance(value, list)
        for row in value if isinstance(value, list) else [value]:
            number += 1
            where = f"{name}, row {number}" if in_array else f"{name}, line {line}"
            yield read_row(row, number, where, text_field, verbatim=verbatim)


def _values(text: str, name: str) -> Iterator[tuple[int, object]]:
    """Each JSON value, with the line that it starts on."""
    line, counted, end = 1, 0, 0
    while (gap := _BETWEEN_ROWS.match(text, end)) and (start := gap.end()) < len(text):
        line += text.count("\n", counted, start)
        counted = start
        try:
            value, end = _DECODER.raw_decode(text, start)
            _check_depth(value)
        except RecursionError:
            raise CurationError(f"{name}, line {line}: the JSON is nested too deeply.") from None
        except ValueError as error:
            raise CurationError(f"{name}, line {line}: not valid JSON: {error}.") from None
        if _SURROGATE_ESCAPE.search(text, start, end):
            value = _without_half_characters(value)
        yield line, value


def _check_depth(value: object) -> None:
    level = [value]
    for _ in range(MAX_NESTING):
        nested = [
            item.values() if isinstance(item, dict) else item
            for item in level
            if isinstance(item, dict | list)
        ]
        if not (level := [item for items in nested for item in items]):
            return
    raise RecursionError


def _without_half_characters(value: object) -> object:
    """JSON can escape half of an emoji, which no UTF-8 file can hold."""
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="ignore"))
