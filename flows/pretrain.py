"""The `pretrain` flow."""

from pathlib import Path
from typing import Any

from prefect import flow

from corpus.dialogue.mining import conversations_file
from corpus.fingerprint import digest
from corpus.recipe import load_recipe
from corpus.workspace import Workspace
from flows.downstream import run_downstream
from flows.launch import require_training
from flows.stages import cancellable, say, stage
from flows.tune import tune as tune_flow
from flows.watching import watching
from training.settings import OPERATIONAL, TrainSettings


@flow(name="pretrain")
@cancellable
def pretrain(
    workspace: Path,
    name: str | None = None,
    size: str | None = None,
    tokens: int | str | None = None,
    minutes: float | None = None,
    start_from: str | None = None,
    build: str = "latest",
    tune: bool = False,
    settings: dict[str, Any] | None = None,
) -> str:
    """Trains a tokenizer and a model on a build, or resumes the run of that name.

    Args:
        workspace: The folder that holds recipe.toml.
        name: The run's folder under runs/. By default it is made from the build and the settings.
        size: tiny, mini, small, base, medium or large. By default, what suits corpus and device.
        tokens: Train on this many tokens, such as 2.5M.
        minutes: Finish within this much training time.
        start_from: RUN or RUN:STEP, a checkpoint to start from.
        build: The id of a build, or "latest".
        tune: Teach the model to converse afterwards.
        settings: Other keys of the recipe's [pretrain] table, to override it.
    """
    require_training()
    place, recipe = Workspace.at(workspace), load_recipe(workspace)
    given = {"size": size, "tokens": tokens, "minutes": minutes, "start_from": start_from}
    chosen = recipe.pretrain.override(given).override(settings or {})
    folder = place.build(build)
    name = name or f"run-{digest(folder.name, chosen.model_dump(exclude=set(OPERATIONAL)))[:6]}"
    # Called, not submitted: Cancel reaches only the main thread, and the run must save on it.
    train_model(place, folder, name, chosen)
    if tune:
        run_downstream(tune_flow, workspace=str(workspace), start_from=name, build=folder.name)
    return name


@stage("Train tokenizer and model")
def train_model(workspace: Workspace, build: Path, name: str, settings: TrainSettings) -> None:
    from training.pretrain import pretrain as train

    if settings.conversations:
        conversations_file(build)
    with watching(workspace, name) as (run, report):
        summary = train(build, run, settings, cache=workspace.cache, report=report)
    say(f"{summary}.\nHear it: bookloom sample {name}")
