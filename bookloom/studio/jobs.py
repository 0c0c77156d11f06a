"""A `bookloom` command started from a page, one at a time, with its output to watch."""

import shlex
import subprocess
import sys
from collections.abc import Sequence
from threading import Lock

from cleaners.errors import CurationError
from corpus.workspace import Workspace

SHOWN_LINES = 14


class Job:
    """It writes to a file, not a pipe, so that it runs on if the studio is killed."""

    def __init__(self, workspace: Workspace, arguments: Sequence[str]) -> None:
        self.name, self.command = arguments[0], shlex.join(["bookloom", *arguments])
        self.log = workspace.cache / f"studio-{self.name}.log"
        self.log.parent.mkdir(exist_ok=True)
        with self.log.open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-u", "-m", "bookloom", *arguments],
                cwd=workspace.root,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    @property
    def state(self) -> str:
        return {None: "running", 0: "finished"}.get(self._process.poll(), "failed")

    @property
    def output(self) -> str:
        lines = self.log.read_text("utf-8", errors="replace").splitlines()
        return "\n".join(lines[-SHOWN_LINES:] if self.state == "running" else lines)


class Jobs:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._lock = workspace, Lock()
        self.last: Job | None = None

    def start(self, *arguments: str) -> None:
        with self._lock:
            if self.last and self.last.state == "running":
                raise CurationError(f"`{self.last.command}` is still running.")
            self.last = Job(self._workspace, arguments)
