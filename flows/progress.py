"""Progress bars and pages in the Prefect UI, which change as a run goes on."""

import threading
from uuid import UUID

from prefect import get_client
from prefect.artifacts import create_markdown_artifact, create_progress_artifact
from prefect.client.schemas.actions import ArtifactUpdate


class Bar:
    def __init__(self, key: str, description: str) -> None:
        self._id = create_progress_artifact(0.0, key=key, description=description)

    def show(self, share: float) -> None:
        _update(self._id, round(100 * share, 1))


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


class Page:
    """One Markdown artifact, rewritten in place so that a long run does not leave hundreds."""

    def __init__(self, key: str, description: str) -> None:
        self._key, self._description = key, description
        self._id: UUID | None = None

    def show(self, markdown: str) -> None:
        if self._id:
            _update(self._id, markdown)
        else:
            self._id = create_markdown_artifact(markdown, self._key, self._description)


def _update(artifact: UUID, data: object) -> None:
    with get_client(sync_client=True) as client:
        client.update_artifact(artifact, ArtifactUpdate(data=data))
