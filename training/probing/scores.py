"""A run's scores.json, which a model release seals."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from filelock import FileLock

from manifests.files import write_json
from training.errors import TrainingError
from training.probing.choices import Gate, score_choices
from training.probing.measures import by_level, by_tag, measure
from training.probing.results import Asked, Probe
from training.runs import Run

FORMAT = 1
Entry = dict[str, Any]
# A new entry takes the place of one that agrees with it in all of these.
_IDENTITY = ("step", "prompts_sha256", "settings")


def entry(probe: Probe, checkpoint: str, gates: Sequence[Gate] = ()) -> Entry:
    """All that a probe found of one checkpoint."""

    def scored(asked: Sequence[Asked]) -> Entry:
        found = {"replies": measure(asked, checkpoint), "choices": score_choices(asked, checkpoint)}
        return {name: asdict(scores) for name, scores in found.items() if scores}

    verdicts = [asdict(gate) | {"passed": not gate.faults} for gate in gates]
    return {
        "checkpoint": checkpoint,
        "step": int(checkpoint.rpartition(":")[2]),
        "probe": probe.id,
        "prompt_file": probe.prompt_file,
        "prompts_sha256": probe.prompts_sha256,
        "asked": len(probe.asked),
        "left_out": len(probe.left_out),
        "settings": probe.settings,
        "all": scored(probe.asked),
        "tags": {tag: scored(asked) for tag, asked in by_tag(probe.asked).items()},
        "levels": {level: scored(asked) for level, asked in by_level(probe.asked).items()},
        "gate": next((gate for gate in verdicts if gate["candidate"] == checkpoint), None),
    }


def read_scores(run: Run) -> list[Entry]:
    path = run.folder / "scores.json"
    if not path.exists():
        return []
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] == FORMAT:
            return list(stored["scores"])
    except (ValueError, KeyError, TypeError):
        pass
    raise TrainingError(f"{path} is damaged, or from another version of bookloom. Move it away.")


def write_scores(run: Run, new: Entry) -> None:
    with FileLock(run.folder.with_name(f".{run.name}.scores.lock")):
        scores = []
        for old in read_scores(run):
            if any(old[key] != new[key] for key in _IDENTITY):
                scores.append(old)
            elif not new["gate"] and old["all"] == new["all"]:
                new = new | {"gate": old["gate"]}  # a look at the same replies does not undo it
        write_json(run.folder / "scores.json", {"format": FORMAT, "scores": [*scores, new]})
