"""A corpus release's README: a dataset card, with the header that `datasets` reads."""

import json
from collections.abc import Iterable
from pathlib import Path

from manifests.markdown import plain, table
from manifests.reader import Rows, fetch, open_manifest

MOST_ROWS = 1000  # of the lists of authors and books; the manifest has them all

CARD = """\
---
pretty_name: {name_as_yaml}
language: [{language}]
task_categories: [text-generation]
tags: [bookloom]
configs:
- config_name: default
  data_files:
{data_files}
---

# {name}

{books:,} books and {words:,} words, made by bookloom {code_version} as build `{id}`.
**{scanned:.1%}** of the words are from scans and **{synthetic:.1%}** are synthetic, as the recipe
and the files' formats state.

```python
datasets.load_dataset("path/to/this/folder")
```

## Splits

{split_method}

{splits}

## Sources

{sources}

## Rights

As Project Gutenberg or the recipe states them. Gutenberg's statements are for the USA only.

{rights}

## What was left out

{funnel}

{cuts}

## Files

| File | Holds |
| --- | --- |
| `data/*.parquet` | each split, a row a book |
| `splits/*.txt`, `corpus.txt` | the same as text; `documents.jsonl` has each book's byte range |
| `manifest.duckdb` | every book considered; each paragraph and edit of those that were kept |
| `recipe.toml`, `recipe.lock` | all that `bookloom build --locked` needs to make this again |
| `raw/` | the source files by hash, if they were released |
| `seal.json`, `seal.sig` | the hashes and any signature, which `bookloom verify` checks |

## Authors

{authors}

## Books

{listing}
"""
_KEPT = "FROM books WHERE status = 'kept'"
_SIZES = """count(*) AS books, sum(words)::BIGINT AS words,
    format('{:.1f}%', 100 * sum(words) / sum(sum(words)) OVER ()) AS share"""
_SOURCE = "if(book_id LIKE 'pg:%', 'Project Gutenberg', 'own files') AS source"
TABLES = {
    "sources": f"SELECT shelf, {_SOURCE}, origin, {_SIZES} {_KEPT} GROUP BY 1, 2, 3 ORDER BY ALL",
    "rights": f"SELECT rights, {_SIZES} {_KEPT} GROUP BY rights ORDER BY words DESC, rights",
    "funnel": "SELECT status, cause, books FROM funnel WHERE status <> 'kept'",
    "cuts": 'SELECT kind AS "cut from kept books", paragraphs, words FROM cuts_by_kind',
    "authors": "SELECT author, books, words FROM authors WHERE author <> ''",
    "listing": f"SELECT book_id AS id, title, authors, split, words {_KEPT} ORDER BY corpus_start",
}


def dataset_card(release: Path, data_splits: Iterable[str]) -> str:
    summary = json.loads((release / "build.json").read_bytes())
    with open_manifest(release) as manifest:
        [about] = fetch(manifest, "SELECT id, code_version, split_method FROM build").dicts()
        origins = dict(fetch(manifest, f"SELECT origin, sum(words) {_KEPT} GROUP BY origin").rows)
        tables = {
            name: _table(fetch(manifest, f"FROM ({sql}) LIMIT {MOST_ROWS + 1}"))
            for name, sql in TABLES.items()
        }
    return CARD.format(
        name=plain(summary["name"]),
        name_as_yaml=json.dumps(summary["name"]),
        language=json.dumps(summary["language"]),
        data_files="\n".join(
            f"  - split: {split}\n    path: data/{split}-*.parquet" for split in data_splits
        ),
        books=summary["books"],
        words=summary["words"],
        scanned=origins.get("scan", 0) / summary["words"],
        synthetic=origins.get("synthetic", 0) / summary["words"],
        splits=_table(Rows(["split", "words"], list(summary["split_words"].items()))),
        **{name: plain(value) for name, value in about.items()},
        **tables,
    )


def _table(found: Rows) -> str:
    more = "\n\nThe manifest has the rest." * (len(found.rows) > MOST_ROWS)
    return table(found.columns, found.rows[:MOST_ROWS]) + more if found.rows else "None."
