"""Commands as users run them, in processes of their own, and a workspace with its server up."""

import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
import requests

from corpus.workspace import Workspace


@dataclass
class Served:
    """A workspace with `bookloom up` running. Flows take any other workspace as a parameter."""

    workspace: Workspace
    url: str

    @property
    def root(self):
        return self.workspace.root

    def start(self, program, *args, **options):
        """`bookloom` or `prefect`, as a user runs it from the workspace."""
        return _start(program, *args, **{"cwd": self.root} | options)

    def run(self, program, *args):
        process = self.start(program, *args)
        output, _ = process.communicate(timeout=300)
        return subprocess.CompletedProcess(args, process.returncode, output)

    def api(self, path, **body):
        # The server answers 503 while its database is busy, and Prefect's own client asks again.
        while (reply := requests.post(f"{self.url}/api/{path}", json=body)).status_code == 503:
            time.sleep(0.2)
        reply.raise_for_status()
        return reply.json()

    def launch(self, deployment, **parameters):
        """Queues a run of a deployment, such as "pretrain/default", and gives its id."""
        found = requests.get(f"{self.url}/api/deployments/name/{deployment}", timeout=60).json()
        return self.api(f"deployments/{found['id']}/create_flow_run", parameters=parameters)["id"]

    def outcome(self, run_id):
        """Waits for a run to end, and gives its state: `type` and `message`."""

        def ended():
            state = requests.get(f"{self.url}/api/flow_runs/{run_id}", timeout=60).json()["state"]
            return state["type"] in ("COMPLETED", "FAILED", "CRASHED", "CANCELLED") and state

        return _wait_for(ended)


def _start(program, *args, **options):
    clean = {key: value for key, value in os.environ.items() if not key.startswith("PREFECT_")}
    defaults = {"env": clean, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    command = [Path(sys.executable).with_name(program), *map(str, args)]
    return subprocess.Popen(command, **defaults | options)


def _wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still waiting for {condition}"
        time.sleep(0.2)
    return result


@pytest.fixture(scope="session")
def start():
    return _start


@pytest.fixture(scope="session")
def wait_for():
    return _wait_for


@pytest.fixture(scope="session")
def served(tmp_path_factory, prose, build_workspace):
    root = tmp_path_factory.mktemp("served") / "my études"
    recipe = '[[shelf]]\nname = "mine"\nfiles = ["typed/*.txt"]\n'
    books = {f"typed/{n}.txt": prose(n, 1500) for n in range(4)}
    workspace = build_workspace(root, recipe, books)
    log = root.parent / "up.log"
    with log.open("w") as out:
        up = _start("bookloom", "up", "--pool", "box", cwd=root, stdout=out)
    try:
        _wait_for(lambda: "Ctrl-C" in log.read_text() or up.poll() is not None)
        assert up.poll() is None, log.read_text()
        yield Served(workspace, re.search(r"http://\S+", log.read_text())[0])
    finally:
        up.terminate()
        up.wait(60)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A server takes long to start, so all the tests that share one run in the same process."""
    for item in items:
        for server in {"served", "demo"}.intersection(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group(server))
