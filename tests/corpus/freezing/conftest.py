import json
import shutil
from pathlib import Path

import pytest
from fake_mirror import Mirror

from corpus.workspace import Workspace

OWN = """
[[shelf]]
name = "mine"
files = "typed/*"
exclude = "file:typed/rows.jsonl#2"

[[shelf]]
name = "made"
files = "made.txt"
origin = "synthetic"
clean = false
"""


@pytest.fixture(scope="session")
def built_once(tmp_path_factory, build_workspace, prose):
    mirror = Mirror(tmp_path_factory.mktemp("frozen") / "mirror")
    mirror.add(1, "The <b>Mill</b> | A Tale", f"CHAPTER I.\n\n{prose(1, 500)}\n\nIt was _so_ late.")
    mirror.add(2, "The Orchard", prose(2, 500))
    mirror.add(
        3,
        "Held Back",
        f"Not to be handed on.\n\n{prose(3, 300)}",
        by="Ash, Ann, 1801-1870; Oak, Olive",
    )
    rows = [
        {"text": prose(5, 300)},
        {"text": "Not to be handed on.", "note": "Not to be handed on."},
    ]
    files = {
        "typed/café.txt": prose(4, 400),
        "typed/rows.jsonl": "".join(f"{json.dumps(row)}\n" for row in rows),
        "made.txt": prose(6, 500),
    }
    top = 'name = "my / tales"\nallow_synthetic = true'
    recipe = mirror.recipe(at=["../mirror"], top=top, gutenberg='contact = "ann@example.org"') + OWN
    return build_workspace(mirror.folder.with_name("it's [mine]"), recipe, files).root, mirror.rows


@pytest.fixture
def built(tmp_path, built_once, mirror):
    """A copy of a built workspace, and of its books in `mirror`."""
    root, rows = built_once
    shutil.copytree(root.parent, tmp_path, symlinks=True, dirs_exist_ok=True)
    mirror.rows = dict(rows)
    return Workspace.at(tmp_path / root.name)


@pytest.fixture
def release(run_cli):
    def release(workspace, *args):
        result = run_cli(workspace.root, "release", *args, "--format", "json")
        assert result.exit_code == 0, result.output
        return Path(json.loads(result.output)[0]["path"])

    return release


@pytest.fixture
def refusal(run_cli):
    def refusal(folder, *args, **options):
        result = run_cli(folder, *args, **options)
        assert result.exit_code == 1, result.output
        return result.output

    return refusal
