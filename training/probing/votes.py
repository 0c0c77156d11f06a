"""Blind votes between the replies of a probe. The log is only ever appended to."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from training.conversation.logs import append_rows, read_appended
from training.errors import TrainingError
from training.probing.results import Probe

FORMAT = 1


class Option(NamedTuple):
    text: str
    checkpoints: tuple[str, ...]
    """All that gave this reply."""


def ballot(probe: Probe, number: int) -> list[Option]:
    """The distinct replies to `probe.asked[number]`, in an order that tells nothing."""
    givers = defaultdict(list)
    for checkpoint, answer in probe.asked[number].answers.items():
        givers[answer.text].append(checkpoint)
    options = [Option(text, tuple(givers[text])) for text in sorted(givers)]
    random.Random(repr(options)).shuffle(options)
    return options


def record_vote(grades: Path, probe: Probe, number: int, winners: Sequence[str]) -> None:
    """No winners is a tie. Returns once it is on the disk, and replaces an earlier vote."""
    if number not in range(len(probe.asked)) or not set(winners) <= set(probe.checkpoints):
        raise TrainingError(f"Probe {probe.id} has no such prompt or checkpoint.")
    row = {
        "format": FORMAT,
        "at": datetime.now(UTC).isoformat(timespec="seconds"),
        "probe": probe.id,
        "number": number,
        "prompt": probe.asked[number].prompt.text,
        "winners": list(winners),
    }
    append_rows(grades / "votes.jsonl", row)


def read_votes(grades: Path, probe: Probe) -> dict[int, list[str]]:
    """The winners of each prompt that has been voted on."""
    rows, _ = read_appended(grades / "votes.jsonl")
    wanted = probe.id
    return {row["number"]: row["winners"] for row in rows if row.get("probe") == wanted}


def open_ballots(grades: Path, probe: Probe) -> list[int]:
    """The prompts still to vote on. Those with choices, or with one reply, need no vote."""
    voted = read_votes(grades, probe)
    return [
        number
        for number, one in enumerate(probe.asked)
        if number not in voted and not one.prompt.choices and len(ballot(probe, number)) > 1
    ]


def tally(grades: Path, probe: Probe) -> tuple[dict[str, int], int]:
    """Each checkpoint's wins, and the number of ties."""
    votes = read_votes(grades, probe).values()
    wins = Counter(checkpoint for winners in votes for checkpoint in winners)
    return {name: wins[name] for name in probe.checkpoints}, sum(not winners for winners in votes)
