import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from fake_mirror import Mirror

import bookloom

DOCS = Path(__file__).parents[2] / "docs"
QUERIES = re.findall(r"```sql\n(.*?)```", (DOCS / "manifest.md").read_text("utf-8"), re.DOTALL)
TALK = '"Will you come to the mill?" said she.\n\n"Not to-day," he answered.\n\n"Then I go alone."'


@pytest.fixture(scope="module")
def workspace(tmp_path_factory, build_workspace, prose):
    mirror = Mirror(tmp_path_factory.mktemp("mirror"))
    mirror.add(1, "The Mill", f"CHAPTER I.\n\n{prose(1, 1200)}\n\n{TALK}\n\nIt was a cafÃ©.")
    mirror.add(2, "The Mill Again", prose(1, 1100))
    mirror.add(3, "The Orchard", prose(3, 1200))
    held = '[[shelf]]\nname = "held"\nfiles = "a.txt"\nsplit = "val"\n'
    folder = tmp_path_factory.mktemp("api") / "it's [mine]"
    return build_workspace(folder, mirror.recipe() + held, {"a.txt": prose(4, 300)})


@pytest.mark.parametrize("query", QUERIES, ids=range(len(QUERIES)))
def test_each_query_in_the_manual_gives_rows(workspace, run_cli, query):
    result = run_cli(workspace.root, "sql", query, "--format", "json")
    assert result.exit_code == 0, result.output
    assert json.loads(result.output)


def test_the_manual_lists_every_view_and_each_is_right(workspace):
    corpus = bookloom.Corpus(workspace.root)
    views = corpus.sql("SELECT view_name FROM duckdb_views() WHERE NOT internal")["view_name"]
    assert len(QUERIES) >= 12
    assert all(f"| `{view}` |" in (DOCS / "manifest.md").read_text("utf-8") for view in views)
    words = len((corpus.folder / "corpus.txt").read_text("utf-8").split())
    assert [corpus.sql(f"FROM {view}")["words"].sum() for view in ("shelves", "authors")] == [
        words
    ] * 2
    assert dict(corpus.sql("SELECT kind, books FROM cuts_by_kind").rows()) == {
        "licence": 2,
        "heading": 1,
    }
    turns = corpus.sql("FROM turns JOIN paragraphs USING (book_id, n) ORDER BY turn")
    assert turns["turn"].to_list() == [0, 1, 2]
    assert all(
        said[:8] in paragraph
        for said, paragraph in zip(turns["text"], turns["text_1"], strict=True)
    )


def test_frames_hold_what_the_commands_print(workspace, run_cli):
    def printed(*args):
        return json.loads(run_cli(workspace.root, *args, "--format", "json").output)

    corpus = bookloom.Corpus(workspace.root)
    assert corpus.count("the mill", "zebra").to_dicts() == printed("count", "the mill", "zebra")
    assert corpus.why("Ann Ash").to_dicts() == printed("why", "Ann Ash")
    assert corpus.trace(TALK).to_dicts() == [printed("trace", TALK)]
    assert corpus.audit().to_dicts() == printed("audit")
    same = corpus.diff(corpus)
    assert (same.books.height, same.paragraphs.columns[:2]) == (0, ["book_id", "n"])
    with pytest.raises(bookloom.CurationError, match="no_such_table"):
        corpus.sql("FROM no_such_table")
    with pytest.raises(bookloom.CurationError, match="read-only"):
        corpus.sql("DELETE FROM books")


def test_the_manuals_example_runs(workspace, monkeypatch):
    monkeypatch.chdir(workspace.root)
    names = {}
    exec(
        re.search(r"```python\n(.*?)```", (DOCS / "api.md").read_text("utf-8"), re.DOTALL)[1], names
    )
    assert names["by_book"]["count"].sum() == names["uses"]["count"].sum() > 0
    assert names["longest"].height == 2


def test_importing_the_package_loads_no_library():
    code = (
        "import sys, bookloom.cli; sys.exit(bool({'polars', 'duckdb', 'numpy'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-P", "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("sql", "fault"), [("", "empty"), ("-- a note", "empty"), ("FROM database", "does not exist")]
)
def test_a_query_of_nothing_is_refused_in_plain_words(workspace, run_cli, sql, fault):
    result = run_cli(workspace.root, "sql", "--", sql)
    assert result.exit_code == 1
    assert fault in result.output


def test_an_unknown_run_raises_the_one_public_error(workspace):
    with pytest.raises(bookloom.CurationError, match="No run named nobody"):
        bookloom.Corpus(workspace.root).audit("nobody")


def test_a_damaged_audit_is_made_again(workspace):
    corpus = bookloom.Corpus(workspace.root)
    sound = corpus.audit().to_dicts()
    [stored] = workspace.cache.glob("derived/*/audit-*.json")
    stored.write_bytes(stored.read_bytes()[:-1])
    assert corpus.audit().to_dicts() == sound
