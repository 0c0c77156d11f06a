"""Showing a training run in the terminal and the UI as it goes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from corpus.workspace import Workspace
from flows import artifacts
from flows.progress import Bar, Page
from flows.stages import say
from training.events import Event, Progress, Report, Sample


@contextmanager
def watching(workspace: Workspace, name: str) -> Iterator[tuple[Path, Report]]:
    """The folder of the run of that name, and where to report its events."""
    from training.runs import Run, run_folder

    run = Run(run_folder(workspace.runs, name))
    bar, page = Bar("training", "Trained"), Page("loss-curve", "Validation loss and samples")

    def show_curve() -> None:
        page.show(artifacts.training_page(name, run.evaluations(), run.samples()))

    def report(event: Event) -> None:
        say(str(event))
        if isinstance(event, Progress):
            bar.show(event.done)
        elif isinstance(event, Sample):
            show_curve()

    yield run.folder, report
    bar.show(1)
    show_curve()
