"""The user's own SQL, over the manifest and the mined conversations."""

import glob
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from cleaners.errors import CurationError
from manifests.reader import Rows, fetch, literal, open_manifest
from manifests.seal import is_sealed

_TURNS = """
    CREATE TEMP VIEW turns AS
    SELECT book_id, conversation, turn, said.n, said.last_n, said.text, said.sex, split,
        tags.shelf, tags.author, title
    FROM (
        SELECT *, unnest(turns) AS said, generate_subscripts(turns, 1) - 1 AS turn
        FROM (
            SELECT *, row_number() OVER () - 1 AS conversation
            FROM read_ndjson({path}, hive_partitioning = false, columns = {{
                book_id: 'VARCHAR', split: 'VARCHAR', tags: 'STRUCT(shelf VARCHAR, author VARCHAR)',
                turns: 'STRUCT(text VARCHAR, n INTEGER, last_n INTEGER, sex VARCHAR)[]'
            }})
        )
    ) JOIN (SELECT book_id, title FROM manifest.books) USING (book_id)
"""
_STRINGS_AND_COMMENTS = re.compile(r"'[^']*'|--.*")


@contextmanager
def ready_for(build: Path, sql: str) -> Iterator[duckdb.DuckDBPyConnection]:
    """The manifest. If the query names `turns`, they are mined first, once."""
    with open_manifest(build) as manifest:
        if re.search(r"(?i)(?<!\bas )\bturns\b", _STRINGS_AND_COMMENTS.sub("", sql)):
            if is_sealed(build):
                raise CurationError("A release holds no `turns`. Ask the build that it came from.")
            from corpus.dialogue.mining import conversations_file

            fetch(
                manifest, _TURNS.format(path=literal(glob.escape(str(conversations_file(build)))))
            )
        yield manifest


def answer(build: Path, sql: str) -> Rows:
    with ready_for(build, sql) as manifest:
        return fetch(manifest, sql)
