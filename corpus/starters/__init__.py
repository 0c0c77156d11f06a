"""The recipes that `bookloom init` writes: one commented frame, and a choice of shelves."""

from importlib.resources import files
from pathlib import Path

from cleaners.errors import CurationError
from corpus.workspace import Workspace


def start_workspace(folder: Path, *, full: bool = False) -> Workspace:
    workspace = Workspace(folder.expanduser().resolve())
    if workspace.recipe.exists():
        raise CurationError(f"{workspace.recipe} already exists. Edit it, or name another folder.")
    starters = files(__name__)
    parts = ("head.toml", "full.toml" if full else "small.toml", "tail.toml")
    text = "\n".join(starters.joinpath(part).read_text(encoding="utf-8") for part in parts)
    workspace.root.mkdir(parents=True, exist_ok=True)
    workspace.recipe.write_text(text, encoding="utf-8")
    return workspace
