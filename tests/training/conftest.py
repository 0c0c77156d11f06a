import json
import random
import shutil
import subprocess
import sys

import pytest

from training.pretrain import pretrain
from training.settings import TrainSettings

WORDS = {
    "women": "she wrote a long letter to her sister and walked out in the garden before tea",
    "gothic": "the pale count crept down a ruined stair while wolves howled at midnight",
}
SMALL = {
    "layers": 2,
    "width": 32,
    "heads": 2,
    "context": 32,
    "batch": 4,
    "tokens": 128 * 24,
    "evaluations": 3,
    "val_tokens": 512,
    "device": "cpu",
    "precision": "fp32",
    "compile": False,
    "threads": 1,
}


def prose(shelf, seed, sentences):
    words, pick = WORDS[shelf].split(), random.Random(seed)
    starts = [pick.randrange(len(words) - 5) for _ in range(sentences)]
    return "\n\n".join(" ".join(words[n : n + 6]).capitalize() + "." for n in starts)


def write_build(folder, books=None):
    """Books are (shelf, split, text)."""
    books = books or [
        *(("women", "train", prose("women", n, 60)) for n in range(4)),
        ("gothic", "train", prose("gothic", 4, 60)),
        ("women", "val", prose("women", 5, 20)),
        ("gothic", "val", prose("gothic", 6, 20)),
        ("women", "test", "Zzyzx zzyzx zzyzx. " * 200),
    ]
    folder.mkdir(parents=True)
    corpus, rows = b"", []
    for n, (shelf, split, text) in enumerate(books):
        rows.append(
            {
                "book_id": f"file:{n}",
                "title": f"Book {n}",
                "authors": [f"Author of {shelf}"],
                "shelf": shelf,
                "split": split,
                "origin": "synthetic",
                "rights": "unknown",
                "words": len(text.split()),
                "fields": {"level": n % 2},
                "start": len(corpus),
                "end": len(corpus) + len(text.encode()),
            }
        )
        corpus += text.encode() + b"\n\n"
    (folder / "corpus.txt").write_bytes(corpus)
    (folder / "documents.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    about = {"format": 1, "id": folder.name, "name": "stories", "language": "en"}
    (folder / "build.json").write_text(json.dumps(about))
    return folder


class Workspace:
    def __init__(self, folder):
        self.folder, self.events = folder, []

    def build(self, name="one", books=None):
        build = write_build(self.folder / "builds" / name, books)
        (self.folder / "latest").unlink(missing_ok=True)
        (self.folder / "latest").symlink_to(f"builds/{name}")
        return build

    def run(self, name="run"):
        return self.folder / "runs" / name

    def settings(self, **changes):
        return TrainSettings(**SMALL).override(changes)

    def train(self, name="run", report=None, **changes):
        return pretrain(
            self.folder / "latest",
            self.run(name),
            self.settings(**changes),
            cache=self.folder / "cache",
            report=report or self.events.append,
        )

    def final_weights(self, name="run"):
        from training.checkpoints import read_weights
        from training.runs import Run

        return read_weights(Run(self.run(name)), None)[0]

    def launch(self, name="run", launcher=(), **changes):
        """The same run as `train`, in a process of its own."""
        options = [f"--set={key}={json.dumps(value)}" for key, value in (SMALL | changes).items()]
        command = [sys.executable, "-P", *launcher, "-m", "training", f"--name={name}", *options]
        return subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, text=True)


@pytest.fixture
def space(tmp_path):
    workspace = Workspace(tmp_path / "workspace")
    workspace.build()
    return workspace


@pytest.fixture(scope="session")
def trained_once(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("trained"))
    workspace.build()
    workspace.train(tokens=128 * 90)
    return workspace.folder


@pytest.fixture
def trained(trained_once, tmp_path):
    """A workspace with a finished run named "run", with checkpoints at steps 30, 60 and 90."""
    return Workspace(shutil.copytree(trained_once, tmp_path / "trained", symlinks=True))
