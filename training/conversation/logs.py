"""Logs of the user's own work: rows of JSON, appended so that none is ever lost."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from filelock import FileLock

from training.conversation.rows import Row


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
