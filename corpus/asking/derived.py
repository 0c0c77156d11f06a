"""Files that are worked out from a build on first use, and that `gc` may free."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from corpus.workspace import Workspace
from manifests.files import replacing


def derived_folder(workspace: Workspace) -> Path:
    """It holds a folder for each build, by id."""
    return workspace.cache / "derived"


def source_hash(package: Path) -> str:
    """Of the code that works a file out, any change to which may alter that file."""
    paths = sorted(path for path in package.rglob("*") if path.suffix in (".py", ".toml"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]


def derived_file(
    workspace: Workspace, build: Path, name: str, write: Callable[[BinaryIO], object]
) -> Path:
    """Made once, whole or not at all, however many commands ask for it at the same time."""
    path: Path = derived_folder(workspace) / json.loads((build / "build.json").read_bytes())["id"]
    path /= name
    if not path.exists():
        from filelock import FileLock

        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(f".{name}.lock")):
            if not path.exists():
                with replacing(path) as partial, partial.open("wb") as out:
                    write(out)
    return path
