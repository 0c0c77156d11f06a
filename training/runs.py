"""A run's folder: its record, tokenizer, logs, and which checkpoints it holds."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from manifests.files import PARTIALS, write_bytes, write_json
from training.builds import Build, read_build
from training.errors import TrainingError
from training.events import Evaluation, Sample, Summary
from training.plans import Plan
from training.settings import OPERATIONAL, RunSettings, TrainSettings
from training.tokenizer import Tokenizer
from training.tuning.settings import Tuning

RUN_FORMAT = 1
RUN_NAME = re.compile(r"\w[\w.+-]*")


class Record(BaseModel):
    """run.json."""

    format: int = RUN_FORMAT
    build_id: str
    """Empty for a model trained on files of conversations alone."""
    build_path: str
    """Relative to the run, so that a workspace can move."""
    corpus: dict[str, Any]
    """What the model card says of the build, kept here so that the run stands alone."""
    settings: TrainSettings
    plan: Plan
    started_from: str | None = None
    control: str | None = None
    control_example: dict[str, str] = {}
    anneal_tags: dict[str, tuple[float, float]] = {}
    """Each weighted tag's share of the anneal's conversations, without its weight and with it."""
    tuning: Tuning | None = None
    summary: Summary | None = None

    @property
    def converses(self) -> bool:
        """Whether the model has been trained on the chat template."""
        return bool(self.tuning or self.settings.conversations)


def run_folder(runs: Path, name: str) -> Path:
    if not RUN_NAME.fullmatch(name):
        raise TrainingError(f"{name!r} cannot name a run. Use letters, digits, '-', '_' and '.'.")
    return runs / name


def list_runs(runs: Path) -> list["Run"]:
    """The runs that have a checkpoint, the one trained last first."""
    found = [Run(path.parent) for path in runs.glob("*/run.json")]
    trained = [run for run in found if run.metrics_file.exists()]
    return sorted(trained, key=lambda run: run.metrics_file.stat().st_mtime_ns, reverse=True)


def parse_reference(runs: Path, reference: str) -> tuple["Run", int | None]:
    """RUN or RUN:STEP, where RUN is a name under `runs` or the path of a run's folder."""
    name, colon, step = reference.partition(":")
    if colon and not step.replace(",", "").isdecimal():
        raise TrainingError(f"Write RUN or RUN:STEP with a whole number, not {reference!r}.")
    folder = runs / name if RUN_NAME.fullmatch(name) else runs.parent / name
    return Run(folder), int(step.replace(",", "")) if colon else None


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder, self.name = folder, folder.name
        self.record_file = folder / "run.json"
        self.tokenizer_file = folder / "tokenizer.model"
        self.champion_file = folder / "champion.json"
        self.metrics_file = folder / "metrics.jsonl"
        self.samples_file = folder / "samples.jsonl"
        self.prompts_file = folder / "prompts.txt"
        self.examples_file = folder / "examples.safetensors"
        self.checkpoints = folder / "checkpoints"
        self.resume_file = self.checkpoints / "resume.safetensors"

    def exists(self) -> bool:
        return self.record_file.exists()

    def record(self) -> Record:
        if not self.exists():
            others = sorted(path.parent.name for path in self.folder.parent.glob("*/run.json"))
            hint = f"The runs there: {', '.join(others)}." if others else "Run `bookloom pretrain`."
            raise TrainingError(f"No run named {self.name} in {self.folder.parent}. {hint}")
        try:
            stored = json.loads(self.record_file.read_bytes())
            if stored.get("format") != RUN_FORMAT:
                raise TrainingError(
                    f"Run {self.name} has format {stored.get('format')}; "
                    f"this version of bookloom reads {RUN_FORMAT}."
                )
            return Record.model_validate(stored)
        except (json.JSONDecodeError, ValidationError) as error:
            raise TrainingError(f"{self.record_file} is damaged: {error}") from None

    def write_record(self, record: Record) -> None:
        write_json(self.record_file, record.model_dump(mode="json"))

    def tokenizer(self) -> Tokenizer:
        try:
            return Tokenizer(self.tokenizer_file.read_bytes())
        except (OSError, RuntimeError, ValueError):
            raise TrainingError(f"{self.tokenizer_file} is missing or damaged.") from None

    def refuse_changes(self, settings: RunSettings) -> None:
        record = self.record()
        recorded = record.tuning.settings if record.tuning else record.settings
        if type(recorded) is not type(settings):
            command = "tune" if record.tuning else "pretrain"
            raise TrainingError(
                f"Run {self.name} was made by `bookloom {command}`. Choose another name."
            )
        before, now = (s.model_dump(exclude=set(OPERATIONAL)) for s in (recorded, settings))
        changes = [
            f"{name} was {_shown(value)} and is now {_shown(now[name])}"
            for name, value in before.items()
            if value != now[name]
        ]
        if changes:
            raise TrainingError(
                f"Run {self.name} exists with other settings: {'; '.join(changes)}. Give the same "
                f"settings to resume it, or a new name (with `--from {self.name}` to start from "
                "its weights)."
            )

    def find_build(self, offered: Path) -> Build:
        """The build that this run recorded, wherever `offered` now points."""
        record = self.record()
        recorded = Path(os.path.normpath(self.folder.resolve() / record.build_path))
        for folder in (recorded, offered, offered.resolve().parent / record.build_id):
            if (folder / "build.json").exists():
                build = read_build(folder)
                if build.id == record.build_id:
                    return build
        raise TrainingError(
            f"Run {self.name} trains on build {record.build_id}, which is no longer at {recorded}. "
            f"Put it back, or start a new run on the present build with `--from {self.name}`."
        )

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One trainer at a time. The system frees the lock however the process ends."""
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder.with_name(f".{self.name}.lock"))
        try:
            lock.acquire(timeout=0)
        except Timeout:
            raise TrainingError(f"Run {self.name} is being trained by another process.") from None
        try:
            for left_by_a_kill in self.folder.rglob(PARTIALS):
                left_by_a_kill.unlink()
            yield
        finally:
            lock.release()

    def checkpoint_file(self, step: int) -> Path:
        return self.checkpoints / f"step-{step:07d}.safetensors"

    def kept_steps(self) -> list[int]:
        return sorted(int(path.stem[5:]) for path in self.checkpoints.glob("step-*.safetensors"))

    def champion(self) -> int | None:
        if not self.champion_file.exists():
            return None
        return int(json.loads(self.champion_file.read_bytes())["step"])

    def evaluations(self) -> list[Evaluation]:
        return [Evaluation(**row) for row in _rows(self.metrics_file)]

    def samples(self) -> list[Sample]:
        return [Sample(**row) for row in _rows(self.samples_file)]

    def log(self, event: Evaluation | Sample) -> None:
        """Add a row, in place of any from that step on, which a killed run may have left."""
        path = self.metrics_file if isinstance(event, Evaluation) else self.samples_file
        rows = [*(row for row in _rows(path) if row["step"] < event.step), asdict(event)]
        write_bytes(path, "".join(json.dumps(row) + "\n" for row in rows).encode())


def _rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()] if path.exists() else []


def _shown(value: object) -> str:
    return "unset" if value is None else json.dumps(value)
