"""What the flows' tasks have in common: how they are declared, speak, and get recorded."""

import logging
import time
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar, cast
from uuid import UUID

from prefect import Task, get_client, get_run_logger, runtime
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.filters import TaskRunFilter, TaskRunFilterId
from prefect.context import TaskRunContext
from prefect.events.worker import EventsWorker
from prefect.exceptions import TerminationSignal
from prefect.logging.handlers import APILogWorker
from prefect.states import Cancelled

from cleaners.errors import CurationError
from flows.server import stopping_with_up
from training.errors import TrainingError

P = ParamSpec("P")
R = TypeVar("R")

RETRY_SECONDS = [1.0, 5.0]
RECORDING_SECONDS = 30
_PAGE = 200  # the most rows that the API gives at once

_unrecorded: set[UUID] = set()


def stage(
    name: str, retry_on: type[Exception] | None = None
) -> Callable[[Callable[P, R]], Task[P, R]]:
    """A task under a name for people. Results are cached by content in the workspace, not here."""

    def declare(function: Callable[P, R]) -> Task[P, R]:
        @wraps(function)
        def noted(*args: P.args, **kwargs: P.kwargs) -> R:
            if context := TaskRunContext.get():
                _unrecorded.add(context.task_run.id)
            with stopping_with_up():
                return function(*args, **kwargs)

        return Task(
            noted,
            name=name,
            task_run_name=name,
            cache_policy=NO_CACHE,
            retries=len(RETRY_SECONDS) if retry_on else 0,
            retry_delay_seconds=RETRY_SECONDS,
            retry_condition_fn=lambda _task, _run, state: isinstance(state.data, retry_on or ()),
        )

    return declare


def cancellable(function: Callable[P, R]) -> Callable[P, R]:
    """For a flow that trains. Training takes over SIGTERM, so Prefect would call Cancel a crash."""

    @wraps(function)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return function(*args, **kwargs)
        except TerminationSignal:
            with get_client(sync_client=True) as client:
                state = client.read_flow_run(runtime.flow_run.id).state
            if state and state.is_cancelling():
                return cast(R, Cancelled(message="The same parameters resume the run."))
            raise

    return guarded


def say(message: str) -> None:
    """To the terminal, and to the run's log in the UI."""
    print(f"{message}\n", end="", flush=True)
    get_run_logger().info(message)


def wait_for_records() -> None:
    """Task records reach the database a moment late, and a server stopped sooner loses them."""
    deadline = time.monotonic() + RECORDING_SECONDS
    with get_client(sync_client=True) as client:
        while _unrecorded and time.monotonic() < deadline:
            asked = TaskRunFilter(id=TaskRunFilterId(any_=list(_unrecorded)[:_PAGE]))
            runs = client.read_task_runs(task_run_filter=asked)
            _unrecorded.difference_update(
                run.id for run in runs if run.state and run.state.is_final()
            )
            time.sleep(0.1)
    for sender in (APILogWorker, EventsWorker):
        sender.drain_all(timeout=RECORDING_SECONDS)


def _without_traceback(record: logging.LogRecord) -> bool:
    """An error that the user can mend is its message; a traceback would only bury it."""
    error = record.exc_info[1] if record.exc_info else None
    if isinstance(error, CurationError | TrainingError):
        record.msg, record.args, record.exc_info = str(error), (), None
    return True


logging.raiseExceptions = False  # or Prefect reports each line that a lost server did not take
for _logger in ("prefect.flow_runs", "prefect.task_runs"):
    logging.getLogger(_logger).addFilter(_without_traceback)
