"""Readers of scanned books: Internet Archive text and the British Library's page files."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from lxml import etree

from cleaners.book import Book
from cleaners.errors import CurationError
from manifests.json_rows import json_rows
from sources.plain_text import read_plain_text
from sources.scan_joining import join_pieces
from sources.scan_lines import read_lines
from sources.scan_pages import read_pages

_PAGE_PAIRS = re.compile(r'\s*\[\s*\[\s*\d+\s*,\s*(?:"|null)')
_LIBRARY_FILE_NAME = re.compile(r"(?P<record_id>\d{9})_(?P<volume>\d+)_")
FIRST_ROW_CHARACTERS = 100_000  # a page of the smallest type has a fifth of this
_PAGE_NUMBER = re.compile(r"([0-9]{1,9})(?:\.0)?")  # spreadsheets make it text or a float
_PAGE_FIELDS = frozenset({"pg", "text", "empty_pg", "mean_wc_ocr", "std_wc_ocr"})
_ARCHIVE_FIELDS = ("identifier", "date", "volume", "publisher", "language", "contributor")
_OTHER_ROLE = re.compile(
    r"(?i)\b(?:editor|translator|illustrator|publisher|printer|engraver|former owner|ed|tr|ill)\b"
    r"|\[organisation\]"
)


@dataclass
class _Volume:
    fields: Mapping[str, object]
    pages: dict[int, str] = field(default_factory=dict)


def sidecar_name(name: str) -> str | None:
    """The Internet Archive's metadata file that goes with this text."""
    return name.removesuffix("_djvu.txt") + "_meta.xml" if name.endswith("_djvu.txt") else None


def is_british_library(text: str) -> bool:
    """Whether this JSON is one of the Library's page files."""
    first = text[:FIRST_ROW_CHARACTERS].lstrip().partition("}\n")[0]
    return bool(_PAGE_PAIRS.match(text)) or ('"record_id"' in first and '"pg"' in first)


def read_internet_archive(text: str, name: str, sidecar: bytes | None = None) -> Book:
    """A scan whose text keeps the printed lines. `sidecar` is its `_meta.xml`."""
    book = replace(join_pieces(read_lines(text)).book(), origin="scan")
    if sidecar is None:
        return book
    try:
        metadata = etree.fromstring(sidecar.strip(), etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise CurationError(f"{sidecar_name(name)}: not valid XML: {error.msg}.") from None
    fields = {key: value for key in _ARCHIVE_FIELDS if (value := metadata.findtext(key))}
    authors = _authors([creator.text or "" for creator in metadata.iterfind("creator")])
    title = " ".join(metadata.findtext("title", "").split())
    return replace(book, title=title, authors=authors, fields=fields)


def read_british_library(text: str, name: str, *, verbatim: bool = False) -> Iterator[Book]:
    """A book for each volume in a page file. `verbatim` pages are left as they are."""
    volumes = _paired_pages(text, name) if _PAGE_PAIRS.match(text) else _rows_of_pages(text, name)
    for part, volume in volumes.items():
        pages = sorted(volume.pages.items())
        if verbatim:
            book = read_plain_text("\n\n".join(page for _, page in pages if page), verbatim=True)
        else:
            book = join_pieces(read_pages(pages)).book()
        names = f"{volume.fields.get('All names') or volume.fields.get('Name') or ''}"
        yield replace(
            book,
            title=str(volume.fields.get("title") or ""),
            authors=_authors(names.split(";")),
            origin="scan",
            part=part if len(volumes) > 1 else "",
            fields=volume.fields,
        )


def _authors(names: list[str]) -> tuple[str, ...]:
    """Catalogue headings, less those of editors, publishers and their like."""
    own = (name for name in names if not _OTHER_ROLE.search(name.partition(",")[2] or name))
    plain = (" ".join(name.split()).removesuffix(" [person]") for name in own)
    return tuple(dict.fromkeys(name.removesuffix(", author") for name in plain if name))


def _paired_pages(text: str, name: str) -> dict[str, _Volume]:
    """`[[page, text], ...]`, with no metadata but what the file's name says."""
    named = _LIBRARY_FILE_NAME.match(PurePath(name).name)
    volume = _Volume(named.groupdict() if named else {})
    for n, (where, row) in enumerate(json_rows(text, name, CurationError), 1):
        match row:
            case [int(), str() | None as page]:
                volume.pages[n] = page or ""
            case _:
                raise CurationError(f'{where}: expected a page such as [12, "..."].')
    return {"": volume}


def _rows_of_pages(text: str, name: str) -> dict[str, _Volume]:
    """A row a page. The volumes of a work share its record, and each numbers its pages from 1."""
    works: dict[str, list[_Volume]] = {}
    for where, row in json_rows(text, name, CurationError):
        match row:
            case {"record_id": str() | int() as record, "pg": pg, "text": str() | None as page}:
                number = _PAGE_NUMBER.fullmatch(str(pg))
            case _:
                number = None
        if not number:
            raise CurationError(f"{where}: a page needs `record_id`, `text` and a number in `pg`.")
        work = works.setdefault(str(record), [])
        if not work or int(number[1]) in work[-1].pages:
            fields = {k: v for k, v in row.items() if k not in _PAGE_FIELDS and v is not None}
            work.append(_Volume(fields))
        work[-1].pages[int(number[1])] = page or ""
    return {
        f"{record}-{n}" if n > 1 else record: volume
        for record, work in works.items()
        for n, volume in enumerate(work, 1)
    }
