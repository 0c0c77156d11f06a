import hashlib
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from cleaners.errors import CurationError
from corpus import building
from corpus.passages import Text

BIRCH = "Birch, Bella, 1850-1930"


@pytest.fixture
def library(mirror, prose):
    for n in range(1, 4):
        mirror.add(n, f"Tale {'ABC'[n - 1]}", f"CHAPTER I.\n\n{prose(n, 400)}")
    mirror.add(4, "The Tower", prose(4, 400), by=BIRCH)
    return mirror


@pytest.fixture
def cleaned(monkeypatch):
    """The ids of the books that have been cleaned, and not taken from the cache."""
    ids, run_job = [], building.run_job
    monkeypatch.setattr(building, "run_job", lambda j: (ids.append(j.source.book_id), run_job(j)))
    return ids


def test_the_manifest_places_every_kept_word(tmp_path, library, build_workspace, prose, rows):
    workspace = build_workspace(tmp_path / "w", library.recipe())
    corpus = (workspace.latest / "corpus.txt").read_bytes()
    assert corpus.decode() == "".join(f"{prose(n, 400)}\n\n" for n in range(1, 4))
    for text, start in rows(workspace, "SELECT text, corpus_start FROM paragraphs WHERE kept"):
        assert corpus[start:].startswith(f"{text}\n\n".encode())
    for start, end, sha256 in rows(
        workspace, "SELECT corpus_start, corpus_end, clean_sha256 FROM books"
    ):
        assert hashlib.sha256(corpus[start:end]).hexdigest() == sha256
    assert rows(workspace, "SELECT sum(words) FROM books") == [(len(corpus.split()),)]
    assert not rows(workspace, "FROM paragraphs WHERE NOT kept AND reason IS NULL")


def test_a_folder_and_a_server_give_the_same_build(tmp_path, library, build_workspace):
    one = build_workspace(tmp_path / "one", library.recipe()).build()
    two = build_workspace(tmp_path / "two [2]", library.recipe(at=[library.url])).build()
    assert one.name == two.name
    for name in ("corpus.txt", "documents.jsonl", "splits/train.txt", "splits/val.txt"):
        assert (one / name).read_bytes() == (two / name).read_bytes()


def test_a_second_build_needs_no_mirror_and_cleans_nothing(
    tmp_path, library, build_workspace, cleaned
):
    first = build_workspace(tmp_path / "w", library.recipe()).build()
    written = (first / "manifest.duckdb").stat().st_mtime_ns
    shutil.rmtree(library.folder)
    assert build_workspace(tmp_path / "w").build() == first
    assert (first / "manifest.duckdb").stat().st_mtime_ns == written
    assert cleaned == ["pg:1", "pg:2", "pg:3"]


@pytest.mark.parametrize(
    ("shelf", "anew"),
    [
        ('authors = ["Ann Ash", "Bella Birch"]', ["pg:4"]),
        ('authors = ["Ann Ash"]\n[[clean.rule]]\nbook = 2\ncut = "^The cook"', ["pg:2"]),
        ('authors = ["Ann Ash"]\nexclude = [3]', []),
    ],
)
def test_a_change_cleans_only_the_books_it_touches(
    tmp_path, library, build_workspace, cleaned, shelf, anew
):
    first = build_workspace(tmp_path / "w", library.recipe()).build()
    cleaned.clear()
    assert build_workspace(tmp_path / "w", library.recipe(shelf)).build() != first
    assert cleaned == anew


def test_an_open_duckdb_shell_blocks_neither_a_build_nor_a_query(
    tmp_path, library, build_workspace, rows
):
    workspace = build_workspace(tmp_path / "w", library.recipe())
    command = [Path(sys.executable).with_name("duckdb"), "-csv", "-noheader"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, workspace.latest / "manifest.duckdb"], **pipes) as shell:
        print("SELECT count(*) FROM books;", file=shell.stdin, flush=True)
        assert shell.stdout.readline() == "3\n"
        assert rows(workspace, "SELECT count(*) FROM books") == [(3,)]
        build_workspace(workspace.root, library.recipe('authors = ["Bella Birch"]'))
        assert rows(workspace, "SELECT title FROM books") == [("The Tower",)]


def test_many_missing_books_stop_a_build_unless_allowed(tmp_path, library, build_workspace, rows):
    library.add(5, "The Lost One")
    with pytest.raises(CurationError, match=r"(?s)1 of 4 books.*The Lost One.*allow_missing"):
        build_workspace(tmp_path / "w", library.recipe())
    workspace = build_workspace(tmp_path / "w", library.recipe(gutenberg="allow_missing = true"))
    assert rows(workspace, "SELECT status FROM books WHERE book_id = 'pg:5'") == [("missing",)]


def test_a_network_failure_keeps_what_was_fetched(tmp_path, library, build_workspace):
    library.faults["pg3.txt"] = [lambda reply: reply.answer(403)]
    with pytest.raises(CurationError, match=r"pg:3 .* answered 403"):
        build_workspace(tmp_path / "w", library.recipe(at=[library.url]))
    assert not (tmp_path / "w/latest").exists()
    library.requests.clear()
    build_workspace(tmp_path / "w")
    assert all("/3/" in path for path, _ in library.requests)


def test_an_empty_selection_says_why(tmp_path, library, build_workspace):
    with pytest.raises(CurationError, match=r"(?s)selects no books.*title has none of: Ode"):
        build_workspace(tmp_path / "w", library.recipe('authors = "Ann Ash"\ntitles = ["Ode"]'))


def test_plan_counts_by_author_and_downloads_no_book(tmp_path, library, run_cli):
    library.add(5, "Together", by=f"{BIRCH}; Cole, Cora")
    recipe = library.recipe('authors = ["Ann Ash", "Bella Birch"]', at=[library.url])
    (tmp_path / "recipe.toml").write_text(recipe)
    shares = json.loads(run_cli(tmp_path, "plan", "--format", "json").output)
    assert [(s["author"], s["books"], s["review"]) for s in shares] == [
        ("Ann Ash", 3, 0),
        ("Bella Birch", 1, 1),
    ]
    assert [path for path, _ in library.requests] == ["/cache/epub/feeds/pg_catalog.csv"]


def test_a_title_stays_text_in_a_spreadsheet(tmp_path, mirror, build_workspace, prose, run_cli):
    mirror.add(1, "=1+1", prose(1, 300))
    workspace = build_workspace(tmp_path / "w", mirror.recipe())
    ask = ("sql", "SELECT title FROM books", "--format")
    assert run_cli(workspace.root, *ask, "csv").output == "title\n'=1+1\n"
    assert json.loads(run_cli(workspace.root, *ask, "json").output) == [{"title": "=1+1"}]


def test_excluding_a_file_that_is_not_there_is_an_error(tmp_path, build_workspace, prose):
    recipe = '[[shelf]]\nname = "mine"\nfiles = "typed"\nexclude = ["file:typed/b.text"]'
    with pytest.raises(CurationError, match=r"excludes file:typed/b\.text, which is not on it"):
        build_workspace(tmp_path, recipe, {"typed/b.txt": prose(1, 200)})


def test_json_has_null_for_what_is_not_a_number(tmp_path, library, build_workspace, run_cli):
    workspace = build_workspace(tmp_path / "w", library.recipe())
    result = run_cli(workspace.root, "sql", "SELECT ['nan'::DOUBLE] AS x", "--format", "json")
    assert result.output == '[{"x": [null]}]\n'


@pytest.mark.parametrize(
    "limits",
    [
        {"manifests.writer.BATCH_BYTES": 1000},
        {"manifests.writer.ROW_GROUP": 7},
        {"corpus.assembly.BATCH_WORDS": 1, "corpus.pairing.BATCH_WORDS": 1},
    ],
)
def test_a_build_made_in_small_batches_has_the_same_rows(
    tmp_path, library, prose, build_workspace, rows, monkeypatch, limits
):
    library.add(5, "Tales", f"{prose(5, 2000)}\n\n{prose(6, 1500)}")
    library.add(6, "More Tales", f"_Read on._\n\n{prose(7, 1700)}\n\n{prose(6, 1500)}")
    whole = build_workspace(tmp_path / "whole", library.recipe())
    assert rows(whole, "SELECT book_id, outcome FROM duplicates") == [("pg:6", "cut")]
    for name, limit in limits.items():
        monkeypatch.setattr(name, limit)
    batched = build_workspace(tmp_path / "batched", library.recipe())
    for table in ("paragraphs", "edits", "duplicates"):
        assert rows(batched, f"FROM {table}") == rows(whole, f"FROM {table}") != []


def test_a_rebuild_compares_only_new_pairs_and_survives_a_damaged_record_of_them(
    tmp_path, library, prose, build_workspace, rows, monkeypatch
):
    compared, runs_in = [], Text.runs_in
    monkeypatch.setattr(Text, "runs_in", lambda *both: compared.append(1) or runs_in(*both))
    library.add(5, "Tales", f"{prose(5, 2000)}\n\n{prose(6, 1500)}")
    library.add(6, "More Tales", f"{prose(7, 1700)}\n\n{prose(6, 1500)}")
    cuts, counts = [], []
    for authors, damage in ((["Ann Ash"], False), (["Ann Ash", "Birch"], False), (["Ash"], True)):
        if damage:
            record = tmp_path / "cache/duplicates/comparisons.json"
            record.write_text(record.read_text().replace("1", "2"))
        workspace = build_workspace(tmp_path, library.recipe(f"authors = {authors}"))
        cuts.append(rows(workspace, "SELECT n FROM cuts WHERE reason LIKE 'duplicate%'"))
        counts.append(len(compared))
    assert counts == [1, 1, 2]
    assert cuts[0] == cuts[1] == cuts[2] != []


def test_the_plan_of_a_shelf_of_very_many_authors_names_the_largest(
    tmp_path, library, run_cli, monkeypatch
):
    library.add(5, "The Lane", by="Cole, Cora, 1820-1880")
    (tmp_path / "recipe.toml").write_text(library.recipe("born = [1800, 1900]"))
    monkeypatch.setattr("corpus.planning.MOST_AUTHORS", 2)
    monkeypatch.setattr("corpus.planning.LARGEST_AUTHORS", 1)
    table = [" ".join(line.split()) for line in run_cli(tmp_path, "plan").output.splitlines()]
    assert table[2].startswith("a Ann Ash 3 0 0 0")
    assert table[3].startswith("a (2 more authors) 1 0 0 1")
    assert len(json.loads(run_cli(tmp_path, "plan", "--format", "json").output)) == 3


CHANGES = {
    "the recipe": lambda workspace: os.utime(workspace.recipe),
    "a file, saved with its old date": lambda w: (
        (w.root / "a.txt").write_text("Other words."),
        os.utime(w.root / "a.txt", (0, 0)),
    ),
    "a new file": lambda workspace: (workspace.root / "b.txt").write_text("More words."),
    "a cached book": lambda w: [path.write_text("x") for path in gutenberg_files(w)],
    "a lost book": lambda w: [path.unlink() for path in gutenberg_files(w)],
    "a lost record": lambda workspace: (workspace.cache / "gutenberg/1.json").unlink(),
    "a lost build": lambda workspace: shutil.rmtree(workspace.build()),
}


def gutenberg_files(workspace):
    return [path for path in workspace.cache.glob("raw/*/*") if b"START OF" in path.read_bytes()]


@pytest.mark.parametrize("change", CHANGES)
def test_the_cache_goes_unread_only_while_nothing_is_touched(
    tmp_path, library, prose, build_workspace, change
):
    def is_latest(**options):
        build = building.Build(workspace.root, **options)
        build.select()
        return build.is_latest()

    recipe = library.recipe() + '[[shelf]]\nname = "mine"\nfiles = "*.txt"\n'
    workspace = build_workspace(tmp_path / "w", recipe, {"a.txt": prose(9, 300)})
    assert is_latest()
    assert not is_latest(refresh=True)
    time.sleep(0.02)  # a file's date moves in steps
    CHANGES[change](workspace)
    assert not is_latest()
    build_workspace(workspace.root)
    assert is_latest()
