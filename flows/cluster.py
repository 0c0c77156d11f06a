"""Where books are cleaned: in processes of this machine, or on a Dask cluster."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import AbstractContextManager, contextmanager
from importlib.util import find_spec

from cleaners.errors import CurationError
from corpus.workers import worker_pool

CONNECT_SECONDS = 15


def cleaning_pool(scheduler: str | None, workers: int | None) -> AbstractContextManager[Executor]:
    return _dask_pool(scheduler) if scheduler else worker_pool(workers)


@contextmanager
def _dask_pool(scheduler: str) -> Iterator[Executor]:
    """A batch's task stays here and sends its books, because workers cannot reach our server."""
    if not find_spec("prefect_dask"):
        raise CurationError(
            "`dask` in the recipe needs the `cluster` extra. In bookloom's folder, with its "
            'environment active, run: pip install ".[cluster]"'
        )
    from distributed import KilledWorker
    from prefect_dask.task_runners import DaskTaskRunner

    with DaskTaskRunner(address=scheduler, client_kwargs={"timeout": CONNECT_SECONDS}) as runner:
        try:
            client = runner.client
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise CurationError(
                f"The Dask cluster at {scheduler} cannot be used: {error}. "
                "Start it, or take `dask` out of the recipe."
            ) from None
        try:
            yield client.get_executor(pure=False)
        except KilledWorker:
            raise CurationError(
                "Dask workers died again and again on one book, perhaps for want of memory. "
                "The books cleaned so far are kept."
            ) from None
