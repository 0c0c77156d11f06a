"""The `tune` flow."""

from pathlib import Path
from typing import Any

from prefect import flow

from corpus.recipe import load_recipe
from corpus.workspace import Workspace
from flows.launch import require_training
from flows.mine import mine_conversations
from flows.stages import cancellable, say, stage
from flows.watching import watching
from training.tuning.settings import TuneSettings


@flow(name="tune")
@cancellable
def tune(
    workspace: Path,
    name: str | None = None,
    start_from: str | None = None,
    dpo: bool = False,
    tokens: int | str | None = None,
    minutes: float | None = None,
    build: str = "latest",
    settings: dict[str, Any] | None = None,
) -> str:
    """Teaches a model to converse, or resumes the run of that name.

    Args:
        workspace: The folder that holds recipe.toml.
        name: The run's folder under runs/. By default it is made from the data and the settings.
        start_from: RUN or RUN:STEP. By default the newest base model, or for DPO the newest tuned.
        dpo: Learn from graded preferences, in place of supervised tuning.
        tokens: Train on this many reply tokens, such as 500k.
        minutes: Finish within this much training time.
        build: The id of the build to mine, or "latest".
        settings: Other keys of the recipe's [tune] table, to override it.
    """
    require_training()
    place, recipe = Workspace.at(workspace), load_recipe(workspace)
    given = {"start_from": start_from, "dpo": dpo or None, "tokens": tokens, "minutes": minutes}
    chosen = recipe.tune.override(given | (settings or {}))
    # A model trained on files alone is tuned on its grades in a workspace with no build.
    folder = place.build(build) if chosen.mines and place.builds.exists() else None
    if folder:
        mine_conversations(folder)
    # Called, not submitted: Cancel reaches only the main thread, and the run must save on it.
    return tune_model(place, chosen, name, folder, recipe.allow_synthetic)


@stage("Tune the model")
def tune_model(
    workspace: Workspace,
    settings: TuneSettings,
    name: str | None,
    build: Path | None,
    allow_synthetic: bool,
) -> str:
    from training.tuning.jobs import plan_job
    from training.tuning.tune import run_job

    job = plan_job(workspace.root, settings, name, build, allow_synthetic)
    with watching(workspace, job.run.name) as (_, report):
        summary = run_job(job, report)
    say(f"{summary}.\nTalk to it: bookloom chat {job.run.name}")
    return job.run.name
