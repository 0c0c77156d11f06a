"""The tables of a build's report."""

from pathlib import Path
from typing import Any

from corpus.report.proof import REJOINED, REPAIR
from manifests.reader import fetch, open_manifest

MOST_ROWS = 200  # of a list in the report; the manifest has them all

_IN_CORPUS = "book_id IN (SELECT book_id FROM books WHERE status = 'kept')"
_MISREAD = f"starts_with(rule, '{REPAIR}') AND rule <> '{REJOINED}'"
_TABLES = {
    "build": "SELECT id, name, built_at, split_method FROM build",
    "funnel": "FROM funnel",
    "splits": """
        SELECT split AS name, count(*) AS books, sum(words) AS words FROM books
        WHERE status = 'kept' GROUP BY split ORDER BY split <> 'train', split DESC""",
    "shelves": """
        SELECT shelf AS name, count(*) AS books, sum(words) AS words FROM books
        WHERE status = 'kept' GROUP BY shelf ORDER BY words DESC, name""",
    "authors": """
        SELECT coalesce(nullif(authors, ''), 'No author named') AS name, count(*) AS books,
            sum(words) AS words
        FROM books WHERE status = 'kept' GROUP BY name ORDER BY words DESC, name""",
    "cuts": f"""
        SELECT CASE WHEN reason LIKE 'duplicate:%' THEN 'repeated elsewhere'
                WHEN reason LIKE 'the recipe cuts /%' THEN 'by the recipe''s rules'
                ELSE replace(kind, '_', ' ') END AS name,
            count(DISTINCT book_id) AS books, sum(words) AS words
        FROM paragraphs WHERE NOT kept AND {_IN_CORPUS} GROUP BY name ORDER BY words DESC, name""",
    "repairs": f"""
        SELECT before, after, count(*) AS times, count(DISTINCT book_id) AS books,
            min(book_id) AS book_id, arg_min(n, (book_id, n)) AS n
        FROM edits WHERE {_MISREAD} AND {_IN_CORPUS}
        GROUP BY before, after ORDER BY times DESC, before, after LIMIT 30""",
    "edits": f"""
        SELECT CASE WHEN {_MISREAD} THEN 'ocr: misread words' ELSE rule END AS name,
            count(*) AS times, count(DISTINCT book_id) AS books
        FROM edits WHERE {_IN_CORPUS} GROUP BY name ORDER BY times DESC, name LIMIT 30""",
    "duplicates": """
        SELECT duplicates.*, book.title, other.title AS other_title FROM duplicates
        JOIN books book USING (book_id) JOIN books other ON other.book_id = other_id
        ORDER BY outcome = 'dropped', share DESC, book_id, other_id""",
    "held": """
        SELECT book_id, title, authors, reason, raw_sha256 IS NULL AS unread FROM books
        WHERE status = 'review' ORDER BY unread, cause, authors, title, book_id""",
    "failed": "SELECT book_id, title, reason FROM books WHERE status = 'failed' ORDER BY book_id",
}


def figures(build: Path) -> dict[str, list[dict[str, Any]]]:
    with open_manifest(build) as manifest:
        return {name: fetch(manifest, sql).dicts() for name, sql in _TABLES.items()}
