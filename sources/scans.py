"""Readers of scanned books: Internet Archive text and the British Library's page files."""

import json
import re
from collections.abc import Iterator
from itertools import groupby

from cleaners.book import Book
from cleaners.paragraphs import split_paragraphs

_PAGE_PAIRS = re.compile(r'\s*\[\s*\[\s*\d+\s*,\s*"')


def sidecar_name(name: str) -> str | None:
    """The Internet Archive's metadata file that goes with this text."""
    return name.removesuffix("_djvu.txt") + "_meta.xml" if name.endswith("_djvu.txt") else None


def is_british_library(text: str) -> bool:
    """Whether this JSON is one of the Library's page files."""
    first = text.lstrip().partition("\n")[0]
    return bool(_PAGE_PAIRS.match(text)) or ('"record_id"' in first and '"pg"' in first)


def read_internet_archive(text: str, name: str, sidecar: bytes | None = None) -> Book:
    """A scan whose text keeps the printed lines."""
    return Book(text, split_paragraphs(text), origin="scan")


def read_british_library(text: str, name: str) -> Iterator[Book]:
    """A book for each record of a page file."""
    if _PAGE_PAIRS.match(text):
        source = "\n\n".join(page for _, page in json.loads(text))
        yield Book(source, split_paragraphs(source), origin="scan")
        return
    rows = (json.loads(line) for line in text.split("\n") if line.strip())
    for _, group in groupby(rows, lambda row: row["record_id"]):
        pages = list(group)
        source = "\n\n".join(page["text"] or "" for page in pages)
        title, authors = pages[0]["title"], [pages[0]["Name"]]
        yield Book(source, split_paragraphs(source), title=title, authors=authors, origin="scan")
