"""What is measured of free replies, and the groups that prompts are reported in."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from training.conversation.messages import fold, words
from training.probing.results import Asked

# Two words in common are mostly chance: "do you", "of the".
ECHO_WORDS = 3


@dataclass(frozen=True)
class Measures:
    replies: int
    words: float
    """The mean length."""
    stopped: float
    """The share that have some text and end by themselves."""
    distinct: float
    echo: float
    """The share of all their words that repeat a run of the prompt's."""
    expected: float | None
    """Where the prompt lists words to expect, the share that have one."""
    copied: float | None
    """The share of all their words that are copied from the corpus."""


def measure(asked: Sequence[Asked], checkpoint: str) -> Measures | None:
    """Of the prompts without choices, whose replies are meant to repeat nothing. None if none."""
    pairs = [(one.prompt, one.answers[checkpoint]) for one in asked if not one.prompt.choices]
    if not pairs:
        return None
    answers = [answer for _, answer in pairs]
    lengths = [len(words(answer.text)) for answer in answers]
    total = max(1, sum(lengths))
    hits = [has_any(answer.text, prompt.expect) for prompt, answer in pairs if prompt.expect]
    copied = [a.copied * n for a, n in zip(answers, lengths, strict=True) if a.copied is not None]
    return Measures(
        replies=len(answers),
        words=fmean(lengths),
        stopped=fmean(answer.stopped and bool(answer.text) for answer in answers),
        distinct=len({fold(answer.text) for answer in answers}) / len(answers),
        echo=sum(echoed_words(prompt.text, answer.text) for prompt, answer in pairs) / total,
        expected=fmean(hits) if hits else None,
        copied=sum(copied) / total if copied else None,
    )


def echoed_words(prompt: str, reply: str) -> int:
    """Those of the reply inside a run of three of the prompt's, or of all of a shorter prompt's."""
    heard, said = words(prompt), words(reply)
    size = min(ECHO_WORDS, len(heard))
    runs = {tuple(heard[at : at + size]) for at in range(len(heard) - size + 1)}
    starts = [at for at in range(len(said)) if tuple(said[at : at + size]) in runs]
    return len({at + n for at in starts for n in range(size)})


def has_any(reply: str, phrases: Sequence[str]) -> bool:
    """As whole words, whatever the case: "tea" is not in "steady"."""
    return any(f" {fold(phrase)} " in f" {fold(reply)} " for phrase in phrases)


def by_tag(asked: Sequence[Asked]) -> dict[str, list[Asked]]:
    """A prompt counts under each of its tags."""
    groups = defaultdict(list)
    for one in asked:
        for tag in dict.fromkeys(one.prompt.tags):
            groups[tag].append(one)
    return dict(groups)


def by_level(asked: Sequence[Asked]) -> dict[str, list[Asked]]:
    """Numbered levels in order, and named ones as the file has them."""
    groups = defaultdict(list)
    for one in asked:
        if one.prompt.level is not None:
            groups[re.sub(r"^(\d+)\.0$", r"\1", one.prompt.level)].append(one)
    numbered = all(level.isdecimal() for level in groups)
    return {level: groups[level] for level in (sorted(groups, key=int) if numbered else groups)}
