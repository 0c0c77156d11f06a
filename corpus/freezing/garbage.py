"""Finding the builds and cached files that nothing needs."""

import json
import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from cleaners.errors import CurationError
from corpus.asking.derived import derived_folder
from corpus.cleaning import Job
from corpus.freezing.lock import LOCK_FILE, hashes_of, read_sources
from corpus.recipe import parse_recipe
from corpus.workspace import Workspace
from manifests.files import PARTIALS
from manifests.reader import query
from sources.store import Store

STALE_SECONDS = 3600


@dataclass(frozen=True)
class Garbage:
    what: str
    paths: list[Path]
    size: int  # bytes


@contextmanager
def no_build_running(workspace: Workspace) -> Iterator[None]:
    try:
        held = FileLock(workspace.build_lock).acquire(timeout=0)
    except Timeout:
        raise CurationError("A build is running in this workspace. Try again after it.") from None
    with held:
        yield


def kept_builds(workspace: Workspace, recent: int = 0) -> dict[str, str]:
    """The builds that stay, by id, each with the reason."""
    kept = {workspace.build().name: "it is the latest"}
    walk = os.walk(workspace.runs, followlinks=True)  # a run may be a link to another disk
    for record in sorted(
        Path(folder, "run.json") for folder, _, names in walk if "run.json" in names
    ):
        try:
            run = json.loads(record.read_bytes())
            needed = run["build_id"], (run.get("tuning") or {}).get("build_id")
        except (ValueError, KeyError, TypeError):
            raise CurationError(
                f"{record} is damaged, so the build that it needs is unknown. Nothing was removed."
            ) from None
        for build_id in needed:
            if build_id and (workspace.builds / build_id).exists():
                kept.setdefault(build_id, f"run {record.parent.name} was trained on it")
    others = [
        build
        for build in workspace.builds.glob("[!.]*/build.json")
        if build.parent.name not in kept
    ]
    others.sort(key=lambda path: path.stat().st_mtime_ns, reverse=True)
    return kept | {path.parent.name: "it is recent" for path in others[:recent]}


def find_garbage(
    workspace: Workspace, kept: Iterable[str], everything: bool = False
) -> list[Garbage]:
    """`everything` adds what the latest build would use again, but can make without the network."""
    cache, latest, kept = workspace.cache, workspace.build(), set(kept)
    builds = sorted(path.parent for path in workspace.builds.glob("[!.]*/build.json"))
    groups = {f"build {build.name}": [build] for build in builds if build.name not in kept}

    # Gutenberg revises its files, so any that a lock names may be the last copy.
    locks = [*workspace.root.glob(LOCK_FILE), *workspace.releases.glob(f"[!.]*/{LOCK_FILE}")]
    holders = [*(workspace.builds / name for name in kept), *(lock.parent for lock in locks)]
    raw = {sha256 for folder in holders for s in read_sources(folder) for sha256 in hashes_of(s)}
    raw.add((Store(cache).recall("catalog") or {}).get("raw_sha256", ""))
    groups["source files"] = [path for path in cache.glob("raw/*/*") if path.name not in raw]

    recipe = parse_recipe(query(latest, "SELECT recipe FROM build").rows[0][0])
    sources = [] if everything else read_sources(latest)
    used = {Job.of(source, recipe, cache).entry for source in sources if source.raw_sha256}
    groups["cleaned books"] = [path for path in cache.glob("clean/*") if path not in used]
    derived = derived_folder(workspace).glob("*")
    groups["indexes"] = [path for path in derived if everything or path.name != latest.name]
    groups["indexes"] += cache.glob("duplicates") if everything else ()
    groups["an unfinished build"] = list(workspace.builds.glob(".draft"))
    groups["half-written files"] = _left_by_a_kill(cache, [p for ps in groups.values() for p in ps])
    groups["encoded text"] = _old_tokens(workspace, everything)
    return [Garbage(what, sorted(paths), _size(paths)) for what, paths in groups.items() if paths]


def _left_by_a_kill(cache: Path, going: Iterable[Path]) -> list[Path]:
    """Not recent ones, which a command that is indexing or encoding may still be writing."""
    gone, stale = set(going), time.time() - STALE_SECONDS
    partials = (path for path in cache.rglob(PARTIALS) if gone.isdisjoint([path, *path.parents]))
    return [path for path in partials if path.stat().st_mtime < stale]


def _old_tokens(workspace: Workspace, everything: bool) -> list[Path]:
    """Training's token files, from before the latest build. A run that resumes encodes again."""
    built = (workspace.build() / "build.json").stat().st_mtime
    files = workspace.cache.glob("tokens/[!.]*")
    return [path for path in files if everything or path.stat().st_mtime < built]


def remove(garbage: Iterable[Garbage], kept: set[str]) -> None:
    """`kept` is asked for afresh: a run may have begun while the user made up her mind."""
    for path in (path for group in garbage for path in group.paths):
        if path.parent.name == "builds" and path.name in kept:
            continue
        if path.is_symlink() or not path.is_dir():
            path.unlink(missing_ok=True)
        else:
            # Renamed first, so that an interruption leaves no half of a build or cache entry.
            draft = path.with_name(".draft")
            if path != draft:
                shutil.rmtree(draft, ignore_errors=True)
                path.rename(draft)
            shutil.rmtree(draft, ignore_errors=not draft.exists())


def _size(paths: Iterable[Path]) -> int:
    inside = ([path, *(() if path.is_symlink() else path.rglob("*"))] for path in paths)
    return sum(file.lstat().st_size for files in inside for file in files if not file.is_dir())
