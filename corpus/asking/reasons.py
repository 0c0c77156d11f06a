"""Why a book is in or out, where it came from, and what was cut and changed in it."""

import difflib
import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import duckdb

from cleaners.errors import CurationError
from corpus.workspace import Workspace
from manifests.reader import fetch, open_manifest
from sources.names import HONORIFICS, fold

MOST_BOOKS = 5000
MOST_CHANGES = 12
EXAMPLE_CHARACTERS = 100
MOST_UNSELECTED = 20


@dataclass(frozen=True)
class Cut:
    kind: str
    reason: str
    paragraphs: int
    words: int
    n: int  # of the first
    example: str


@dataclass(frozen=True)
class Change:
    rule: str
    before: str
    after: str
    times: int


@dataclass(frozen=True)
class Overlap:
    book_id: str
    title: str
    share: float  # of the book that was asked about
    other_share: float
    outcome: str


@dataclass(frozen=True)
class Account:
    book_id: str
    title: str
    authors: str
    status: str  # as in the manifest, or "not selected"
    reason: str
    credits: str = ""
    shelf: str | None = None
    split: str | None = None
    words: int = 0
    origin: str | None = None
    rights: str | None = None
    language: str | None = None
    url: str | None = None
    fetched_at: str | None = None
    raw_sha256: str | None = None
    damage_before: float | None = None
    damage_after: float | None = None
    edits: int = 0
    cuts: list[Cut] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)  # the commonest
    overlaps: list[Overlap] = field(default_factory=list)


# Folding is Python's to do, but most books can be ruled out first by one word.
_NAMED = """
    SELECT list(book_id), title, authors || ' ' || credits AS people FROM books
    WHERE contains(lower(replace(title || people, '''', '')), ?)
        OR strlen(title || people) > length(title || people)
    GROUP BY title, people
"""
_BOOKS = """
    SELECT book_id, title, authors, status, reason, credits, shelf, split, words, origin, rights,
        language, url, fetched_at::VARCHAR AS fetched_at, raw_sha256, damage_before, damage_after
    FROM books WHERE {} ORDER BY status <> 'kept', status = 'missing', rowid
"""
# A paragraph that is out only because its whole book is was not cut.
_CUTS = f"""
    SELECT book_id, kind, reason, count(*), sum(words)::BIGINT AS size, min(n),
        arg_min(text[:{EXAMPLE_CHARACTERS}], n)
    FROM paragraphs WHERE {{}} AND NOT kept AND reason NOT LIKE 'book %: %'
    GROUP BY ALL ORDER BY size DESC, kind, reason
"""
_CHANGES = """
    SELECT book_id, rule, before, after, count(*) AS times FROM edits WHERE {}
    GROUP BY book_id, rule, before, after
    ORDER BY after = '', times DESC, rule, before, after
"""
_OVERLAPS = """
    SELECT book_id, other, title, share, other_share, outcome FROM (
        SELECT book_id, other_id AS other, share, other_share, outcome FROM duplicates
        UNION ALL SELECT other_id, book_id, other_share, share, CASE outcome
            WHEN 'dropped' THEN 'other dropped' WHEN 'other dropped' THEN 'dropped'
            WHEN 'cut' THEN 'cut from the other' ELSE outcome END FROM duplicates
    ) JOIN (SELECT book_id AS other, title FROM books) USING (other)
    WHERE {} ORDER BY share DESC, other
"""


def why(workspace: Workspace, build: Path, asked: str, in_full: int = MOST_BOOKS) -> list[Account]:
    """Of each book that an id, a file's path, a title or an author names; kept books first.

    With more books than `in_full`, their cuts, changes and overlaps are not looked up.
    """
    if not asked.strip():
        raise CurationError("Name a book by its id, its title or its author.")
    with open_manifest(build) as manifest:
        if ids := _by_id(manifest, asked) or _by_name(manifest, asked):
            if len(ids) > MOST_BOOKS:
                raise CurationError(
                    f'"{asked}" fits {len(ids):,} books. Name fewer, or use `bookloom sql`.'
                )
            return _accounts(manifest, ids, len(ids) <= in_full)
        names = fetch(manifest, "SELECT title FROM books UNION SELECT authors FROM books").rows
    if unselected := _unselected(workspace, asked):
        return unselected
    near = difflib.get_close_matches(asked, [name for (name,) in names[:20_000]], 3)
    hint = f" The nearest: {'; '.join(near)}." if near else ""
    raise CurationError(f'No book of this build has the id, title or author "{asked}".{hint}')


def _number(asked: str) -> int | None:
    """A Gutenberg number, as people write it or paste its address."""
    found = re.fullmatch(
        r"(?i)(?:pg:?|#|\S*/(?:ebooks|epub|files)/)?\s*([0-9]{1,9})(?:/\S*)?", asked.strip()
    )
    return int(found[1]) if found else None


def _by_id(manifest: duckdb.DuckDBPyConnection, asked: str) -> list[str]:
    path = unicodedata.normalize("NFC", asked.strip()).removeprefix("file:").removeprefix("./")
    sql = """SELECT book_id FROM books WHERE book_id IN ('pg:' || $1, 'file:' || $2)
        OR starts_with(book_id, 'file:' || $2 || '#') OR ends_with(book_id, '/' || $2)"""
    return [book_id for (book_id,) in fetch(manifest, sql, [str(_number(asked)), path]).rows]


def _by_name(manifest: duckdb.DuckDBPyConnection, asked: str) -> list[str]:
    """A whole title, or else an author, or else any books that have all the words."""
    words = fold(asked)
    name = set(words) - HONORIFICS or set(words)
    tiers: tuple[list[str], ...] = [], [], []
    for ids, title, people in fetch(manifest, _NAMED, [max(name, key=len)]).rows if words else ():
        in_title, in_people = fold(title), set(fold(people))
        if words in (in_title, fold(re.split("[:;]", title)[0])):
            tiers[0].extend(ids)
        elif name <= in_people and not asked.strip().isdigit():
            tiers[1].extend(ids)
        elif name - {"by"} <= {*in_title, *(word for word in in_people if not word.isdigit())}:
            tiers[2].extend(ids)
    return tiers[0] or tiers[1] or tiers[2]


def _accounts(manifest: duckdb.DuckDBPyConnection, ids: list[str], full: bool) -> list[Account]:
    among = "book_id IN (" + ", ".join("?" * len(ids)) + ")"
    books: dict[str, dict[str, Any]] = {
        book["book_id"]: book | {"cuts": [], "changes": [], "overlaps": []}
        for book in fetch(manifest, _BOOKS.format(among), ids).dicts()
    }
    for key, kind, sql in (
        ("cuts", Cut, _CUTS),
        ("changes", Change, _CHANGES),
        ("overlaps", Overlap, _OVERLAPS),
    ):
        for book_id, *row in fetch(manifest, sql.format(among), ids).rows if full else ():
            books[book_id][key].append(kind(*row))
    for book in books.values():
        book["edits"] = sum(change.times for change in book["changes"])
        del book["changes"][MOST_CHANGES:]
        book["reason"] = book["reason"] or f'shelf "{book["shelf"]}" selects it'
    return [Account(**book) for book in books.values()]


def _unselected(workspace: Workspace, asked: str) -> list[Account]:
    """Books that only the catalog knows, if it has been fetched."""
    from sources.catalog import Catalog
    from sources.store import Store

    if not (cached := Store(workspace.cache).recall_file("catalog")):
        return []
    catalog, words = Catalog(cached), fold(asked)
    if (number := _number(asked)) is not None:
        entries = catalog.numbered([number])
    else:
        longest = max(words, key=len, default="?")
        texts = ((entry, f"{entry.title} {entry.people}".lower()) for entry in catalog.everything())
        likely = (each for each in texts if longest in each[1] or not each[1].isascii())
        entries = [entry for entry, text in likely if words and set(words) <= set(fold(text))]
        entries = [entry for entry in entries if fold(entry.title) == words] or entries
    return [
        Account(
            entry.book_id,
            " ".join(entry.title.split()),
            "; ".join(person.name for person in entry.authors),
            "not selected",
            "no shelf includes it, or lists an author of it (editors and translators do not count)",
            entry.people,
        )
        for entry in entries[:MOST_UNSELECTED]
    ]
