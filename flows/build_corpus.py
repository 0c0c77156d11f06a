"""The `build-corpus` flow: select, fetch, clean, deduplicate, assemble, publish."""

from collections.abc import Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Annotated

from prefect import flow, runtime
from prefect.task_runners import ThreadPoolTaskRunner
from pydantic import Field

from corpus.building import Build
from corpus.duplicates import Deduplicated
from corpus.summary import Summary
from flows import artifacts
from flows.cluster import cleaning_pool
from flows.downstream import run_downstream
from flows.launch import require_training
from flows.pretrain import pretrain as pretrain_flow
from flows.progress import Page, Tally
from flows.stages import say, stage
from sources.mirrors import SpoiltDownloadError

_UNCHANGED = "Nothing has changed since this build was made."


@flow(name="build-corpus", task_runner=ThreadPoolTaskRunner(max_workers=4))
def build_corpus(
    workspace: Path,
    pretrain: bool = False,
    tune: bool = False,
    refresh: bool = False,
    locked: bool = False,
    workers: Annotated[int, Field(ge=1)] | None = None,
) -> str:
    """Turns the workspace's recipe into a corpus and its manifest.

    Args:
        workspace: The folder that holds recipe.toml.
        pretrain: Train a model on the corpus afterwards.
        tune: Train a model, and then teach it to converse.
        refresh: Ask the mirrors again for the catalog, and for books that were missing or failed.
        locked: Remake the bytes of recipe.lock exactly, or name the book that differs.
        workers: Processes that clean books; by default one a core.
    """
    build = Build(workspace, refresh=refresh, locked=locked)
    if pretrain or tune:
        require_training()
    with build.lock(say):
        batches = select_books(build)
        if has_changed(build):
            fetched = Tally("fetching", "Fetched", len(build.sources))
            cleaned = Tally("cleaning", "Cleaned", len(build.sources))
            with cleaning_pool(build.recipe.dask, workers) as pool:
                cleaning = [
                    clean_books.submit(build, fetch_books(build, batch, fetched), pool, cleaned)
                    for batch in batches
                ]
                for batch in cleaning:
                    batch.result()
            if take_stock(build):
                assemble_corpus(build, remove_duplicates(build))
        summary = publish_build(build)
    if pretrain or tune:
        run_downstream(pretrain_flow, workspace=str(workspace), build=summary.id, tune=tune)
    return summary.id


@stage("Select books")
def select_books(build: Build) -> Sequence[slice]:
    batches = build.select()
    say(f"Selected {len(build.sources):,} books and files to consider.")
    return batches


@stage("Look for changes")
def has_changed(build: Build) -> bool:
    if is_latest := build.is_latest():
        say(_UNCHANGED)
    return not is_latest


@stage("Fetch books", retry_on=SpoiltDownloadError)
def fetch_books(build: Build, batch: slice, tally: Tally) -> slice:
    build.fetch(batch)
    say(tally.add(batch))
    return batch


@stage("Clean books")
def clean_books(build: Build, batch: slice, pool: Executor, tally: Tally) -> None:
    anew = build.clean(batch, pool)
    say(f"{tally.add(batch)} ({anew:,} anew in this batch)")


@stage("Take stock")
def take_stock(build: Build) -> bool:
    if not (is_new := build.take_stock()):
        say(_UNCHANGED)
    return is_new


@stage("Remove duplicates")
def remove_duplicates(build: Build) -> Deduplicated:
    say("Looking for duplicates.")
    return build.deduplicate()


@stage("Assemble corpus")
def assemble_corpus(build: Build, books: Deduplicated) -> None:
    say("Writing the corpus and its manifest.")
    build.assemble(books, runtime.flow_run.id)


@stage("Publish build")
def publish_build(build: Build) -> Summary:
    summary = build.publish()
    Page("funnel", "Books kept, and books left out by cause").show(artifacts.funnel_page(summary))
    Page("review", "Books that need a decision").show(artifacts.review_page(summary))
    say("\n".join(["", *summary.lines()]))
    return summary
