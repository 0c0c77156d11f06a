import os
import signal

import pytest
from distributed import Client, LocalCluster

from cleaners.errors import CurationError
from corpus.building import Build
from corpus.cleaning import Job, run_job

RECIPE = '[[shelf]]\nname = "mine"\nfiles = "typed"\n'


def test_a_cluster_that_loses_a_worker_gives_the_same_corpus(
    served, tmp_path, build_workspace, prose, wait_for
):
    books = {f"typed/{n}.txt": prose(n, 3000) for n in range(30)}
    alone = build_workspace(tmp_path / "alone", RECIPE, books)
    shared = tmp_path / "shared"
    shared.mkdir()
    (shared / "typed").symlink_to(alone.root / "typed")
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as cluster, Client(cluster) as client:
        pids = client.run(os.getpid)
        (shared / "recipe.toml").write_text(f'dask = "{cluster.scheduler_address}"\n{RECIPE}')
        run = served.launch("build-corpus/default", workspace=str(shared))
        busy = wait_for(lambda: [name for name, jobs in client.processing().items() if jobs])
        os.kill(pids[busy[0]], signal.SIGKILL)
        assert served.outcome(run)["type"] == "COMPLETED"
    assert (shared / "latest").resolve().name == alone.build().name
    assert (shared / "latest/corpus.txt").read_bytes() == (alone.latest / "corpus.txt").read_bytes()


def test_a_worker_with_other_code_refuses_the_job(tmp_path, build_workspace, prose, monkeypatch):
    workspace = build_workspace(tmp_path, RECIPE, {"typed/a.txt": prose(1, 300)})
    build = Build(tmp_path)
    build.fetch(*build.select())
    job = Job.of(build.sources[0], build.recipe, workspace.cache)
    monkeypatch.setattr("corpus.cleaning.code_hash", lambda: "another")
    with pytest.raises(CurationError, match="another version of bookloom"):
        run_job(job)
