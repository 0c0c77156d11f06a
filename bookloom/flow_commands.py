"""The commands that run Prefect flows."""

from typing import Annotated

import typer
from typer import Option

from bookloom.corpus_commands import BuildOption
from bookloom.model_commands import Assignments, Minutes, Size, Tokens
from corpus.workspace import Workspace

app = typer.Typer()

Tune = Annotated[bool, Option("--tune", help="Train a model, and then teach it to converse.")]


@app.command()
def build(
    pretrain: Annotated[bool, Option("--pretrain", help="Train a model afterwards.")] = False,
    tune: Tune = False,
    workers: Annotated[
        int | None, Option(min=1, help="Processes that clean books. By default, one a core.")
    ] = None,
    refresh: Annotated[
        bool, Option("--refresh", help="Ask again for the catalog and for missing or failed books.")
    ] = False,
    locked: Annotated[
        bool, Option("--locked", help="Remake recipe.lock's bytes, or name the book that differs.")
    ] = False,
) -> None:
    """Fetch, clean and assemble the recipe's books into latest/.

    \b
    bookloom build
    bookloom build --pretrain
    """
    from corpus.recipe import load_recipe
    from flows.launch import orchestration, require_training

    workspace = Workspace.at()
    load_recipe(workspace.root)  # a slip in it is reported at once, not after the server starts
    if pretrain or tune:
        require_training()
    with orchestration(workspace):
        from flows.build_corpus import build_corpus

        build_corpus(workspace.root, pretrain, tune, refresh, locked, workers)


@app.command()
def pretrain(
    name: Annotated[
        str | None, Option(help="Kept in runs/NAME. The same command resumes it.")
    ] = None,
    size: Size = None,
    tokens: Tokens = None,
    minutes: Minutes = None,
    start_from: Annotated[
        str | None, Option("--from", metavar="RUN[:STEP]", help="A checkpoint to start from.")
    ] = None,
    build: BuildOption = "latest",
    tune: Tune = False,
    assignments: Assignments = None,
) -> None:
    """Train a tokenizer and a model on the corpus.

    \b
    bookloom pretrain --name first --minutes 10
    bookloom pretrain --name longer --from first --tokens 50M --set dropout=0.1
    """
    from corpus.recipe import load_recipe
    from flows.launch import orchestration, require_training
    from training.settings import parse_assignments

    require_training()
    workspace = Workspace.at()
    given = {"size": size, "tokens": tokens, "minutes": minutes, "start_from": start_from}
    settings = {k: v for k, v in given.items() if v is not None} | parse_assignments(
        assignments or []
    )
    load_recipe(workspace.root).pretrain.override(settings)
    workspace.build(build)
    with orchestration(workspace):
        from flows.pretrain import pretrain as flow

        flow(workspace.root, name, build=build, tune=tune, settings=settings)


@app.command()
def up(
    port: Annotated[
        int | None, Option(min=1, max=65535, help="By default, this workspace's own.")
    ] = None,
    pool: Annotated[
        str | None, Option(help="Also offer pretrain/POOL to the workers of this work pool.")
    ] = None,
) -> None:
    """Serve the Prefect UI and the deployments until Ctrl-C.

    \b
    Then, from the workspace:
      prefect deployment run build-corpus/default --watch
      prefect deployment run pretrain/default
    """
    from flows import launch

    launch.up(Workspace.at(), port, pool)
