"""Writing a file so that no reader and no crash ever meets a part of it."""

import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PARTIALS = ".*.partial"  # what a killed writer leaves


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[Path]:
    """Yields a path to write, which then takes the place of `path`.

    A durable file first reaches the disk. One that has a checksum and can be made again need not.
    """
    if path.is_char_device() or path.is_fifo():  # such as /dev/stdout, which must stay what it is
        yield path
        return
    if path.is_symlink():  # and a link stays a link
        path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(PARTIALS.replace("*", uuid.uuid4().hex))
    try:
        yield partial
        if durable:
            to_disk(partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def to_disk(path: Path) -> None:
    """Or a power cut could leave a file that looks whole and is not."""
    with path.open("rb") as file:
        os.fsync(file)


def write_bytes(path: Path, data: bytes, *, durable: bool = True) -> None:
    with replacing(path, durable=durable) as partial:
        partial.write_bytes(data)


def write_json(path: Path, value: object) -> None:
    write_bytes(path, (json.dumps(value, indent=2, ensure_ascii=False) + "\n").encode())
