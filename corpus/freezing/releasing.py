"""Writing a release: a sealed folder, named for what it holds."""

import json
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import polars as pl
import tomlkit

from cleaners.errors import CurationError
from corpus.freezing.card import dataset_card
from corpus.freezing.lock import TRAINING_FILES, Lock, hashes_of
from corpus.freezing.verifying import check_corpus, sealed
from corpus.workspace import Workspace
from manifests.files import write_json
from manifests.reader import query
from manifests.seal import Seal, file_sha256, is_sealed, write_seal
from manifests.writer import write_public_copy
from sources.mirrors import without_login
from sources.store import Store

SHARD_BYTES = 128 * 2**20
SPLIT_NAMES = {"train": "train", "val": "validation", "test": "test"}  # as `datasets` has them
COLUMNS = pl.Schema(
    {
        **dict.fromkeys(("book_id", "title"), pl.String()),
        "authors": pl.List(pl.String()),
        **dict.fromkeys(("shelf", "origin", "rights", "fields"), pl.String()),
        "words": pl.Int64(),
        "text": pl.String(),
    }
)


def release_corpus(
    workspace: Workspace, build: Path, out: Path | None = None, raw: bool = False
) -> tuple[Path, Seal]:
    """Also leaves the lock beside the workspace's recipe, for `build --locked`."""
    check_corpus(build)
    lock = Lock.of_build(build)
    [(name, written)] = query(build, "SELECT name, recipe FROM build").rows

    def fill(folder: Path) -> dict[str, Any]:
        (folder / "splits").mkdir()
        for file in (*TRAINING_FILES, "build.json"):
            shutil.copyfile(build / file, folder / file)
        recipe = _public_recipe(written)
        (folder / "recipe.toml").write_bytes(recipe.encode())
        write_public_copy(build, folder / "manifest.duckdb", recipe)
        lock.write(folder)
        if raw:
            _copy_raw(lock, Store(workspace.cache), Store(folder))
        (folder / "README.md").write_bytes(dataset_card(folder, _write_parquet(folder)).encode())
        return {"name": name, "build_id": lock.build_id, "corpus_sha256": lock.files["corpus.txt"]}

    released = _release(workspace, out, "corpus", fill)
    lock.write(workspace.root)
    return released


def release_model(
    workspace: Workspace, reference: str, out: Path | None = None
) -> tuple[Path, Seal]:
    """One checkpoint as a run of its own, which every command that takes a run can load."""
    from training.checkpoints import checkpoint_files, find_checkpoint, keep_weights, read_weights
    from training.model_card import model_card
    from training.probing.scores import FORMAT, read_scores
    from training.runs import Run, parse_reference

    run, asked = parse_reference(workspace.runs, reference)
    weights = find_checkpoint(run, asked)
    step = next(step for step, path in checkpoint_files(run).items() if path == weights)
    record, corpus = run.record(), workspace.builds / run.record().build_id / "corpus.txt"

    def fill(folder: Path) -> dict[str, Any]:
        copy = Run(folder)
        copy.checkpoints.mkdir()
        if weights == run.resume_file:  # which also holds the optimizer's state
            keep_weights(copy, step, read_weights(run, step)[0])
        else:
            shutil.copyfile(weights, copy.checkpoint_file(step))
        for file in (run.record_file, run.tokenizer_file):
            shutil.copyfile(file, folder / file.name)
        evaluations = [each for each in run.evaluations() if each.step <= step]
        for evaluation in evaluations:
            copy.log(evaluation)
        scores = [entry for entry in read_scores(run) if entry["step"] == step]
        bpb = next((each.val_bpb for each in evaluations if each.step == step), None)
        write_json(folder / "scores.json", {"format": FORMAT, "val_bpb": bpb, "scores": scores})
        (folder / "README.md").write_bytes(model_card(run, step).encode())
        return {
            "name": run.name,
            "step": step,
            "probes": len(scores),
            "build_id": record.build_id,
            "corpus_sha256": file_sha256(corpus) if corpus.is_file() else None,
        }

    return _release(workspace, out, "model", fill)


def _release(
    workspace: Workspace, out: Path | None, kind: str, fill: Callable[[Path], Mapping[str, Any]]
) -> tuple[Path, Seal]:
    """It appears whole or not at all, and never takes the place of anything."""
    out = out and out.resolve()
    if out and out.exists() and not (out.is_dir() and (is_sealed(out) or not any(out.iterdir()))):
        raise CurationError(f"{out} exists. Give --out a new or empty folder.")
    parent = out.parent if out else workspace.releases
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=parent) as scratch:
        draft = Path(scratch, "release")
        draft.mkdir()
        seal = write_seal(draft, kind, fill(draft))
        name = re.sub(r"\W+", "-", seal.about["name"]).strip("-")[:60] or kind
        folder = out or parent / f"{name}-{seal.id[:12]}"
        if not is_sealed(folder):
            draft.rename(folder)
        elif sealed(folder).id != seal.id:
            raise CurationError(f"{folder} holds another release. Give --out a new folder.")
    return folder, seal


def _public_recipe(text: str) -> str:
    """Without the user's e-mail address, or any password in a mirror's."""
    recipe = tomlkit.parse(without_login(text))
    recipe.get("gutenberg", {}).pop("contact", None)
    return tomlkit.dumps(recipe)


def _copy_raw(lock: Lock, cache: Store, release: Store) -> None:
    """Not the files of books that were refused or held back, whose rights may be in doubt."""
    needed = set(lock.needed)
    for source in lock.sources:
        for sha256 in hashes_of(source) if source.book_id in needed else ():
            if not cache.path(sha256).exists():
                raise CurationError(
                    f"The cache no longer has the file of {source.book_id}. "
                    "Run `bookloom build` to fetch it, or release without --raw."
                )
            release.put(cache.get(sha256))


def _write_parquet(folder: Path) -> list[str]:
    """Gives the splits that have any text."""
    (folder / "data").mkdir()
    shards: Counter[str] = Counter()
    for split, name in SPLIT_NAMES.items():
        for rows in _shards(folder, split):
            path = folder / "data" / f"{name}-{shards[name]:05d}.parquet"
            pl.DataFrame(rows, schema=COLUMNS).write_parquet(path, statistics=False)
            shards[name] += 1
    return list(shards)


def _shards(folder: Path, split: str) -> Iterator[list[dict[str, Any]]]:
    rows, size = [], 0
    with (
        (folder / "documents.jsonl").open("rb") as index,
        (folder / "corpus.txt").open("rb") as text,
    ):
        for row in map(json.loads, index):
            if row["split"] == split:
                text.seek(row["start"])
                data = text.read(row["end"] - row["start"])
                rows.append(row | {"fields": json.dumps(row["fields"]), "text": data.decode()})
                size += len(data)
            if size >= SHARD_BYTES:
                yield rows
                rows, size = [], 0
    if rows:
        yield rows
