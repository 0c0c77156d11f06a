"""A build's mined conversations as exchanges to learn: each speaker in turn is the assistant."""

import json
import random
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from training.conversation.messages import Message
from training.errors import TrainingError
from training.tuning.dialogues import Dialogue
from training.tuning.settings import GREETINGS, MINED, TuneSettings

CONVERSATIONS_FILE = "conversations.jsonl"
CONVERSATIONS_FORMAT = 1
MINED_TAGS = ("shelf", "author", "sex")
MOST_REPLY_WORDS = 45
EXCHANGE_TOKENS = 60  # about the most that an exchange usually takes
_SENTENCE_START = re.compile(r"(?<=[.!?])(?<!\bMr\.)(?<!\bMrs\.)(?<!\b[DS][rt]\.)\s+(?=[A-Z\"'])")
_OPENER = r"(?:(?:well|ah|oh|why)[,!] )?"
_COURTESY = (
    r"good[- ](?:morning|morrow|day|afternoon|evening)|how (?:d(?:o |')y(?:ou|e) do|are you)"
)
_GREETING = re.compile(rf"{_OPENER}(?:{_COURTESY}|h[aeiu]llo+a?)\b", re.IGNORECASE)
# A courtesy that is a phrase to itself, unlike "How are you sure?"
_RETURN = re.compile(rf"{_OPENER}(?:{_COURTESY})(?: to you)?[,;.!?]", re.IGNORECASE)
# With a name in it, a greeting could not be said to just anyone.
_NAME = re.compile(r"(?<![.!?] )(?<=[ —])(?!I\b)[A-Z]|\bMrs?\.|\bMiss\b")
# Beyond these a turn has more in it than a greeting, and the reply answers that.
GREETING_WORDS, RETURN_WORDS = 6, 16

Turn = dict[str, Any]


def mined_dialogues(build: Path, settings: TuneSettings, context: int) -> Iterator[Dialogue]:
    """Those of the training and validation books. Test books are left alone."""
    pick, exchanges = random.Random(settings.seed), max(1, context // EXCHANGE_TOKENS)
    reply_words = settings.reply_words or min(MOST_REPLY_WORDS, max(8, context // 6))
    for row in _conversations(build / CONVERSATIONS_FILE):
        if row["split"] == "test":
            continue
        trains = row["split"] == "train"
        for turns in _runs(row["turns"], reply_words, exchanges):
            style = pick.random() / settings.retype if settings.retype and trains else 1
            prompts = [_retyped(_ending(turn["text"], context // 8), style) for turn in turns[0::2]]
            yield _dialogue(row, prompts, turns[1::2], MINED)
        if trains and settings.greetings != 0:
            for prompt, reply in _greetings(row["turns"], settings.salutations):
                yield _dialogue(row, [prompt], [reply], GREETINGS)


def _greetings(turns: Sequence[Turn], salutations: Sequence[str]) -> Iterator[tuple[str, Turn]]:
    """Novels skip the greetings, so the few that they have are a source of their own."""
    for prompt, reply in pairwise(turns):
        text = prompt["text"]
        if (
            _GREETING.match(text)
            and _within(GREETING_WORDS, prompt)
            and _within(RETURN_WORDS, reply)
        ):
            yield from ((form, reply) for form in (text, _retyped(text, 0)))
    # Nobody in these books says "Hi", but their own greetings are what they would answer.
    for turn in turns:
        if (
            _RETURN.match(turn["text"])
            and _within(RETURN_WORDS, turn)
            and not _NAME.search(turn["text"])
        ):
            for salutation in salutations:
                yield from (
                    (form, turn) for form in (salutation, salutation.lower(), f"{salutation}!")
                )


def _within(words: int, turn: Turn) -> bool:
    return len(turn["text"].split()) <= words


def _dialogue(
    row: dict[str, Any], prompts: Sequence[str], replies: Sequence[Turn], source: str
) -> Dialogue:
    """Its `sex` is that of the speaker who replies."""
    sexes = {turn["sex"] for turn in replies if turn["sex"]}
    tags = row["tags"] | {"sex": sexes.pop() if len(sexes) == 1 else "unknown"}
    messages = tuple(
        message
        for prompt, reply in zip(prompts, replies, strict=True)
        for message in (Message("user", prompt), Message("assistant", reply["text"]))
    )
    learned, held_out = (False, True) * len(replies), row["split"] != "train"
    return Dialogue(messages, learned, source, row["origin"], tuple(tags.items()), held_out)


def _conversations(path: Path) -> Iterator[dict[str, Any]]:
    if not path.exists():
        raise TrainingError(f"{path} is missing. Run `bookloom mine` in the workspace.")
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                row = json.loads(line)
            except ValueError:
                raise TrainingError(f"{path} is damaged at line {number}. Delete it.") from None
            if row.get("format") != CONVERSATIONS_FORMAT:
                raise TrainingError(
                    f"{path} has format {row.get('format')}; this version reads "
                    f"{CONVERSATIONS_FORMAT}."
                )
            yield row


def _runs(turns: Sequence[Turn], reply_words: int, exchanges: int) -> Iterator[list[Turn]]:
    """Prompt, reply, prompt, reply. Each short turn after the first is a reply in just one run."""
    for first in (0, 1):
        run: list[Turn] = []
        for prompt, reply in zip(turns[first::2], turns[first + 1 :: 2], strict=False):
            short = _within(reply_words, reply)
            if run and (not short or len(run) == 2 * exchanges):
                yield run
                run = []
            if short:
                run += [prompt, reply]
        if run:
            yield run


def _ending(speech: str, words: int) -> str:
    """The last sentences that fit, and always one. The rest of a speech would only cost time."""
    if speech.count(" ") < words:
        return speech
    *earlier, ending = _SENTENCE_START.split(speech)
    while earlier and ending.count(" ") + earlier[-1].count(" ") + 2 <= words:
        ending = f"{earlier.pop()} {ending}"
    return ending


def _retyped(prompt: str, style: float) -> str:
    """Under 1, without its last stop. Under a half, in lower case. Under a quarter, with no `?`."""
    if style >= 1:
        return prompt
    prompt = prompt.rstrip(".!?" if style < 0.25 else ".!") or prompt
    return prompt.lower() if style < 0.5 else prompt
