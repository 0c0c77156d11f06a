"""Rows of JSON: read from files as people save them, and appended so that none is ever lost."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from filelock import FileLock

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


def append_rows(path: Path, *rows: Mapping[str, Any]) -> None:
    """Returns once the rows are on the disk. Any number of threads and processes may call it."""
    lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name(f".{path.name}.lock")), path.open("a+b") as log:
        # A line that a crash or a full disk cut short must not swallow the next one.
        log.seek(max(0, log.tell() - 1))
        torn = log.read(1) not in (b"", b"\n")
        log.write(b"\n" * torn + lines.encode(errors="replace"))
        log.flush()
        os.fsync(log.fileno())
    for folder in (path.parent, path.parent.parent):  # a new file's name is in its folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def read_appended(path: Path) -> tuple[list[Row], list[int]]:
    """The rows that `append_rows` wrote, and the numbers of the lines that are not whole rows."""
    rows, torn = [], []
    for number, line in enumerate(path.read_bytes().splitlines() if path.exists() else [], 1):
        try:
            row = json.loads(line)
        except ValueError:
            row = None
        if isinstance(row, dict):
            rows.append(row)
        elif line.strip():
            torn.append(number)
    return rows, torn
