"""What differs between two builds: settings, books and paragraphs."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from corpus.asking.settings import differences
from manifests.reader import attached, fetch


@dataclass(frozen=True)
class SettingChange:
    key: str
    before: Any
    after: Any


@dataclass(frozen=True)
class BookChange:
    book_id: str
    title: str
    change: str  # added, removed, changed (its text), moved (split or shelf), or status
    detail: str
    words: int  # gained, or lost


@dataclass(frozen=True)
class ParagraphChange:
    """`before` is None for one that was added, and `after` for one that was removed."""

    book_id: str
    n: int
    before: str | None
    after: str | None
    reason: str | None  # why it is cut, in whichever build cuts it


@dataclass(frozen=True)
class Difference:
    a: str
    b: str
    words: int  # gained, or lost
    settings: list[SettingChange]
    books: list[BookChange]
    paragraph_count: int
    paragraphs: list[ParagraphChange]  # of the books that are in both


_BOOKS = """
    SELECT book_id, coalesce(y.title, x.title), x, y
    FROM a.books AS x FULL JOIN b.books AS y USING (book_id)
    WHERE (x.status, x.clean_sha256, x.raw_sha256, x.split, x.shelf)
        IS DISTINCT FROM (y.status, y.clean_sha256, y.raw_sha256, y.split, y.shelf)
    ORDER BY abs(coalesce(y.words, 0) - coalesce(x.words, 0)) DESC, book_id
"""
# Paragraphs are matched by their text, so a new edition's other numbering is no difference. Of
# those left, two that follow the same matched paragraph in the same turn are one, reworded.
_PARAGRAPHS = """
    WITH changed AS (
        SELECT book_id FROM a.books AS x JOIN b.books AS y USING (book_id)
        WHERE x.clean_sha256 <> y.clean_sha256
    ), both_builds AS (
        SELECT 0 AS side, book_id, n, kept, reason, md5_number(text) AS key
        FROM a.paragraphs SEMI JOIN changed USING (book_id)
        UNION ALL
        SELECT 1, book_id, n, kept, reason, md5_number(text)
        FROM b.paragraphs SEMI JOIN changed USING (book_id)
    ), counted AS (
        SELECT *, row_number() OVER (PARTITION BY side, book_id, key ORDER BY n) AS turn
        FROM both_builds
    ), matched AS (
        SELECT x.*, y.kept AS kept_there, y.reason AS reason_there
        FROM counted AS x LEFT JOIN counted AS y
        ON (x.book_id, x.key, x.turn) = (y.book_id, y.key, y.turn) AND x.side <> y.side
    ), anchored AS (
        SELECT *, last_value(if(kept_there IS NULL, NULL, (key, turn)) IGNORE NULLS)
            OVER (PARTITION BY side, book_id ORDER BY n) AS anchor
        FROM matched
    ), lone AS (
        SELECT *, row_number() OVER (PARTITION BY side, book_id, anchor ORDER BY n) AS step
        FROM anchored WHERE kept AND kept_there IS NOT true
    ), pairs AS (
        SELECT book_id, max(n) FILTER (side = 0) AS was, max(n) FILTER (side = 1) AS now,
            any_value(reason_there) AS reason
        FROM lone GROUP BY book_id, anchor, step, if(kept_there IS NULL, -1, side)
    ), listed AS (
        SELECT *, count(*) OVER () AS total,
            row_number() OVER (PARTITION BY book_id ORDER BY coalesce(now, was), was) AS place
        FROM pairs ORDER BY place, book_id LIMIT ?
    )
    SELECT listed.book_id, coalesce(now, was), x.text, y.text, listed.reason, total FROM listed
    LEFT JOIN a.paragraphs AS x ON x.book_id = listed.book_id AND x.n = was
    LEFT JOIN b.paragraphs AS y ON y.book_id = listed.book_id AND y.n = now
    ORDER BY listed.book_id, place
"""


def diff(a: Path, b: Path, paragraphs: int | None = None) -> Difference:
    """From build `a` to `b`. With a limit, the paragraphs are taken from each book in turn."""
    with attached(a=a, b=b) as database:
        was, now = (fetch(database, f"FROM {name}.build").dicts()[0] for name in "ab")
        books = [_book_change(*row) for row in fetch(database, _BOOKS).rows]
        rows = fetch(database, _PARAGRAPHS, [paragraphs if paragraphs != 0 else 1]).rows
    settings = [SettingChange(*each) for each in differences(_settings(was), _settings(now))]
    changes = [ParagraphChange(*row[:-1]) for row in rows][:paragraphs]
    words, count = sum(book.words for book in books), rows[0][-1] if rows else 0
    return Difference(was["id"], now["id"], words, settings, books, count, changes)


def _settings(build: dict[str, Any]) -> dict[str, Any]:
    code = f"{build['code_version']} ({build['code_sha256'][:12]})"
    made_by = {"bookloom": code, "libraries": json.loads(build["library_versions"])}
    return dict(json.loads(build["settings"])) | made_by


def _book_change(
    book_id: str, title: str, old: dict[str, Any] | None, new: dict[str, Any] | None
) -> BookChange:
    was, now = (book if book and book["status"] else {} for book in (old, new))
    words = now.get("words", 0) - was.get("words", 0)
    before, after = (
        book["reason"] or book["status"] if book else "not selected" for book in (was, now)
    )
    if (before == "kept") != (after == "kept"):
        change, detail = ("removed", after) if before == "kept" else ("added", f"was {before}")
        return BookChange(book_id, title, change, detail, words)
    if before != after or before != "kept":
        return BookChange(book_id, title, "status", f"was {before}; now {after}", words)
    details = [
        f"{key} {was[key]} to {now[key]}" for key in ("split", "shelf") if was[key] != now[key]
    ]
    details += ["its source file differs"] * (was["raw_sha256"] != now["raw_sha256"])
    same_text = was["clean_sha256"] == now["clean_sha256"]
    return BookChange(
        book_id, title, "moved" if same_text else "changed", "; ".join(details) or "cleaning", words
    )
