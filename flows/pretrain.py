"""The `pretrain` flow."""

from pathlib import Path
from typing import Any

from prefect import flow, runtime
from prefect.deployments import run_deployment

from corpus.fingerprint import digest
from corpus.recipe import load_recipe
from corpus.workspace import Workspace
from flows import artifacts
from flows.launch import require_training
from flows.progress import Bar, Page
from flows.stages import say, stage
from training.errors import TrainingError
from training.events import Event, Progress, Sample
from training.settings import OPERATIONAL, TrainSettings


@flow(name="pretrain")
def pretrain(
    workspace: Path,
    name: str | None = None,
    size: str | None = None,
    tokens: int | str | None = None,
    minutes: float | None = None,
    start_from: str | None = None,
    build: str = "latest",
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
    return name


@stage("Train tokenizer and model")
def train_model(workspace: Workspace, build: Path, name: str, settings: TrainSettings) -> None:
    from training.pretrain import pretrain as train
    from training.runs import Run, run_folder

    run = Run(run_folder(workspace.runs, name))
    bar, page = Bar("training", "Trained"), Page("loss-curve", "Validation loss and samples")

    def report(event: Event) -> None:
        say(str(event))
        if isinstance(event, Progress):
            bar.show(event.done)
        elif isinstance(event, Sample):
            page.show(artifacts.training_page(name, run.evaluations(), run.samples()))

    summary = train(build, run.folder, settings, cache=workspace.cache, report=report)
    bar.show(1)
    page.show(artifacts.training_page(name, run.evaluations(), run.samples()))
    say(f"{summary}.\nHear it: bookloom sample {name}")


def launch_pretrain(workspace: Path, build: str) -> None:
    """Downstream of a build: through the deployment if the build came through one."""
    if not runtime.deployment.id:
        pretrain(workspace, build=build)
        return
    say("Launching pretrain/default.")
    parameters = {"workspace": str(workspace), "build": build}
    state = run_deployment("pretrain/default", parameters=parameters, poll_interval=2).state  # type: ignore[union-attr]
    if not (state and state.is_completed()):
        raise TrainingError(f"The corpus is built, but training was not finished: {state}")
