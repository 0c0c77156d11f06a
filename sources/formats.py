"""From a file's bytes to its books, by the file's suffix."""

import json
from collections.abc import Iterator

from bs4 import BeautifulSoup, UnicodeDammit

from cleaners.book import Book, Origin
from cleaners.errors import CurationError
from cleaners.paragraphs import split_paragraphs

SUFFIXES = (".txt", ".md", ".html", ".htm", ".jsonl")


def read_books(
    data: bytes,
    name: str,
    *,
    origin: Origin = "proofread",
    text_field: str = "text",
    verbatim: bool = False,
) -> Iterator[Book]:
    """The books in one file."""
    if not name.lower().endswith(SUFFIXES):
        raise CurationError(f"{name}: can read only {', '.join(SUFFIXES)}")
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text.strip():
        raise CurationError(f"{name}: the file is empty")
    if name.lower().endswith(".jsonl"):
        for number, line in enumerate(text.strip().split("\n"), 1):
            row = json.loads(line)
            source = row.pop(text_field)
            yield Book(
                source, split_paragraphs(source), origin=origin, part=str(number), fields=row
            )
        return
    if name.lower().endswith((".html", ".htm")):
        text = BeautifulSoup(text, "lxml").get_text()
    yield Book(text, split_paragraphs(text), origin=origin)
