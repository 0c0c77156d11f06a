"""From what the user types to a build's folder, or a run's tokens."""

from pathlib import Path

from cleaners.errors import CurationError
from corpus.workspace import Workspace


def build_or_release(workspace: Workspace, name: str) -> Path:
    """By id, or by the path or name of a release, which holds all that a build does."""
    for folder in (workspace.root / Path(name).expanduser(), workspace.releases / name):
        if (folder / "manifest.duckdb").is_file() and name != "latest":
            return folder.resolve()
    return workspace.build(name)


def build_before(workspace: Workspace, build: Path) -> Path:
    """The newest other build."""
    others = [p for p in workspace.builds.glob("[!.]*/build.json") if p.parent.name != build.name]
    if not others:
        raise CurationError("There is no other build here to compare with.")
    return max(others, key=lambda path: path.stat().st_mtime_ns).parent


def of_run(workspace: Workspace, reference: str) -> tuple[str, frozenset[str]]:
    """The id of the build that a run was trained on, and its tokenizer's pieces as text."""
    from training.runs import parse_reference

    run, _ = parse_reference(workspace.runs, reference)
    if not (build_id := run.record().build_id):
        raise CurationError(f"Run {run.name} was not trained on a build.")
    pieces = frozenset(piece.decode(errors="ignore") for piece in run.tokenizer().token_bytes)
    return build_id, pieces
