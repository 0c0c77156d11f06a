"""Running flows from the command line. Imports prefect only once its settings are in place."""

import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec

from cleaners.collector import collector_paused
from corpus.workspace import Workspace
from flows.server import any_server, lasting_server, logged_fault
from training.errors import EXTRA_MODULES, NEEDS_EXTRA, TrainingError

_UNRECORDED = (
    "Error: The Prefect server {}, so its record of this run is not whole. Nothing else is lost: "
    "the same command goes on from where this one ended."
)


def can_train() -> bool:
    return all(map(find_spec, EXTRA_MODULES))


def require_training() -> None:
    if not can_train():
        raise TrainingError(NEEDS_EXTRA)


@contextmanager
def orchestration(workspace: Workspace) -> Iterator[None]:
    """Flows called within are recorded whole by the workspace's server, lasting or temporary."""
    with ExitStack() as stack:
        # Importing Prefect makes a great many lasting objects, which the collector need never see.
        with collector_paused():
            url = stack.enter_context(any_server(workspace))
            import httpx

            from flows.stages import wait_for_records

            gc.freeze()

        if url:
            print(f"Watch it at {url}/runs", flush=True)
        try:
            try:
                yield
            finally:
                if not url and not isinstance(sys.exception(), httpx.HTTPError):
                    wait_for_records()
        except httpx.HTTPError as error:
            failed = isinstance(error, httpx.HTTPStatusError)
            what = f"failed ({logged_fault(workspace)})" if failed else "went away"
            print(_UNRECORDED.format(what), file=sys.stderr, flush=True)
            stack.close()
            os._exit(1)  # at an ordinary exit Prefect would try for minutes to send its last logs


def up(workspace: Workspace, port: int | None = None, pool: str | None = None) -> None:
    """Serves the UI and the deployments until Ctrl-C."""
    exported = os.getenv("PREFECT_API_URL")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    print("Starting the Prefect server.", flush=True)
    with lasting_server(workspace, port) as url:
        from flows.deployments import serve

        # Prefect puts the current folder on the import path when it loads a flow.
        os.chdir(workspace.prefect_home)
        lines = [
            f"Prefect is up at {url}",
            f"In another terminal, from {workspace.root}:",
            "  prefect deployment run build-corpus/default --watch",
            "  prefect deployment run pretrain/default",
        ]
        if pool:
            lines += [
                f"  prefect worker start --pool {pool}",
                f"  prefect deployment run pretrain/{pool}",
            ]
        if exported not in (None, f"{url}/api"):
            lines.append("First `unset PREFECT_API_URL` there: it outranks prefect.toml.")
        serve(workspace, pool, "\n".join([*lines, "Ctrl-C stops it."]))
