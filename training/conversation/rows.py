"""Text and rows of JSON, read from files as people save them."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from training.errors import TrainingError

Row = dict[str, Any]
_BETWEEN_ROWS = re.compile(r"[\s\ufeff]*")  # files joined with `cat` keep each byte order mark
_DECODER = json.JSONDecoder(strict=False)


def read_text(path: Path) -> str:
    from bs4 import UnicodeDammit  # a bare GPU box has no bs4, and reads no such file

    try:
        data = path.read_bytes()
    except OSError as error:
        raise TrainingError(f"{path} cannot be read: {error.strerror}.") from None
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    text = text.rstrip("\0\x1a")
    if "\0" in text or text.startswith("{\\rtf"):
        raise TrainingError(f"{path} is not plain text. Save it as UTF-8 text.")
    return re.sub(r"\r+\n|\r", "\n", text)


def parse_rows(text: str, name: str) -> Iterator[tuple[str, Row]]:
    """Each object of JSON Lines or of a JSON array, after its place in the file for errors."""
    line, counted, end = 1, 0, 0
    while (gap := _BETWEEN_ROWS.match(text, end)) and (start := gap.end()) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        where = f"{name}, line {line}"
        try:
            value, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise TrainingError(f"{where}: not valid JSON: {error}.") from None
        for n, row in enumerate(value if isinstance(value, list) else [value], 1):
            place = where if row is value else f"{name}, row {n}"
            if not isinstance(row, dict):
                raise TrainingError(f"{place}: each row must be a JSON object, in braces.")
            yield place, {key.strip().lower(): field for key, field in row.items()}
