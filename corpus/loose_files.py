"""Cleaning and repairing files outside any workspace, with the code that a build uses."""

import json
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cleaners.book import Kind, Origin
from cleaners.errors import CurationError
from cleaners.ocr.lexicon import has_lexicon
from cleaners.ocr.repair import repair_texts
from cleaners.pipeline import clean_book
from cleaners.settings import CleanSettings, RepairSettings
from manifests.files import write_bytes
from sources.files import read_file, stem_of
from sources.formats import read_books, read_rows


class Outcome(NamedTuple):
    """What became of one file. `fault` if it could not be cleaned, and then nothing is written."""

    path: Path
    words: int = 0
    notes: Sequence[str] = ()
    fault: str | None = None


def clean_settings(keep: Sequence[str], cut: Sequence[str], strip_accents: bool) -> CleanSettings:
    kept, dropped = _kinds(keep), _kinds(cut)
    if both := sorted(set(kept) & set(dropped)):
        raise CurationError(f"{both[0]} is given to both --keep and --cut.")
    return CleanSettings(keep=kept, cut=dropped, accents="strip" if strip_accents else "keep")


def language_code(typed: str) -> str:
    if not (typed.isascii() and typed.isalpha() and len(typed) in (2, 3)):
        raise CurationError(f'--language "{typed}" is not a code such as "en" or "fr".')
    return typed.lower()


def _kinds(typed: Sequence[str]) -> tuple[Kind, ...]:
    names = [name.strip().lower().replace("-", "_") for part in typed for name in part.split(",")]
    if unknown := [name for name in names if name not in list(Kind)]:
        raise CurationError(
            f'"{unknown[0]}" is not a kind of paragraph. They are: {", ".join(Kind)}.'
        )
    return tuple(map(Kind, names))


def output_for(path: Path, folder: Path) -> Path:
    return folder / f"{stem_of(path)}.txt"


def check_outputs(paths: Sequence[Path], folder: Path) -> None:
    """Before anything is written: no two results share a name, and none replaces an input."""
    if folder.exists() and not folder.is_dir():
        raise CurationError(f"--out {folder} is a file. Give a folder.")
    for path in paths:
        if not path.is_file():
            what = "is a folder: name the files in it" if path.is_dir() else "does not exist"
            raise CurationError(f"{path} {what}.")
    inputs = {_identity(path): path for path in paths}
    taken: dict[str, Path] = {}
    for path in paths:
        output = output_for(path, folder)
        # A Mac's disk takes Emma.txt and emma.txt for one file.
        name = unicodedata.normalize("NFC", output.name).casefold()
        if (first := taken.setdefault(name, path)) != path:
            raise CurationError(
                f"{first} and {path} would both be written to {output}. "
                "Rename one, or clean them into different folders."
            )
        if output.exists() and _identity(output) in inputs:
            raise CurationError(
                f"The result would replace the input {inputs[_identity(output)]}. "
                "Choose another folder with --out."
            )


def clean_file(
    path: Path, folder: Path, settings: CleanSettings, language: str, origin: Origin, field: str
) -> Outcome:
    """A file of many books gives one text, with blank lines between them."""
    texts, notes = [], []
    try:
        data, sidecar = read_file(path, str(path))
        for book in read_books(data, str(path), origin=origin, text_field=field, sidecar=sidecar):
            cleaned = clean_book(book, settings, language)
            if verdict := cleaned.verdict:
                which = f"{path}#{book.part}" if book.part else path
                fate = "left out" if verdict.status == "dropped" else "written, but read it"
                notes.append(f"{which}: {fate} ({verdict.cause}: {verdict.detail})")
            if cleaned.text and not (verdict and verdict.status == "dropped"):
                texts.append(cleaned.text)
    except CurationError as error:
        return Outcome(path, fault=str(error))
    text = "\n\n".join(texts)
    write_bytes(output_for(path, folder), f"{text}\n".encode() if text else b"")
    return Outcome(path, len(text.split()), notes)


def repair_rows(
    path: Path, output: Path, field: str, group: str | None, language: str, force: bool
) -> tuple[int, int]:
    """Writes a `{"text"}` row for each row. Gives the numbers of rows, and of rows changed."""
    if not has_lexicon(language):
        raise CurationError(f'OCR repair is off for "{language}": there is no lexicon for it.')
    data, _ = read_file(path, str(path))
    if output.exists() and _identity(output) == _identity(path):
        raise CurationError(f"The result would replace the input {path}. Choose another --out.")
    if output.is_dir():
        raise CurationError(f"--out {output} is a folder. Give a file's name.")
    rows = list(read_rows(data, str(path), field))
    books: defaultdict[str, list[int]] = defaultdict(list)
    for n, row in enumerate(rows):
        if group and group not in row.fields:
            fields = ", ".join(row.fields) or "none"
            raise CurationError(
                f'{row.where}: no field "{group}" to group by. Its others: {fields}.'
            )
        books[json.dumps(row.fields[group]) if group else ""].append(n)
    texts = [row.text for row in rows]
    for numbers in books.values():
        passages = [texts[n] for n in numbers]
        repaired = repair_texts(passages, RepairSettings(), language, force=force)
        for n, text in zip(numbers, repaired, strict=True):
            texts[n] = text
    lines = (json.dumps({"text": text}) + "\n" for text in texts)
    write_bytes(output, "".join(lines).encode())
    return len(rows), sum(row.text != text for row, text in zip(rows, texts, strict=True))


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
