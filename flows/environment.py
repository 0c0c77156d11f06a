"""Prefect's settings for a workspace. They must be in place before prefect is first imported."""

import os
import socket
import zlib

from cleaners.errors import CurationError
from corpus.workspace import Workspace

HOST = "127.0.0.1"
# Each workspace has a port of its own, so that `prefect` run in one never reaches another's server.
FIRST_PORT, PORTS = 14200, 4000

_SETTINGS = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    "PREFECT_SERVER_UI_API_URL": "/api",
    "PREFECT_SERVER_EPHEMERAL_ENABLED": "false",
    # By default the server writes task records one at a time, and falls minutes behind.
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "500",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
    "PREFECT_CLIENT_MAX_RETRIES": "2",  # a server on loopback that does not answer has gone
    "PREFECT_RUNNER_POLL_FREQUENCY": "1",
    # The flows print what a person needs; the full log is in the UI.
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_INTERNAL_LEVEL": "CRITICAL",
    "PYTHONSAFEPATH": "1",  # or a training.py in the workspace would be imported in place of ours
}
_MARK = "# Written by bookloom"
_PREFECT_TOML = f"""{_MARK}, so that `prefect` run in this folder finds `bookloom up`.
home = ".prefect"
profiles_path = ".prefect/profiles.toml"

[api]
url = "{{url}}/api"

[server]
analytics_enabled = false

[cloud]
enable_orchestration_telemetry = false
"""


def server_url(port: int) -> str:
    return f"http://{HOST}:{port}"


def isolate(workspace: Workspace, url: str) -> None:
    """Points this process and its children at the workspace's server, and at nothing else."""
    for name in [name for name in os.environ if name.upper().startswith("PREFECT_")]:
        del os.environ[name]
    home = workspace.prefect_home
    home.mkdir(exist_ok=True)
    no_proxy = ",".join(filter(None, [os.getenv("no_proxy") or os.getenv("NO_PROXY"), HOST]))
    os.environ.update(
        _SETTINGS,
        PREFECT_HOME=str(home),
        PREFECT_PROFILES_PATH=str(home / "profiles.toml"),
        PREFECT_API_URL=f"{url}/api",
        no_proxy=no_proxy,
    )


def usual_port(workspace: Workspace) -> int:
    return FIRST_PORT + zlib.crc32(os.fsencode(workspace.root)) % PORTS


def listen(port: int) -> socket.socket:
    """A loopback socket for the server to take over. Port 0 is any free one."""
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        raise CurationError(
            f"Port {port} cannot be used: {os.strerror(error.errno or 0)}. "
            "Choose another with --port."
        ) from None


def write_prefect_toml(workspace: Workspace, port: int) -> None:
    path = workspace.root / "prefect.toml"
    if path.exists() and not path.read_bytes().startswith(_MARK.encode()):
        raise CurationError(
            f"{path} is not bookloom's, and would send `prefect` to another server. "
            "Move it away, or use another folder as the workspace."
        )
    path.write_text(_PREFECT_TOML.format(url=server_url(port)), encoding="utf-8")
