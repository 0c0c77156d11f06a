"""Text and rows of JSON, read from files as people save them."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from manifests.json_rows import json_rows
from training.errors import TrainingError

Row = dict[str, Any]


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
    for where, row in json_rows(text, name, TrainingError):
        if not isinstance(row, dict):
            raise TrainingError(f"{where}: each row must be a JSON object, in braces.")
        yield where, {key.strip().lower(): field for key, field in row.items()}
