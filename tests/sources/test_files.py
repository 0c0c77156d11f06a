import gzip
import json
import os
import sys
import unicodedata
from io import BytesIO

import duckdb
import polars as pl
import pytest

from cleaners.errors import CurationError
from sources.files import select_files
from sources.settings import Shelf

FILES = ["a.txt", "B.TXT", "old [1847].txt", "sub/c.md", "cache/d.txt", ".e.txt", "cover.jpg"]
VERBATIM = "CHAPTER I\n\n“Yes”--she said,  _twice_.\n   Indented.\n\nAgain.\n\nAgain."
RECIPE = """
allow_synthetic = true
gutenberg.allow_missing = true

[[shelf]]
name = "typed"
files = ["mes écrits/*.txt"]

[[shelf]]
name = "rows"
files = ["rows"]
text_field = "body"
origin = "synthetic"
split = "train"

[[shelf]]
name = "listed"
files = ["listed.jsonl"]
authors = ["Ann Reed"]

[[shelf]]
name = "as it is"
files = ["verbatim.txt"]
clean = false
"""


def select(folder, names, *patterns):
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()
    shelves = [Shelf(name=f"shelf {n}", files=pattern) for n, pattern in enumerate(patterns)]
    return select_files(shelves, folder, [folder / "cache"])


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("*.txt", ["B.TXT", "a.txt", "old [1847].txt"]),
        ("old [1847].txt", ["old [1847].txt"]),
        ("./sub/../sub/", ["sub/c.md"]),
        ("**/*.md", ["sub/c.md"]),
        (".", ["B.TXT", "a.txt", "old [1847].txt", "sub/c.md"]),
    ],
)
def test_a_pattern_a_name_or_a_folder_selects_books(tmp_path, pattern, expected):
    found = select(tmp_path, FILES, pattern)
    assert [book.book_id for book in found] == [f"file:{name}" for name in expected]


def test_a_file_is_on_the_first_shelf_that_matches_it(tmp_path):
    found = select(tmp_path, ["a.txt", "b.txt"], "b.txt", "*.txt")
    assert {book.title: book.shelf for book in found} == {"b": "shelf 0", "a": "shelf 1"}


def test_an_accent_matches_however_it_is_stored(tmp_path):
    (book,) = select(tmp_path, [unicodedata.normalize("NFD", "Zoë 1.txt")], "Zoë*.txt")
    assert book.book_id == "file:Zoë 1.txt"


@pytest.mark.parametrize("pattern", ["typed/*.txt", "cache/*.txt", "z.txt"])
def test_a_pattern_that_matches_nothing_is_named(tmp_path, pattern):
    with pytest.raises(CurationError) as raised:
        select(tmp_path, FILES, pattern)
    assert f'Shelf "shelf 0": no file matches "{pattern}"' in str(raised.value)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
@pytest.mark.parametrize("names", [[os.fsdecode(b"Zo\xeb.txt")], ["Zoë.txt", "Zoe\u0308.txt"]])
def test_a_name_that_cannot_be_an_id_is_refused(tmp_path, names):
    with pytest.raises(CurationError, match=r"Zo.*Rename"):
        select(tmp_path, names, "*.txt")


def json_lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


@pytest.fixture(scope="module")
def built(tmp_path_factory, build_workspace, prose):
    parquet = BytesIO()
    pl.DataFrame({"body": [prose(1, 200)], "year": [1851]}).write_parquet(parquet)
    rows = json_lines(*({"body": prose(year, 200), "year": year} for year in (1847, 1848)))
    authors = ["Reed, Ann", "Jo Bell", ["Ann Reed", "Jo Bell"], None]
    files = {
        "mes écrits/Zoë's book.txt": prose(2, 600).replace("\n", "\r\n").encode("utf-16"),
        "mes écrits/empty.txt": b"",
        "mes écrits/picture.txt": bytes(range(256)),
        "rows/a.parquet": parquet.getvalue(),
        "rows/b.jsonl.gz": gzip.compress(rows),
        "listed.jsonl": json_lines(
            *({"text": prose(10 + n, 200), "author": name} for n, name in enumerate(authors))
        ),
        "verbatim.txt": VERBATIM,
    }
    return build_workspace(tmp_path_factory.mktemp("shelves") / "my études", RECIPE, files).latest


def books(built, columns, shelf):
    with duckdb.connect(built / "manifest.duckdb", read_only=True) as manifest:
        query = f"SELECT {columns} FROM books WHERE shelf = ? ORDER BY book_id"
        return manifest.execute(query, [shelf]).fetchall()


def test_a_file_reaches_the_corpus_and_a_bad_one_is_named(built, prose):
    good, empty, binary = books(built, "book_id, status, reason", "typed")
    assert good == ("file:mes écrits/Zoë's book.txt", "kept", None)
    assert prose(2, 600) in (built / "corpus.txt").read_text(encoding="utf-8")
    assert empty[1] == binary[1] == "failed"
    assert "mes écrits/empty.txt: the file is empty" in empty[2]
    assert "mes écrits/picture.txt: the file is binary" in binary[2]


def test_rows_are_books_with_their_fields_and_their_shelfs_origin(built):
    assert books(built, "book_id, fields->>'year', status, origin, split", "rows") == [
        ("file:rows/a.parquet#1", "1851", "kept", "synthetic", "train"),
        ("file:rows/b.jsonl.gz#1", "1847", "kept", "synthetic", "train"),
        ("file:rows/b.jsonl.gz#2", "1848", "kept", "synthetic", "train"),
    ]


def test_a_shelfs_authors_choose_among_its_rows(built):
    assert books(built, "status, cause", "listed") == [
        ("kept", None),
        ("dropped", "shelf limit"),
        ("review", "co-author"),
        ("review", "unknown author"),
    ]


def test_a_shelf_that_is_not_cleaned_is_taken_verbatim(built):
    ((start, end),) = books(built, "corpus_start, corpus_end", "as it is")
    assert (built / "corpus.txt").read_bytes()[start:end].decode() == VERBATIM
