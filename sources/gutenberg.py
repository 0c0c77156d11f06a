"""Fetching Gutenberg's catalog and books: their paths and their rights."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from cleaners.book import Verdict
from cleaners.errors import CurationError
from sources.candidate import Candidate
from sources.catalog import Catalog
from sources.downloads import (
    UnreadableError,
    check_book,
    check_catalog,
    check_rdf,
    rights_in_header,
)
from sources.mirrors import MirrorError, Mirrors, Reply, SpoiltDownloadError, is_url
from sources.settings import PG_MIRRORS, GutenbergSettings
from sources.store import Store

CATALOG_PATH = "cache/epub/feeds/pg_catalog.csv"
MAIN_SITE = "https://www.gutenberg.org"  # its catalog feed is open to robots; its books are not


def book_paths(number: int) -> tuple[list[str], list[str]]:
    """A book's possible text files and HTML files, best first. `old/` is never wanted."""
    generated = f"cache/epub/{number}/pg{number}"
    by_hand = f"{'/'.join(str(number)[:-1]) or 0}/{number}/{number}"
    return (
        [f"{generated}.txt", f"{by_hand}-0.txt", f"{by_hand}-8.txt", f"{by_hand}.txt"],
        [f"{generated}-images.html", f"{by_hand}-h/{number}-h.htm"],
    )


class Gutenberg:
    """Answers from the cache where it can. `refresh` asks again for whatever was not to be had."""

    def __init__(
        self, settings: GutenbergSettings, base: Path, store: Store, refresh: bool = False
    ) -> None:
        self._settings, self._store, self._refresh = settings, store, refresh
        self._mirrors = Mirrors(settings.mirror, base, settings.contact)
        self._is_remote = any(map(is_url, self._mirrors.locations))

    @cached_property
    def catalog(self) -> Catalog:
        if not self._refresh and (cached := self._store.recall_file("catalog")):
            return Catalog(cached)
        places = self._places([CATALOG_PATH])
        if self._settings.catalog:
            folder, _, name = self._mirrors.locate(self._settings.catalog).rpartition("/")
            places = [(folder, name)]
        elif self._settings.mirror == PG_MIRRORS:
            places.append((MAIN_SITE, CATALOG_PATH))
        try:
            reply = self._first(places, check_catalog)
        except CurationError as error:
            raise MirrorError(
                f"The catalog could not be fetched: {error}. "
                "Check the connection, and `mirror` under [gutenberg] in the recipe."
            ) from None
        if reply is None:
            raise CurationError(
                f"There is no catalog at {' or '.join('/'.join(place) for place in places)}. "
                "Check `mirror` under [gutenberg], or set `catalog` there to a pg_catalog.csv."
            )
        self._store.remember("catalog", {"raw_sha256": self._store.put(reply.data)})
        return Catalog(reply.data)

    def fetch(self, book: Candidate, included: bool = False) -> Candidate:
        """The book with its rights and file. One held for review is fetched too, to be read."""
        number = int(book.book_id.removeprefix("pg:"))
        record = self._store.recall(str(number))
        if record is None or (self._refresh and not _is_settled(record)):
            try:
                record = self._download(number)
            except MirrorError as error:
                raise type(error)(
                    f"Could not fetch {book.book_id} ({book.title}): {error}. The books fetched so "
                    "far are kept: build again to go on, or change `mirror` in the recipe."
                ) from None
            self._store.remember(str(number), record)
        return _as_recorded(book, record, included)

    def recalled(self, book: Candidate, included: bool = False) -> Candidate | None:
        """The same from the cache alone, and without reading the book's file."""
        record = self._store.record(book.book_id.removeprefix("pg:"))
        return _as_recorded(book, record, included) if record else None

    def known_size(self, book: Candidate) -> int | None:
        """A book's bytes if the cache or a folder mirror can tell; 0 if it is not to be had."""
        number = int(book.book_id.removeprefix("pg:"))
        if str(number) in self._remembered and (record := self._store.record(str(number))):
            sha256 = record.get("raw_sha256")
            with suppress(FileNotFoundError):
                return self._store.path(sha256).stat().st_size if sha256 else 0
        if self._is_remote:
            return None
        # Strings, because a Path for each name of each book would take a tenth of `plan`'s time.
        mirrors, kinds = self._mirrors.locations, book_paths(number)
        files = (f"{mirror}/{path}" for paths in kinds for mirror in mirrors for path in paths)
        present = (Path(file) for file in files if os.access(file, os.F_OK))
        return next((file.stat().st_size for file in present if file.is_file()), 0)

    @cached_property
    def _remembered(self) -> set[str]:
        return self._store.remembered()

    def _download(self, number: int) -> dict[str, Any]:
        rights, unanswered = None, None
        try:
            try:
                rights = self._rights_in_rdf(number)
            except SpoiltDownloadError:
                raise
            except MirrorError as error:
                unanswered = error  # another mirror's copy may state its rights in its header
            if rights and rights.lower().startswith("copyright"):
                return {"rights": rights}
            text, html = book_paths(number)
            reply = self._first(self._places(text), check_book)
            reply = reply or self._first(self._places(html), check_book)
        except UnreadableError as error:
            return {"rights": rights, "verdict": ("failed", "unreadable", str(error))}
        if reply is None:
            return {"rights": rights, "verdict": ("missing", "missing", "no mirror has it")}
        rights = rights or rights_in_header(reply.data)
        if unanswered and rights == "unknown":
            raise unanswered
        return {
            "rights": rights,
            "file_name": reply.url.rpartition("/")[2],
            "raw_sha256": self._store.put(reply.data),
            "url": reply.url,
            "fetched_at": datetime.now(UTC).isoformat(timespec="seconds"),
        }

    def _rights_in_rdf(self, number: int) -> str | None:
        rdf = self._first(self._places([f"cache/epub/{number}/pg{number}.rdf"]), check_rdf)
        if rdf is None:
            return None
        stated = re.search(rb"<dcterms:rights[^>]*>([^<]+)<", rdf.data)
        return stated[1].decode(errors="replace").strip() if stated else "unknown"

    def _places(self, paths: Sequence[str]) -> list[tuple[str, str]]:
        return [(mirror, path) for mirror in self._mirrors.locations for path in paths]

    def _first(
        self, places: Iterable[tuple[str, str]], check: Callable[[Reply], bool]
    ) -> Reply | None:
        """The first sound file. None only if every place plainly has nothing."""
        faults: list[CurationError] = []
        for mirror, path in places:
            try:
                if (reply := self._mirrors.get(mirror, path)) and check(reply):
                    return reply
            except (MirrorError, UnreadableError) as error:
                faults.append(error)
        if faults:
            raise min(faults, key=lambda fault: isinstance(fault, UnreadableError))
        return None


def _as_recorded(book: Candidate, record: dict[str, Any], included: bool) -> Candidate:
    lack = record.pop("verdict", None)
    book = replace(book, **record)
    if (book.rights or "").lower().startswith("copyright"):
        verdict = Verdict("dropped", "copyright", "Gutenberg marks it as still in copyright")
        return replace(book, verdict=verdict)
    if lack:
        return replace(book, verdict=book.verdict or Verdict(*lack))
    if not included and not (book.rights or "").lower().startswith("public domain"):
        verdict = Verdict("review", "unknown rights", "the mirror does not state its rights")
        return replace(book, verdict=book.verdict or verdict)
    return book


def _is_settled(record: dict[str, Any]) -> bool:
    return "raw_sha256" in record and record["rights"] != "unknown"
