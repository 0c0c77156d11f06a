"""Progress bars and pages in the Prefect UI, which change as a run goes on."""

import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any
from uuid import UUID

import httpx
from prefect import get_client
from prefect.artifacts import create_markdown_artifact, create_progress_artifact
from prefect.client.schemas.actions import ArtifactUpdate

BAR_SECONDS = 2
QUIET_SECONDS = 300  # asking a server that has gone takes seconds, so it is not asked at each step


class _Artifact:
    """Rewritten in place, so that a long run does not leave hundreds."""

    _quiet_until = 0.0

    def __init__(self, create: Callable[[Any], Any]) -> None:
        self._create = create
        self._id: UUID | None = None

    def _put(self, data: object) -> None:
        """Hours of training must not end because nobody is there to be told of them."""
        if time.monotonic() < _Artifact._quiet_until:
            return
        try:
            if self._id is None:
                self._id = self._create(data)
            else:
                with get_client(sync_client=True) as client:
                    client.update_artifact(self._id, ArtifactUpdate(data=data))
        except httpx.HTTPError:
            _Artifact._quiet_until = time.monotonic() + QUIET_SECONDS
            print("The Prefect server does not answer. The work goes on without it.", flush=True)


class Bar(_Artifact):
    def __init__(self, key: str, description: str) -> None:
        super().__init__(partial(create_progress_artifact, key=key, description=description))
        self._next_showing = 0.0
        self.show(0.0)

    def show(self, share: float) -> None:
        if share >= 1 or time.monotonic() >= self._next_showing:
            self._put(round(100 * share, 1))
            self._next_showing = time.monotonic() + BAR_SECONDS


class Tally(Bar):
    """A bar that the tasks of one stage fill between them."""

    def __init__(self, key: str, description: str, total: int) -> None:
        super().__init__(key, description)
        self._description, self._total, self._done = description, total, 0
        self._lock = threading.Lock()

    def add(self, batch: slice) -> str:
        with self._lock:
            self._done += batch.stop - batch.start
            self.show(self._done / self._total)
            return f"{self._description}: {self._done:,} of {self._total:,}"


class Page(_Artifact):
    def __init__(self, key: str, description: str) -> None:
        super().__init__(partial(create_markdown_artifact, key=key, description=description))

    def show(self, markdown: str) -> None:
        self._put(markdown)
