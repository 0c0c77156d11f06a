"""Commands that start a server of their own, in one workspace: the demo's."""

import os
import signal
import socket
import sqlite3
from contextlib import closing
from importlib.resources import files

import psutil
import pytest

from corpus.workspace import Workspace
from flows.environment import usual_port


def left_running(workspace):
    found = psutil.process_iter(["cwd", "status"])
    inside = [p for p in found if (p.info["cwd"] or "").startswith(str(workspace.root))]
    return [process for process in inside if process.info["status"] != psutil.STATUS_ZOMBIE]


@pytest.fixture(scope="module")
def demo(tmp_path_factory, start):
    folder = tmp_path_factory.mktemp("demo") / "démo [1]"
    folder.mkdir()
    (folder / "mirror").symlink_to(files("bookloom.demo") / "mirror")
    recipe = (files("bookloom.demo") / "recipe.toml").read_text()
    (folder / "recipe.toml").write_text(recipe.replace("minutes = 0.5", "minutes = 0.02"))
    cloud = {"PREFECT_API_URL": "http://127.0.0.1:9/cloud", "PREFECT_API_KEY": "a key"}
    c_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    process = start("bookloom", "demo", folder, env=os.environ | cloud | c_locale)
    output, _ = process.communicate(timeout=300)
    assert process.returncode == 0, output
    return Workspace(folder), output


def test_the_demo_finds_what_was_planted(demo, rows):
    workspace, output = demo
    assert rows(workspace, "SELECT status, cause, books FROM funnel ORDER BY ALL") == [
        ("dropped", "duplicate", 1),
        ("dropped", "language", 1),
        ("kept", None, 5),
        ("review", "co-author", 1),
    ]
    corpus = (workspace.latest / "corpus.txt").read_text()
    for junk in ("Gutenberg", "Produced", "Illustration", "CHAPTER", "Note", "wiU", "tbe", "_"):
        assert junk not in corpus
    assert "who will come" in corpus
    for shown in ("5  kept", "wiU", "writes: The old woman", "bookloom init"):
        assert shown in output


def test_every_task_is_recorded_and_no_process_is_left(demo):
    workspace, _ = demo
    with closing(sqlite3.connect(workspace.prefect_home / "prefect.db")) as database:
        states = database.execute("SELECT state_type, count(*) FROM task_run GROUP BY 1").fetchall()
    assert states == [("COMPLETED", 9)]
    assert not left_running(workspace)


def read_until(process, text):
    assert any(text in line for line in process.stdout), f"it never said {text!r}"


def test_a_build_whose_server_dies_finishes_the_corpus_and_says_so(demo, start):
    workspace, _ = demo
    before = workspace.build()
    workspace.recipe.write_text(workspace.recipe.read_text() + '[clean]\nkeep = ["heading"]\n')
    with start("bookloom", "build", cwd=workspace.root) as build:
        read_until(build, "Selected")
        [server] = [p for p in left_running(workspace) if "flows.server" in p.cmdline()]
        server.kill()
        output, _ = build.communicate(timeout=200)
    assert build.returncode == 1
    assert "The Prefect server went away" in output
    assert "The work goes on" in output
    assert not {"Traceback", "ERROR", "logging"} & set(output.split())
    assert workspace.build() != before


@pytest.mark.skipif(
    not hasattr(psutil.Process, "rlimit"), reason="only Linux limits a live process"
)
def test_a_server_that_can_write_no_more_ends_the_build_in_one_line(demo, start):
    workspace, _ = demo
    with start("bookloom", "build", cwd=workspace.root) as build:
        read_until(build, "Selected")
        [server] = [p for p in left_running(workspace) if "flows.server" in p.cmdline()]
        server.rlimit(psutil.RLIMIT_FSIZE, (0, 0))
        output, _ = build.communicate(timeout=200)
    assert build.returncode == 1
    assert output.splitlines()[-1].startswith("Error: The Prefect server failed")
    assert "Traceback" not in output
    assert not left_running(workspace)


def test_a_damaged_prefect_database_is_named_with_its_mend(tmp_path, start):
    (tmp_path / "recipe.toml").write_text('[[shelf]]\nname = "mine"\nfiles = "typed"\n')
    (tmp_path / ".prefect").mkdir()
    (tmp_path / ".prefect/prefect.db").write_bytes(b"noise" * 2000)
    output, _ = start("bookloom", "build", cwd=tmp_path).communicate(timeout=200)
    assert "file is not a database" in output
    assert f"delete {tmp_path.resolve() / '.prefect'}" in output


def test_no_process_outlives_a_killed_build(demo, start, wait_for):
    workspace, _ = demo
    workspace.recipe.write_text(workspace.recipe.read_text().replace('"demo"', '"again"'))
    for entry in workspace.cache.glob("clean/*/checksum"):
        entry.unlink()
    with start("bookloom", "build", cwd=workspace.root) as build:
        read_until(build, "Cleaned")
        assert len(left_running(workspace)) >= 3  # the command, its server and a worker
        build.send_signal(signal.SIGKILL)
    wait_for(lambda: not left_running(workspace), 60)


def test_up_moves_from_a_port_in_use_and_killing_it_stops_its_runs(demo, start, wait_for):
    workspace, _ = demo
    with (
        socket.create_server(("127.0.0.1", usual_port(workspace))),
        start("bookloom", "up", cwd=workspace.root) as up,
    ):
        try:
            read_until(up, "Ctrl-C")
            settings = ("-p", "name=long", "-p", "minutes=10", "-p", 'settings={"epochs": 9999}')
            command = ("prefect", "deployment", "run", "pretrain/default", *settings)
            with start(*command, cwd=workspace.root) as queuing:  # finds it by prefect.toml
                assert queuing.wait(120) == 0, queuing.stdout.read()
            read_until(up, "tokens/s")  # long before its first evaluation saves it
        finally:
            up.kill()
        wait_for(lambda: not left_running(workspace), 30)
    assert (workspace.runs / "long/checkpoints/resume.safetensors").exists()
