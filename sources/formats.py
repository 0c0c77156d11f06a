"""From a file's bytes to its books, by the file's suffix."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from cleaners.book import Book, Origin
from cleaners.errors import CurationError
from sources import scans
from sources.epub import read_epub
from sources.html import read_html
from sources.json_lines import gunzip, read_json_lines
from sources.markdown import read_markdown
from sources.plain_text import decode, read_plain_text
from sources.rows import Row, row_book

_MARKDOWN = (".md", ".markdown")
_HTML = (".html", ".htm", ".xhtml")
_JSON = (".jsonl", ".ndjson", ".json", ".jsonl.gz", ".ndjson.gz", ".json.gz")
SUFFIXES = (".txt", *_MARKDOWN, *_HTML, ".epub", *_JSON, ".parquet")

# A file is read whole. The longest novels have under 20 MB, and a shelf of them under 500.
MAX_BOOK_BYTES = 256 * 2**20
MAX_FILE_BYTES = 2 * 2**30  # for tables of many books, and EPUBs with their pictures
MAX_EXPANSION = 200  # prose shrinks about threefold, and rows of repeated fields some twentyfold
ALWAYS_EXPANDED_BYTES = 64 * 2**20  # harmless whatever the ratio


def read_books(
    data: bytes,
    name: str,
    *,
    origin: Origin = "proofread",
    text_field: str = "text",
    verbatim: bool = False,
    sidecar: bytes | None = None,
) -> Iterator[Book]:
    """The books in one file. A file that cannot be read raises a `CurationError` that names it.

    `verbatim` books carry no marks or edits, and their text is split at blank lines only.
    `sidecar` is the metadata file that goes with an Internet Archive scan.
    """
    check_file(name, len(data))
    found = False
    for book in _read(data, name, origin, text_field, verbatim, sidecar):
        if not book.paragraphs and not book.part:
            raise CurationError(f"{name}: the file is empty: it holds no text.")
        found = True
        if verbatim and (book.marks or book.edits):
            book = replace(book, marks=(), edits=())
        # A scan's own format says what it is, whatever the shelf's default.
        yield book if origin in ("proofread", book.origin) else replace(book, origin=origin)
    if not found:
        raise CurationError(f"{name}: the file is empty: it holds no rows.")


def read_rows(data: bytes, name: str, text_field: str) -> Iterator[Row]:
    """The rows of a JSON Lines or Parquet file, with their text untouched."""
    if name.lower().endswith(".parquet"):
        from sources.parquet import read_parquet  # Polars is slow to import

        return read_parquet(data, name, text_field, _expansion_limit(data, MAX_FILE_BYTES))
    if not name.lower().endswith(_JSON):
        raise CurationError(f"{name}: expected a file of rows: {', '.join(_JSON)} or .parquet.")
    return read_json_lines(_text(data, name), name, text_field)


def check_file(name: str, size: int) -> None:
    """Refuses a file by its name and size, which can be done before it is read."""
    lower = name.lower()
    if not lower.endswith(SUFFIXES):
        raise CurationError(f"{name}: cannot read this kind of file, only {', '.join(SUFFIXES)}.")
    if not size:
        raise CurationError(f"{name}: the file is empty.")
    limit = MAX_BOOK_BYTES if lower.endswith((".txt", *_MARKDOWN, *_HTML)) else MAX_FILE_BYTES
    if size > limit:
        raise CurationError(f"{name}: the file is over the limit of {limit >> 20:,} MB. Split it.")


def _read(
    data: bytes, name: str, origin: Origin, text_field: str, verbatim: bool, sidecar: bytes | None
) -> Iterable[Book]:
    lower = name.lower()
    if lower.endswith(".epub"):
        return [read_epub(data, name, _expansion_limit(data, MAX_BOOK_BYTES))]
    if lower.endswith(".parquet"):
        return _row_books(read_rows(data, name, text_field), verbatim)
    text = _text(data, name)
    if lower.endswith(_JSON):
        if scans.is_british_library(text):
            return scans.read_british_library(text, name, verbatim=verbatim)
        return _row_books(read_json_lines(text, name, text_field), verbatim)
    if lower.endswith(_HTML):
        return [read_html(text, name)]
    if verbatim:
        return [read_plain_text(text, verbatim=True)]
    if lower.endswith(_MARKDOWN):
        return [read_markdown(text)]
    if origin == "scan" or lower.endswith("_djvu.txt"):
        return [scans.read_internet_archive(text, name, sidecar)]
    return [read_plain_text(text)]


def _row_books(rows: Iterator[Row], verbatim: bool) -> Iterator[Book]:
    return (row_book(row, number, verbatim=verbatim) for number, row in enumerate(rows, 1))


def _text(data: bytes, name: str) -> str:
    if name.lower().endswith(".gz"):
        data = gunzip(data, name, _expansion_limit(data, MAX_FILE_BYTES))
    return decode(data, name)


def _expansion_limit(data: bytes, most: int) -> int:
    return min(most, max(ALWAYS_EXPANDED_BYTES, MAX_EXPANSION * len(data)))
