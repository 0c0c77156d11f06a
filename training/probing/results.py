"""A probe's replies, and the files they are kept in. Reading them needs no torch."""

import hashlib
import json
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from manifests.files import write_json
from training.conversation.prompts import Prompt
from training.errors import TrainingError


class Answer(BaseModel):
    """One checkpoint's reply to one prompt."""

    model_config = ConfigDict(frozen=True)

    text: str
    stopped: bool
    """It ended by itself, not at the token limit."""
    copied: float | None = None
    """The share of its words that are copied from the corpus. None if there is no corpus."""
    choice: int | None = None
    """Which of the prompt's numbered choices it gives. None is an abstention."""
    confidence: float | None = None
    """The share of further draws that give the same choice."""


class Asked(BaseModel):
    model_config = ConfigDict(frozen=True)

    prompt: Prompt
    answers: dict[str, Answer]
    """By RUN:STEP."""


class Probe(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: Literal[1] = 1
    prompt_file: str
    prompts_sha256: str
    """Of the prompts as they were read, so the same however the file was saved."""
    settings: dict[str, Any]
    checkpoints: tuple[str, ...]
    asked: tuple[Asked, ...]
    left_out: dict[str, Literal["trained on", "graded"]] = {}
    """Prompts that were not asked, and why."""

    @property
    def id(self) -> str:
        """The same probe run again has the same id, and so keeps its votes."""
        return fingerprint(self.model_dump(mode="json"))[:12]


def fingerprint(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def save_probe(grades: Path, probe: Probe) -> Path:
    """`grades` is the workspace's grades/: votes refer to these files, so they are kept as long."""
    path = grades / "probes" / f"{probe.id}.json"
    write_json(path, probe.model_dump(mode="json"))
    return path


def list_probes(grades: Path) -> list[Probe]:
    """The one run last comes first."""
    paths = (grades / "probes").glob("[!.]*.json")
    return [_read(path) for path in sorted(paths, key=lambda path: -path.stat().st_mtime_ns)]


def _read(path: Path) -> Probe:
    try:
        return Probe.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise TrainingError(
            f"{path} is damaged, or from another version of bookloom: {error.errors()[0]['msg']}."
        ) from None
