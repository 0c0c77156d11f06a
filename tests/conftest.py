import contextlib
import os
import random
import re
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
import requests
from hypothesis import settings
from typer.testing import CliRunner

from corpus.building import Build
from corpus.workspace import Workspace

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

PEOPLE = "the miller|her aunt|the curate|a widow|his sister|the carrier|an old soldier|the cook"
DEEDS = "carried|found|mended|painted|sold|borrowed|hid|admired|forgot|counted|washed|opened"
KINDS = "heavy|narrow|yellow|broken|plain|curious|small|wooden|faded|handsome|dusty|new"
THINGS = "basket|letter|lantern|cloak|ladder|kettle|saddle|picture|blanket|drawer|bonnet|clock"
PLACES = "garden|kitchen|market|orchard|chapel|stable|meadow|cellar|harbour|parlour|lane|mill"
TIMES = "before dawn|after supper|on Sunday|in the rain|at noon|that winter|by candle|at last"


def _prose(seed, words):
    """Paragraphs of plain English. Texts with different seeds share no passage."""
    pick = random.Random(seed)

    def clause():
        who, did, kind, thing, place, when = (
            pick.choice(part.split("|")) for part in (PEOPLE, DEEDS, KINDS, THINGS, PLACES, TIMES)
        )
        return f"{who} {did} the {kind} {thing} in the {place} {when}"

    paragraphs, count = [], 0
    while count < words:
        sentences = [f"{clause()}, and {clause()}." for _ in range(pick.randint(2, 4))]
        paragraphs.append(" ".join(sentence[0].upper() + sentence[1:] for sentence in sentences))
        count += len(paragraphs[-1].split())
    return "\n\n".join(paragraphs)


class InProcess:
    map = staticmethod(map)


def _build_workspace(folder, recipe=None, files=None, **options):
    """The stages of `bookloom build`, in this process and without Prefect."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in ((files or {}) | ({"recipe.toml": recipe} if recipe else {})).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    build = Build(folder, **options)
    with build.lock(print):
        batches = build.select()
        build.require_books()
        for batch in batches:
            build.fetch(batch)
            build.clean(batch, InProcess())
        if build.take_stock():
            build.assemble(build.deduplicate())
        build.publish()
    return build.workspace


def _run_cli(folder, *args, input=None):
    """A command in this process. An error for the user is in `.output`, as in a terminal."""
    from bookloom.cli import app

    with contextlib.chdir(folder):
        return CliRunner().invoke(app, list(map(str, args)), input=input, catch_exceptions=False)


@pytest.fixture(scope="session")
def prose():
    return _prose


@pytest.fixture(scope="session")
def build_workspace():
    return _build_workspace


@pytest.fixture(scope="session")
def run_cli():
    return _run_cli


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
        reply = requests.post(f"{self.url}/api/{path}", json=body, timeout=60)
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
def served(tmp_path_factory):
    root = tmp_path_factory.mktemp("served") / "my études"
    recipe = '[[shelf]]\nname = "mine"\nfiles = ["typed/*.txt"]\n'
    books = {f"typed/{n}.txt": _prose(n, 1500) for n in range(4)}
    workspace = _build_workspace(root, recipe, books)
    log = root.parent / "up.log"
    with log.open("w") as out:
        up = _start("bookloom", "up", "--pool", "box", cwd=root, stdout=out)
    try:
        _wait_for(lambda: "Ctrl-C" in log.read_text() or up.poll() is not None)
        assert up.poll() is None, log.read_text()
        yield Served(workspace, re.search(r"http://\S+", log.read_text())[0])
    finally:
        up.send_signal(signal.SIGINT)
        up.wait(60)
