"""Shelves of the user's own files."""

import glob
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from cleaners.book import Book, Verdict
from cleaners.errors import CurationError
from sources.candidate import Candidate
from sources.formats import SUFFIXES, check_file
from sources.names import Person, fit
from sources.scans import sidecar_name
from sources.selection import exclusion, word_limit
from sources.settings import Shelf
from sources.store import Store

_SUFFIX = re.compile(r"(?:\.[A-Za-z]+){1,2}\Z")


def select_files(
    shelves: Sequence[Shelf], base: Path, ignored: Collection[Path]
) -> list[Candidate]:
    """Each file, on the first shelf that matches it. `ignored` folders hold our own output."""
    chosen: dict[Path, Candidate] = {}
    for shelf in shelves:
        for pattern in shelf.files:
            paths = [path for path in _matches(pattern, base) if not _within(path, ignored)]
            if not paths:
                raise CurationError(
                    f'Shelf "{shelf.name}": no file matches "{pattern}". '
                    f"Paths are relative to {base}."
                )
            sidecars = {path.with_name(name) for path in paths if (name := sidecar_name(path.name))}
            for path in sorted(set(paths) - sidecars):
                name = Path(os.path.relpath(path, base)).as_posix()
                if (shown := name.encode(errors="replace").decode()) != name:
                    raise CurationError(f"The name of {shown} is not in UTF-8. Rename the file.")
                book_id = f"file:{unicodedata.normalize('NFC', name)}"
                candidate = Candidate(
                    book_id,
                    shelf.name,
                    title=stem_of(path),
                    verdict=exclusion(book_id, shelf.exclude),
                    rights=shelf.rights or "not stated",
                    file_name=name,
                )
                chosen.setdefault(path.resolve(), candidate)
    for book_id, count in Counter(book.book_id for book in chosen.values()).items():
        if count > 1:
            raise CurationError(
                f"Two files are {book_id}, with its accents stored in two ways. Rename one."
            )
    return list(chosen.values())


def stem_of(path: Path) -> str:
    """A file's name without its suffix, or both suffixes of `.jsonl.gz`."""
    return (Path(path.stem) if path.suffix.lower() == ".gz" else path).stem


def read_file(path: Path, name: str) -> tuple[bytes, bytes | None]:
    """A file's bytes, and those of the metadata file that lies beside a scan."""
    sidecar = path.with_name(beside) if (beside := sidecar_name(path.name)) else None
    try:
        check_file(name, path.stat().st_size)
        return path.read_bytes(), sidecar.read_bytes() if sidecar and sidecar.is_file() else None
    except OSError as error:
        raise CurationError(f"{name}: {error.strerror}.") from None


def take_in(book: Candidate, base: Path, store: Store) -> Candidate:
    """Copies a file to the cache, so that a build's records outlive later changes to it."""
    path = Path(os.path.normpath(base / book.file_name))
    try:
        data, sidecar = read_file(path, book.file_name)
    except CurationError as error:
        return replace(book, verdict=Verdict("failed", "unreadable", str(error)))
    return replace(
        book,
        raw_sha256=store.put(data),
        sidecar_sha256=store.put(sidecar) if sidecar else None,
        url=path.as_uri(),
        fetched_at=datetime.fromtimestamp(path.stat().st_mtime, UTC).isoformat(timespec="seconds"),
    )


def shelf_verdict(book: Book, title: str, shelf: Shelf) -> Verdict | None:
    """What a shelf's `authors` and `titles` make of one book of a file, by its metadata."""
    if verdict := word_limit("title", title, shelf.titles, shelf.exclude_titles):
        return verdict
    if not shelf.authors:
        return None
    if not book.authors:
        return Verdict("review", "unknown author", "the shelf lists authors; the file names none")
    outsiders = [
        name for name in book.authors if not any(fit(t, Person(name)) for t in shelf.authors)
    ]
    if len(outsiders) == len(book.authors):
        return Verdict("dropped", "shelf limit", "none of its authors is on the list")
    if outsiders:
        return Verdict("review", "co-author", f"not on the list: {'; '.join(outsiders)}")
    return None


def _matches(pattern: str, base: Path) -> Iterator[Path]:
    """A folder stands for every book under it. A name with brackets in it is still that name."""
    named = base / Path(pattern).expanduser()
    if named.is_dir():
        inside = glob.iglob("**", root_dir=named, recursive=True)  # noqa: PTH207
        found = [named / name for name in inside if name.lower().endswith(SUFFIXES)]
    elif named.is_file():
        found = [named]
    else:
        # Windows saves "A.TXT", and a Mac may store an accent apart from its letter.
        wanted = _SUFFIX.sub(_in_any_case, str(Path(pattern).expanduser()))
        found = [
            base / name
            for form in {unicodedata.normalize("NFC", wanted), unicodedata.normalize("NFD", wanted)}
            for name in glob.iglob(form, root_dir=base, recursive=True)  # noqa: PTH207
        ]
    return (Path(os.path.normpath(path)) for path in found if not path.is_dir())


def _in_any_case(suffix: re.Match[str]) -> str:
    return "".join(sign if sign == "." else f"[{sign.lower()}{sign.upper()}]" for sign in suffix[0])


def _within(path: Path, folders: Collection[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)
