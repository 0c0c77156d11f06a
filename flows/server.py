"""A workspace's Prefect server, in a process of its own that cannot outlive its command."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import requests
from filelock import FileLock, Timeout

from cleaners.errors import CurationError
from corpus.workspace import Workspace
from flows.environment import isolate, listen, server_url, usual_port, write_prefect_toml

START_SECONDS = 300  # a first start creates the database: 20 s of CPU, more on a busy laptop
STOP_SECONDS = 15
FULL_DISK_BYTES = 2**22  # with less room than this, the server cannot even log why it failed
LOG_TAIL_BYTES = 20_000
_UP_LOCK = "BOOKLOOM_UP_LOCK"


@contextmanager
def lasting_server(workspace: Workspace, port: int | None) -> Iterator[str]:
    """The server of `bookloom up`, which other commands find and use. Yields its URL."""
    try:
        claim = _up_lock(workspace).acquire(timeout=1)
    except Timeout:
        raise CurationError(
            f"`bookloom up` is already running at {_url_of_up(workspace)}"
        ) from None
    with claim:
        try:
            listener = listen(usual_port(workspace) if port is None else port)
        except CurationError:
            if port is not None:
                raise
            listener = listen(0)
        port = listener.getsockname()[1]
        write_prefect_toml(workspace, port)
        (workspace.prefect_home / "url").write_text(server_url(port), encoding="utf-8")
        with _server(workspace, listener, ui=True) as url:
            os.environ[_UP_LOCK] = claim.lock.lock_file
            yield url


@contextmanager
def stopping_with_up() -> Iterator[None]:
    """In a run that `bookloom up` launched: stop, and so save, if that command is killed."""
    killed = _watch_up()
    try:
        yield
    finally:
        if killed.is_set():
            os._exit(1)  # or Prefect would go on for a minute trying to report it


@cache
def _watch_up() -> threading.Event:
    killed = threading.Event()

    def watch(path: str) -> None:
        with FileLock(path).acquire(poll_interval=0.5):
            killed.set()
            os.kill(os.getpid(), signal.SIGTERM)

    if path := os.getenv(_UP_LOCK):
        threading.Thread(target=watch, args=(path,), daemon=True).start()
    return killed


@contextmanager
def any_server(workspace: Workspace) -> Iterator[str | None]:
    """The server of `bookloom up`, whose URL is yielded, or else a temporary one."""
    try:
        with _up_lock(workspace).acquire(timeout=0):
            url = None
    except Timeout:
        url = _url_of_up(workspace)
    if url:
        isolate(workspace, url)
        _wait_until_ready(workspace, url)
        yield url
    else:
        print("Starting a temporary Prefect server (`bookloom up` keeps one running).", flush=True)
        with _server(workspace, listen(0), ui=False):
            yield None


def _up_lock(workspace: Workspace) -> FileLock:
    return FileLock(workspace.prefect_home / "up.lock")


def _url_of_up(workspace: Workspace) -> str:
    return (workspace.prefect_home / "url").read_text(encoding="utf-8")


@contextmanager
def _server(workspace: Workspace, listener: socket.socket, *, ui: bool) -> Iterator[str]:
    url = server_url(listener.getsockname()[1])
    isolate(workspace, url)
    home = workspace.prefect_home
    # The lock keeps two first starts from both creating the database.
    starting = FileLock(home / "start.lock")
    with starting.acquire(), listener, _log(workspace).open("ab") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(listener.fileno())],
            cwd=home,
            env=os.environ
            | {
                "PREFECT_SERVER_UI_ENABLED": str(ui),
                "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "WARNING",
            },
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            pass_fds=[listener.fileno()],
            start_new_session=True,  # Ctrl-C must leave it up to record that the run was stopped
        )
        listener.close()
        try:
            import prefect.main  # noqa: F401  (takes seconds, so is done while the server starts)

            _wait_until_ready(workspace, url)
            starting.release()
            yield url
        finally:
            try:
                process.communicate(timeout=STOP_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


def _wait_until_ready(workspace: Workspace, url: str) -> None:
    """The socket is already listening, so the request waits until the server takes it up."""
    try:
        requests.get(f"{url}/api/health", timeout=START_SECONDS).raise_for_status()
    except requests.RequestException:
        raise CurationError(
            f"The Prefect server did not start ({logged_fault(workspace)}). If its database is "
            f"damaged, delete {workspace.prefect_home}, which holds only the history of runs."
        ) from None


def logged_fault(workspace: Workspace) -> str:
    """Why the server failed, which its answers never say."""
    if shutil.disk_usage(workspace.prefect_home).free < FULL_DISK_BYTES:
        return "the disk is full; `bookloom gc` frees space"
    tail = _log(workspace).read_bytes()[-LOG_TAIL_BYTES:].decode(errors="replace")
    errors = re.findall(r"^[\w.]+Error: (?:\(\S+\) )?(.{1,200})", tail, re.MULTILINE)
    return "; ".join([*errors[-1:], f"see {_log(workspace)}"])


def _log(workspace: Workspace) -> Path:
    return workspace.prefect_home / "server.log"


def _serve(descriptor: int) -> None:
    def stop_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)  # returns when the parent closes the pipe, or dies
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=stop_with_parent, daemon=True).start()

    import uvicorn
    from prefect.server.api.server import create_app

    from flows.guard import OwnSiteOnly

    app = OwnSiteOnly(create_app(final=True))
    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=3)
    uvicorn.Server(config).run([socket.socket(fileno=descriptor)])


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
