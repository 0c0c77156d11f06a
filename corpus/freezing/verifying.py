"""Checking a build or a release: its hashes, its signature, and that sources + records = corpus."""

import hashlib
import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from cleaners.errors import CurationError
from corpus.asking.naming import build_or_release
from corpus.workspace import Workspace
from manifests.reader import query
from manifests.seal import Seal, SealError, check_seal, file_sha256, is_sealed, listed


@dataclass(frozen=True)
class Verified:
    path: str
    kind: str  # corpus or model for a release; or build
    id: str
    files: int
    books: int = 0
    replayed: int = 0  # of the books: the rest have no source at hand
    signer: str | None = None
    trusted: bool = False


def sealed(folder: Path, key: Path | None = None) -> Seal:
    try:
        return check_seal(folder, key)
    except SealError as error:
        raise CurationError(str(error)) from None


def verify(name: str, here: Path, key: Path | None = None, replay: bool = True) -> Verified:
    """A release by its folder, which needs no workspace; or else one of the workspace's builds."""
    workspace = Workspace.at(here) if Workspace(here).recipe.is_file() else None
    name = "." if name == "latest" and is_sealed(here) else name
    for folder in (here / Path(name).expanduser(), Workspace(here).releases / name):
        # One that has lost its seal is still a release, and fails as one.
        if is_sealed(folder) or (folder / "README.md").is_file():
            return _verify_release(folder, workspace, key, replay)
    if key or (Workspace(here).runs / name / "run.json").is_file():
        raise CurationError(
            f"{name} is not a release, so has no seal. `bookloom release` makes one."
        )
    if not workspace:
        raise CurationError(f"{name} is not a release's folder, and there is no workspace here.")
    return _verify_build(build_or_release(workspace, name), workspace, replay)


def _verify_release(
    folder: Path, workspace: Workspace | None, key: Path | None = None, replay: bool = True
) -> Verified:
    """Sources are sought in the release itself, then in the workspace's cache."""
    seal = sealed(folder, key)
    books = replayed = 0
    if seal.kind == "corpus":
        books = check_corpus(folder)
        stores = [folder, workspace.cache] if workspace else [folder]
        replayed = _replayed(folder, stores) if replay else 0
    files = len(seal.files)
    return Verified(
        str(folder), seal.kind, seal.id, files, books, replayed, seal.signer, seal.trusted
    )


def _verify_build(build: Path, workspace: Workspace, replay: bool = True) -> Verified:
    from corpus.freezing.lock import TRAINING_FILES

    books = check_corpus(build)
    replayed = _replayed(build, [workspace.cache]) if replay else 0
    return Verified(str(build), "build", build.name, len(TRAINING_FILES), books, replayed)


def _replayed(build: Path, stores: list[Path]) -> int:
    from corpus.freezing.replay import replay  # it brings in every reader and cleaner

    return replay(build, stores)


def check_corpus(build: Path) -> int:
    """That the text files agree with the manifest and each other. Gives the number of books."""
    [(expected,)] = query(build, "SELECT corpus_sha256 FROM build").rows
    sql = "SELECT book_id, corpus_start, corpus_end, clean_sha256 FROM books WHERE status = 'kept'"
    books, faults = query(build, sql).rows, []
    if file_sha256(build / "corpus.txt") != expected:
        faults.append("corpus.txt has been changed")
    with (build / "corpus.txt").open("rb") as corpus:

        def text(start: int, end: int) -> bytes:
            corpus.seek(start)
            return corpus.read(end - start)

        for book_id, start, end, sha256 in books:
            if hashlib.sha256(text(start, end)).hexdigest() != sha256:
                faults.append(f"{book_id} is not in corpus.txt as manifest.duckdb has it")
        splits = {name: hashlib.sha256() for name in ("train", "val", "test")}
        spans: defaultdict[str, list[int]] = defaultdict(list)
        try:
            with (build / "documents.jsonl").open("rb") as documents:
                for row in map(json.loads, documents):
                    splits[row["split"]].update(text(row["start"], row["end"]) + b"\n\n")
                    spans[row["book_id"]] += row["start"], row["end"]
        except (ValueError, KeyError, TypeError):
            spans.clear()
    if {book: (at[0], at[-1]) for book, at in spans.items()} != {b[0]: b[1:3] for b in books}:
        faults.append("documents.jsonl does not list the books as manifest.duckdb does")
    faults = faults or [
        f"splits/{name}.txt is not the text that documents.jsonl gives that split"
        for name, digest in splits.items()
        if file_sha256(build / "splits" / f"{name}.txt") != digest.hexdigest()
    ]
    if faults:
        raise CurationError(f"{build} does not agree with its records:{listed(faults)}")
    return len(books)
