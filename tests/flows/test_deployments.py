"""The flows as users run them: through `bookloom up`, the `prefect` command and a worker."""

import json
import signal
import socket

import pytest
import requests

from corpus.summary import Summary

SMALL = {"layers": 1, "width": 32, "heads": 2, "context": 32, "batch": 4, "threads": 1}
RECIPE = '[[shelf]]\nname = "mine"\nfiles = "typed"\n'


def test_a_build_trains_downstream_and_runs_none_of_the_workspaces_code(served, prose, wait_for):
    (served.root / "corpus").mkdir()
    for name in ("training.py", "corpus/__init__.py"):
        (served.root / name).write_text(f"open({str(served.root / 'ran')!r}, 'w')")
    (served.root / "typed/new.txt").write_text(prose(99, 900))
    settings = "".join(f"{key} = {value}\n" for key, value in (SMALL | {"tokens": 1024}).items())
    with served.workspace.recipe.open("a") as recipe:
        recipe.write(f"[pretrain]\nevaluations = 2\n{settings}")

    result = served.run(
        "prefect", "deployment", "run", "build-corpus/default", "-p", "pretrain=true", "--watch"
    )

    assert result.returncode == 0, result.stdout
    assert not (served.root / "ran").exists()
    assert Summary.of_build(served.workspace.build()).books == 5
    [metrics] = served.workspace.runs.glob("run-*/metrics.jsonl")
    assert json.loads(metrics.read_text().splitlines()[-1])["tokens"] == 1024
    pages = {page["key"]: page["data"] for page in served.api("artifacts/latest/filter")}
    assert "5 books" in pages["funnel"]
    assert "data:image/svg+xml" in pages["loss-curve"]
    assert pages["cleaning"] == pages["training"] == 100
    stages = {"Select books", "Clean books", "Assemble corpus", "Train tokenizer and model"}
    wait_for(lambda: stages <= {task["name"] for task in served.api("task_runs/filter")})


def test_cancel_saves_a_run_on_a_pool_worker_in_another_folder(
    served, tmp_path, build_workspace, prose, wait_for
):
    workspace = build_workspace(tmp_path / "box", RECIPE, {"typed/a.txt": prose(1, 3000)})
    (elsewhere := tmp_path / "elsewhere").mkdir()
    env = {
        "PATH": "",
        "PREFECT_API_URL": f"{served.url}/api",
        "PREFECT_HOME": str(elsewhere),
        "PREFECT_WORKER_QUERY_SECONDS": "1",
        "DO_NOT_TRACK": "1",
    }
    settings = SMALL | {"tokens": 128 * 20_000, "evaluations": 1000}
    run = served.launch("pretrain/box", workspace=str(workspace.root), name="r", settings=settings)
    with (tmp_path / "worker.log").open("w") as log:
        options = {"cwd": elsewhere, "env": env, "stdout": log}
        worker = served.start("prefect", "worker", "start", "--pool", "box", **options)
    try:
        wait_for(lambda: (workspace.runs / "r/metrics.jsonl").exists())
        served.api(f"flow_runs/{run}/set_state", state={"type": "CANCELLING"})
        assert served.outcome(run)["type"] == "CANCELLED"
        wait_for(lambda: "The same command resumes" in (tmp_path / "worker.log").read_text(), 40)
    finally:
        worker.send_signal(signal.SIGINT)
        worker.wait(60)


def test_a_batch_whose_download_is_spoilt_is_fetched_again(served, tmp_path, mirror, prose):
    for n in (1, 2):
        mirror.add(n, f"Tale {n}", prose(n, 400))
    mirror.faults["pg2.txt"] = [lambda reply: reply.answer(200, b"The", Content_Length=999)]
    (tmp_path / "recipe.toml").write_text(mirror.recipe(at=[mirror.url]))
    run = served.launch("build-corpus/default", workspace=str(tmp_path))
    assert served.outcome(run)["type"] == "COMPLETED"
    assert Summary.of_build(tmp_path / "latest").books == 2
    asked = [path.rpartition("/")[2] for path, _ in mirror.requests]
    assert (asked.count("pg1.txt"), asked.count("pg2.txt")) == (1, 2)


def test_build_uses_the_running_server_and_fails_in_one_line(served):
    recipe = served.workspace.recipe.read_text()
    served.workspace.recipe.write_text(recipe.replace("typed/*.txt", "lost/*.txt"))
    try:
        result = served.run("bookloom", "build")
    finally:
        served.workspace.recipe.write_text(recipe)
    assert result.returncode == 1
    watch, error = result.stdout.splitlines()
    assert served.url in watch
    assert error.startswith('Error: Shelf "mine": no file matches "lost/*.txt"')


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Host": "other.example"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_the_server_refuses_other_websites(served, headers):
    url = f"{served.url}/api/flows/filter"
    assert requests.post(url, headers=headers).status_code == 403
    assert requests.post(url, headers={"Origin": served.url}).status_code == 200


def test_analytics_are_off(served):
    settings = requests.get(f"{served.url}/api/admin/settings").json()
    assert settings["server"]["analytics_enabled"] is False


def test_a_second_up_names_the_first(served, run_cli, monkeypatch):
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    result = run_cli(served.root, "up")
    assert result.exit_code == 1
    assert f"already running at {served.url}" in result.output


def test_a_port_in_use_is_named(tmp_path, run_cli, monkeypatch):
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    run_cli(tmp_path, "init")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run_cli(tmp_path, "up", "--port", port := taken.getsockname()[1])
    assert result.exit_code == 1
    assert f"Port {port} cannot be used: Address already in use" in result.output
