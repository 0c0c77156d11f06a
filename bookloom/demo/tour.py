"""Running the real flows over the bundled stories, and showing what came of them."""

import shlex
import shutil
import sys
from pathlib import Path

from bookloom.output import show
from cleaners.errors import CurationError
from corpus.workspace import Workspace
from flows.launch import can_train, orchestration
from manifests.reader import query

_BUNDLE = Path(__file__).parent
_QUERIES = {
    "Every book, and why it is in or out": (
        "SELECT book_id, title, status, reason, left(raw_sha256, 8) AS source FROM books"
    ),
    "Every mended word, and where it stands in its source": (
        "SELECT book_id, n, before, after, rule, source_start FROM edits WHERE rule LIKE 'ocr%'"
    ),
}


def run_demo(folder: Path) -> None:
    workspace = _lay_out(folder)
    with orchestration(workspace):
        from flows.build_corpus import build_corpus
        from flows.pretrain import pretrain

        build_corpus(workspace.root, workers=1)
        for heading, sql in _QUERIES.items():
            print(f'\n{heading}:\n$ bookloom sql "{sql}"\n')
            show(*query(workspace.build(), sql))
        print()
        if can_train():
            pretrain(workspace.root)
    if can_train():
        print("\nFive stories teach a model little more than spelling. Real books teach it prose.")
    else:
        print('No model was trained, for want of the `train` extra: pip install ".[train]"')
    if (activate := Path(sys.executable).with_name("activate")).exists():
        print(f"\nTo have the commands at hand:\n  source {shlex.quote(str(activate))}")
    print(
        f"\nLook around the demo:\n  (cd {shlex.quote(str(folder))} && bookloom studio)\n"
        "\nBuild a real corpus:\n  bookloom init novels && cd novels\n"
        "  bookloom plan\n  bookloom build --pretrain\n  bookloom tune\n  bookloom chat"
    )


def _lay_out(folder: Path) -> Workspace:
    """In a new folder, or again in the demo's own, whose recipe may have been edited."""
    workspace = Workspace(folder.expanduser().resolve())
    if not (workspace.root / "mirror/cache/epub/900001").is_dir():
        if workspace.root.exists() and any(workspace.root.iterdir()):
            raise CurationError(f"{folder} is not empty. Name a new folder for the demo.")
        shutil.copytree(_BUNDLE / "mirror", workspace.root / "mirror")
    if not workspace.recipe.exists():
        shutil.copyfile(_BUNDLE / "recipe.toml", workspace.recipe)
    return workspace
