import json
import shutil
import subprocess
import sys

import pytest
import torch

from training.events import Evaluation
from training.pack import pack
from training.runs import Run
from training.sampling import load_writer

# The packed code, with what a bare machine lacks made impossible to import.
BARE = """
import runpy, sys
sys.path.insert(0, ".")
for name in "prefect duckdb polars gguf typer corpus cleaners bookloom bs4".split():
    sys.modules[name] = None
runpy.run_module("training", run_name="__main__")
"""


def train_elsewhere(space, name, settings, box):
    pack(space.folder / "latest", space.run(name), settings, box / "job.tar.gz")
    subprocess.run(["tar", "xzf", "job.tar.gz"], cwd=box, check=True)
    subprocess.run([sys.executable, "-P", "-c", BARE], cwd=box / name, check=True)
    shutil.copytree(box / name / "runs" / name, space.run(name), dirs_exist_ok=True)


def test_a_packed_run_trains_on_a_bare_machine_and_comes_back(trained, tmp_path):
    turns = [{"text": text, "sex": None} for text in ("Tea?", "In the garden.")]
    row = {"format": 1, "split": "train", "origin": "proofread", "tags": {}, "turns": turns}
    (trained.folder / "latest/conversations.jsonl").write_text(json.dumps(row))
    settings = {"start_from": "run:30", "conversations": 0.5}
    train_elsewhere(trained, "away", trained.settings(**settings), tmp_path)
    assert Run(trained.run("away")).record().started_from == "run:30"
    assert load_writer(trained.run("away")).write("She").startswith("She ")
    assert trained.train("away", **settings).already_finished


def test_a_stopped_run_travels_with_its_own_build(space, tmp_path):
    def interrupt(event):
        if isinstance(event, Evaluation):
            raise KeyboardInterrupt

    space.train("unbroken")
    with pytest.raises(KeyboardInterrupt):
        space.train(report=interrupt)
    space.build("two", [("women", "train", "Other words. " * 50), ("women", "val", "Words.")])
    train_elsewhere(space, "run", space.settings(), tmp_path)
    torch.testing.assert_close(
        space.final_weights(), space.final_weights("unbroken"), atol=1e-2, rtol=0
    )
