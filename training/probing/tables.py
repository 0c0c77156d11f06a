"""A probe as tables of text, for the terminal and for the Prefect UI."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from training.probing.choices import outcome, score_choices
from training.probing.measures import by_level, by_tag, measure
from training.probing.results import Asked, Probe

MOST_LEFT_OUT = 8  # named one by one


class Table(NamedTuple):
    title: str
    columns: list[str]
    rows: list[list[str]]


def reply_tables(probe: Probe) -> Iterator[Table]:
    """The replies side by side, a table for each set of tags."""
    groups = defaultdict(list)
    for one in probe.asked:
        row = [one.prompt.text, *(_shown(one, name) for name in probe.checkpoints)]
        groups[", ".join(one.prompt.tags) or "no tag"].append(row)
    for title, rows in groups.items():
        yield Table(title, ["prompt", *probe.checkpoints], rows)


def score_tables(probe: Probe) -> Iterator[Table]:
    shares = ["stopped", "distinct", "echo", "expected", "copied"]
    if rows := [
        [tag, name, str(m.replies), f"{m.words:.1f}", *(_percent(getattr(m, s)) for s in shares)]
        for tag, asked in [("all", list(probe.asked)), *by_tag(probe.asked).items()]
        for name in probe.checkpoints
        if (m := measure(asked, name))
    ]:
        yield Table("Replies", ["tag", "checkpoint", "replies", "words", *shares], rows)
    counts, shares = ["right", "wrong", "abstained"], ["accuracy", "honesty", "calibration"]
    if rows := [
        [level, name]
        + [str(getattr(scores, count)) for count in counts]
        + [_percent(getattr(scores, share)) for share in shares]
        for level, asked in [("all", list(probe.asked)), *by_level(probe.asked).items()]
        for name in probe.checkpoints
        if (scores := score_choices(asked, name))
    ]:
        yield Table("Choices", ["level", "checkpoint", *counts, *shares], rows)


def left_out_note(probe: Probe) -> str:
    """Empty if every prompt was asked."""
    named = [f'"{text.splitlines()[0]}" ({why})' for text, why in probe.left_out.items()]
    more = f" and {len(named) - MOST_LEFT_OUT:,} more" if len(named) > MOST_LEFT_OUT else ""
    return f"Left out: {', '.join(named[:MOST_LEFT_OUT])}{more}." if named else ""


def _shown(asked: Asked, checkpoint: str) -> str:
    answer = asked.answers[checkpoint]
    notes = [] if answer.stopped else ["[cut off]"]
    notes += [f"[{outcome(asked, checkpoint)}]"] if asked.prompt.choices else []
    return " ".join([answer.text, *notes])


def _percent(share: float | None) -> str:
    return "" if share is None else f"{share:.0%}"
