"""One archive with all that a run needs on a rented machine: code, build and settings."""

import io
import tarfile
import time
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from manifests.files import replacing
from training.builds import BUILD_FILES, read_build
from training.checkpoints import find_checkpoint
from training.errors import TrainingError
from training.runs import Run, parse_reference
from training.settings import TrainSettings
from training.tuning.mined import CONVERSATIONS_FILE

JOB_FILE = "job.json"
PACKAGES = Path(__file__).parents[1]
BARE_MODULES = ("__init__", "files", "json_rows", "markdown", "seal")  # those that need no DuckDB
CODE = ("training/**/*.py", *(f"manifests/{name}.py" for name in BARE_MODULES))
PYPROJECT = """\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "bookloom-training"
version = "0"
requires-python = ">=3.11"
dependencies = [
  "cryptography>=43",
  "filelock>=3.16",
  "numpy>=2",
  "pydantic>=2.11",
  "safetensors>=0.5",
  "sentencepiece>=0.2",
  "torch>=2.9,<2.14",
]

[tool.hatch.build.targets.wheel]
packages = ["manifests", "training"]
"""


class Job(BaseModel):
    """job.json: what `python -P -m training` trains when it is given no options."""

    format: Literal[1] = 1
    name: str
    build: str
    settings: TrainSettings


def pack(build: Path, run: Path, settings: TrainSettings, out: Path) -> None:
    """Write a .tar.gz that unpacks to a small workspace named after the run.

    A run that has begun travels with its own build, settings and resume file.
    """
    stored = Run(run)
    if out.exists() and not (out.is_file() and out.name.endswith((".tar.gz", ".tgz"))):
        raise TrainingError(f"{out} exists and is not an archive. Choose another --out.")
    with stored.locked():
        if stored.exists():
            if stored.record().tuning:
                raise TrainingError(f"Run {stored.name} is a tuning, which runs in its workspace.")
            source, record = stored.find_build(build), stored.record()
            if record.summary:
                raise TrainingError(f"Run {stored.name} has finished. Pack a new name.")
            if settings != TrainSettings():
                stored.refuse_changes(settings)
            settings, files = record.settings, _files_to_resume(stored)
        else:
            source = read_build(build)
            settings, files = _with_parent(run.parent, settings)
        members: dict[str, Path | str] = {
            f"runs/{owner.name}/{path.relative_to(owner.folder)}": path for owner, path in files
        }
        members |= {f"builds/{source.id}/{name}": source.folder / name for name in BUILD_FILES}
        if settings.conversations and not stored.exists():
            members[f"builds/{source.id}/{CONVERSATIONS_FILE}"] = source.folder / CONVERSATIONS_FILE
        code = (path for pattern in CODE for path in PACKAGES.glob(pattern))
        members |= {str(path.relative_to(PACKAGES)): path for path in code}
        # The device and its tuning are for the other machine to choose.
        portable = settings.model_dump(exclude={"device", "threads", "micro_batch"})
        job = Job(name=stored.name, build=f"builds/{source.id}", settings=TrainSettings(**portable))
        members[JOB_FILE] = job.model_dump_json(indent=2)
        members["pyproject.toml"] = PYPROJECT
        _write_archive(out, stored.name, members)


def _files_to_resume(run: Run) -> list[tuple[Run, Path]]:
    paths = (run.record_file, run.tokenizer_file, run.metrics_file, run.samples_file)
    data = (run.examples_file, run.prompts_file)
    return [(run, path) for path in (*paths, *data, run.resume_file) if path.exists()]


def _with_parent(
    runs: Path, settings: TrainSettings
) -> tuple[TrainSettings, list[tuple[Run, Path]]]:
    """The one checkpoint that the run starts from. Alone in its folder, it is also the default."""
    if not settings.start_from:
        return settings, []
    parent, step = parse_reference(runs, settings.start_from)
    paths = (parent.record_file, parent.tokenizer_file, find_checkpoint(parent, step))
    files = [(parent, path) for path in (*paths, parent.prompts_file) if path.exists()]
    reference = parent.name if step is None else f"{parent.name}:{step}"
    return settings.override({"start_from": reference}), files


def _write_archive(out: Path, top: str, members: dict[str, Path | str]) -> None:
    # Text packs nearly as well at the fastest level, and weights hardly pack at any.
    with replacing(out) as partial, tarfile.open(partial, "w:gz", compresslevel=1) as archive:
        for name, member in sorted(members.items()):
            if isinstance(member, Path):
                archive.add(member.resolve(), f"{top}/{name}")
            else:
                entry = tarfile.TarInfo(f"{top}/{name}")
                entry.size, entry.mtime = len(member.encode()), int(time.time())
                archive.addfile(entry, io.BytesIO(member.encode()))
