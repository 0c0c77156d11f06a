import json

import pytest

from corpus.asking.word_index import open_index

VERBATIM = '[[shelf]]\nname = "mine"\nfiles = "rows.jsonl"\nclean = false\nsplit = "train"\n'


@pytest.fixture(scope="session")
def indexed(tmp_path_factory, build_workspace):
    """A workspace whose books are these texts exactly, by Ann and Bella in turn, and its index."""

    def indexed(*texts):
        rows = (
            {"title": f"Book {n}", "author": ("Ann", "Bella")[n % 2], "text": text}
            for n, text in enumerate(texts)
        )
        files = {"rows.jsonl": "".join(f"{json.dumps(row)}\n" for row in rows)}
        workspace = build_workspace(tmp_path_factory.mktemp("indexed"), VERBATIM, files)
        return workspace, open_index(workspace, workspace.build())

    return indexed


@pytest.fixture(scope="session")
def answer(run_cli):
    def answer(workspace, *args, **options):
        result = run_cli(workspace.root, *args, "--format", "json", **options)
        assert result.exit_code == 0, result.output
        return json.loads(result.output)

    return answer
