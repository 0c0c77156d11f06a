"""Safetensors checkpoints: weights kept at each evaluation, and one file to resume from."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from manifests.files import replacing, write_json
from manifests.seal import SealError, check_seal, is_sealed
from training.errors import TrainingError
from training.runs import RUN_FORMAT, Run

# The model as it is sampled and exported: the moving average, in a run that keeps one.
MODEL = "model."


def write_checkpoint(path: Path, tensors: Mapping[str, Tensor], state: Mapping[str, Any]) -> None:
    on_cpu = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    try:
        with replacing(path) as partial:
            save_file(on_cpu, partial, {"format": str(RUN_FORMAT), "state": json.dumps(state)})
    except (OSError, SafetensorError) as error:
        raise TrainingError(f"Could not save {path}: {error}. Earlier saves are whole.") from None


def read_checkpoint(path: Path, prefix: str = "") -> tuple[dict[str, Tensor], dict[str, Any]]:
    """The tensors whose names start with `prefix`, on the CPU, and the state saved with them."""
    try:
        with safe_open(path, "pt") as file:
            names = [name for name in file.keys() if name.startswith(prefix)]  # noqa: SIM118
            tensors = {name.removeprefix(prefix): file.get_tensor(name) for name in names}
            return tensors, json.loads(file.metadata()["state"])
    except (OSError, SafetensorError) as error:
        raise TrainingError(f"{path} is missing or damaged: {error}") from None


def keep_weights(run: Run, step: int, weights: Mapping[str, Tensor]) -> None:
    named = {MODEL + name: weight for name, weight in weights.items()}
    write_checkpoint(run.checkpoint_file(step), named, {"step": step})


def checkpoint_files(run: Run) -> dict[int, Path]:
    """Each step that the run can be loaded at, in order."""
    run.record()
    files = {step: run.checkpoint_file(step) for step in run.kept_steps()}
    if run.resume_file.exists():
        _, state = read_checkpoint(run.resume_file, prefix="no tensors")
        if state["step"]:
            files.setdefault(state["step"], run.resume_file)
    return dict(sorted(files.items()))


def find_checkpoint(run: Run, step: int | None) -> Path:
    """The file for `step`: by default the champion's, or else the newest.

    Every load comes this way, so this is where a sealed model is verified.
    """
    if is_sealed(run.folder):
        try:
            check_seal(run.folder)
        except SealError as error:
            raise TrainingError(str(error)) from None
    files = checkpoint_files(run)
    if not files:
        raise TrainingError(f"Run {run.name} has no checkpoint yet.")
    if step is None:
        step = run.champion() or max(files)
    if step not in files:
        raise TrainingError(
            f"Run {run.name} has no checkpoint at step {step}. "
            f"It has: {', '.join(map(str, files))}."
        )
    return files[step]


def read_weights(run: Run, step: int | None) -> tuple[dict[str, Tensor], int]:
    weights, state = read_checkpoint(find_checkpoint(run, step), MODEL)
    return weights, state["step"]


def name_champion(run: Run, step: int) -> None:
    """Make `step` the checkpoint that `sample`, `export` and `--from` use when given no other."""
    if is_sealed(run.folder):
        raise TrainingError(f"{run.folder} is a sealed model, and cannot be changed.")
    weights, step = read_weights(run, step)
    if step not in run.kept_steps():
        keep_weights(run, step, weights)
    write_json(run.champion_file, {"format": RUN_FORMAT, "step": step})
