"""From a file's bytes to its books, by the file's suffix."""

from collections.abc import Iterator
from dataclasses import replace

from cleaners.book import Book, Origin
from cleaners.errors import CurationError
from sources import scans
from sources.epub import read_epub
from sources.html import read_html
from sources.json_lines import gunzip, read_json_lines
from sources.markdown import read_markdown
from sources.plain_text import decode, read_plain_text

_MARKDOWN = (".md", ".markdown")
_HTML = (".html", ".htm", ".xhtml")
_JSON = (".jsonl", ".ndjson", ".json", ".jsonl.gz", ".ndjson.gz", ".json.gz")
SUFFIXES = (".txt", *_MARKDOWN, *_HTML, ".epub", *_JSON, ".parquet")

# A file is read whole. The longest novels have under 20 MB, and a shelf of them under 500.
MAX_BOOK_BYTES = 256 * 2**20
MAX_FILE_BYTES = 2 * 2**30  # for tables of many books, and EPUBs with their pictures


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
) -> Iterator[Book]:
    lower = name.lower()
    if lower.endswith(".epub"):
        yield read_epub(data, name)
        return
    if lower.endswith(".parquet"):
        from sources.parquet import read_parquet  # Polars is slow to import

        yield from read_parquet(data, name, text_field, MAX_FILE_BYTES, verbatim=verbatim)
        return
    text = decode(gunzip(data, name, MAX_FILE_BYTES) if lower.endswith(".gz") else data, name)
    if lower.endswith(_JSON):
        if scans.is_british_library(text):
            yield from scans.read_british_library(text, name)
        else:
            yield from read_json_lines(text, name, text_field, verbatim=verbatim)
    elif lower.endswith(_HTML):
        yield read_html(text, name)
    elif verbatim:
        yield read_plain_text(text, verbatim=True)
    elif lower.endswith(_MARKDOWN):
        yield read_markdown(text)
    elif origin == "scan" or lower.endswith("_djvu.txt"):
        yield scans.read_internet_archive(text, name, sidecar)
    else:
        yield read_plain_text(text)
