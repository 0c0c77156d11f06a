import json
import shutil

import pytest

from training.conversation.grades import Grade, GradeLog
from training.conversation.messages import Message
from training.conversation.template import Template
from training.runs import Run
from training.tokenizer import train_tokenizer
from training.tuning.settings import TuneSettings
from training.tuning.tune import tune

ANSWERS = {
    "Will you take tea?": "With pleasure, madam.",
    "Where is the count?": "Down the ruined stair.",
    "Who wrote the letter?": "Her sister did.",
}
QUICK = {"threads": 1, "device": "cpu", "precision": "fp32", "evaluations": 1}
TINY = {"layers": 1, "width": 32, "heads": 2, "context": 48, "tokenizer": "char"}


def rows_text(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


class Bench:
    """A workspace to tune in."""

    answers = ANSWERS

    def __init__(self, root):
        self.root, self.events, self.log = root, [], GradeLog(root / "grades")
        root.mkdir(exist_ok=True)

    def run(self, name):
        return Run(self.root / "runs" / name)

    def write(self, name="talk.jsonl", answers=ANSWERS, **extra):
        rows = (
            {"messages": [{"role": "user", "content": q}, {"role": "assistant", "content": a}]}
            for q, a in answers.items()
        )
        (self.root / name).write_text(rows_text(row | extra for row in rows))
        return {"file": name, "origin": "human"}

    def mine(self, *conversations, split="train", origin="proofread", shelf="women"):
        """Adds to the build's conversations. A turn is its text, or its text and a sex."""
        (self.root / "latest").mkdir(exist_ok=True)
        row = {"format": 1, "split": split, "origin": origin, "tags": {"shelf": shelf}}
        with (self.root / "latest" / "conversations.jsonl").open("a") as file:
            for turns in conversations:
                pairs = ((turn, None) if isinstance(turn, str) else turn for turn in turns)
                said = [{"text": text, "sex": sex} for text, sex in pairs]
                file.write(rows_text([row | {"turns": said}]))

    def grade(self, prompt, candidate, rating, text=None, **more):
        messages = (Message("user", prompt),)
        shown = Grade(messages=messages, checkpoint="chat:1", candidate=candidate, **more)
        self.log.append(shown, shown.rated(rating, text))

    def tune(self, name="tuned", report=None, allow_synthetic=False, **changes):
        build = self.root / "latest"
        return tune(
            self.root,
            TuneSettings(**QUICK).override({"batch": 4} | changes),
            name,
            build if (build / "conversations.jsonl").exists() else None,
            allow_synthetic=allow_synthetic,
            report=report or self.events.append,
        )

    def from_scratch(self, name="chat", **changes):
        return self.tune(name, **{"from_scratch": True, "tokens": 200} | TINY | changes)


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path / "bench")


@pytest.fixture
def based(trained):
    """With a base model named "run"."""
    return Bench(trained.folder)


@pytest.fixture(scope="session")
def talking_once(tmp_path_factory):
    bench = Bench(tmp_path_factory.mktemp("talking"))
    bench.from_scratch(source=[bench.write()], tokens=9000)
    return bench.root


@pytest.fixture
def talking(talking_once, tmp_path):
    """With a run named "chat", which has learned `answers` by heart."""
    return Bench(shutil.copytree(talking_once, tmp_path / "talking"))


@pytest.fixture(scope="session")
def template():
    """A token for each character, so that a mask can be read."""
    text = "".join(map(chr, range(32, 127)))
    return Template(train_tokenizer([text], len(text), "char", 400))
