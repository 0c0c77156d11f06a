"""A build's mined conversations as exchanges to learn: each speaker in turn is the assistant."""

import json
import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from training.conversation.messages import Message
from training.errors import TrainingError
from training.tuning.dialogues import Dialogue
from training.tuning.settings import MINED, TuneSettings

CONVERSATIONS_FILE = "conversations.jsonl"
CONVERSATIONS_FORMAT = 1
MINED_TAGS = ("shelf", "author", "sex")
# A reply answers the end of a long speech, and the rest would only cost time.
PROMPT_WORDS = 30
EXCHANGE_TOKENS = 60  # about the most that an exchange usually takes
_SENTENCE_START = re.compile(r"(?<=[.!?])(?<!\bMr\.)(?<!\bMrs\.)(?<!\b[DS][rt]\.)\s+(?=[A-Z\"'])")
_OPENER = r"(?:(?:well|ah|oh|why)[,!] )?"
_COURTESY = (
    r"good[- ](?:morning|morrow|day|afternoon|evening)|how (?:d(?:o |')y(?:ou|e) do|are you)"
)
_GREETING = re.compile(rf"{_OPENER}(?:{_COURTESY}|h[aeiu]llo+a?)\b", re.IGNORECASE)
# A courtesy that is a phrase to itself, unlike "How are you sure?"
_RETURN = re.compile(rf"{_OPENER}(?:{_COURTESY})(?: to you)?[,;.!?]", re.IGNORECASE)
_NAME = re.compile(r"(?<![.!?] )(?<=[ —])(?!I\b)[A-Z]|\bMrs?\.|\bMiss\b")
RETURN_WORDS = 16
SALUTATION_FORMS = 3  # Hello, hello and Hello!

Turn = dict[str, Any]


def mined_dialogues(build: Path, settings: TuneSettings, context: int) -> Iterator[Dialogue]:
    """Those of the training and validation books. Test books are left alone."""
    pick, exchanges = random.Random(settings.seed), max(1, context // EXCHANGE_TOKENS)
    salutations = [form for s in settings.salutations for form in (s, s.lower(), f"{s}!")]
    for row in _conversations(build / CONVERSATIONS_FILE):
        if row["split"] == "test":
            continue
        trains = row["split"] == "train"
        for turns in _runs(row["turns"], settings.reply_words, exchanges):
            style = pick.random() / settings.retype if settings.retype and trains else 1
            prompts = [_retyped(_ending(turn["text"]), style) for turn in turns[0::2]]
            weight = settings.greetings if _greets(turns[0]) else 1.0
            yield _dialogue(row, prompts, turns[1::2], weight)
        # Nobody in these books says "Hi", but their own greetings are what they would answer.
        for turn in filter(_returns_a_greeting, row["turns"] if trains else ()):
            for salutation in salutations:
                yield _dialogue(row, [salutation], [turn], settings.greetings / SALUTATION_FORMS)


def _dialogue(
    row: dict[str, Any], prompts: Sequence[str], replies: Sequence[Turn], weight: float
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
    return Dialogue(messages, learned, MINED, row["origin"], tuple(tags.items()), held_out, weight)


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


def _greets(turn: Turn) -> bool:
    return bool(_GREETING.match(turn["text"]))


def _returns_a_greeting(turn: Turn) -> bool:
    """Short, and with no name in it, so that it could be said to anyone."""
    text = turn["text"]
    return (
        bool(_RETURN.match(text)) and len(text.split()) <= RETURN_WORDS and not _NAME.search(text)
    )


def _runs(turns: Sequence[Turn], reply_words: int, exchanges: int) -> Iterator[list[Turn]]:
    """Prompt, reply, prompt, reply. Each short turn after the first is a reply in just one run."""
    for first in (0, 1):
        run: list[Turn] = []
        for prompt, reply in zip(turns[first::2], turns[first + 1 :: 2], strict=False):
            short = len(reply["text"].split()) <= reply_words
            if run and (not short or len(run) == 2 * exchanges or _greets(prompt)):
                yield run
                run = []
            if short:
                run += [prompt, reply]
        if run:
            yield run


def _ending(speech: str) -> str:
    """Its last sentences, as many as fit in PROMPT_WORDS, and always one."""
    if speech.count(" ") < PROMPT_WORDS:
        return speech
    *earlier, ending = _SENTENCE_START.split(speech)
    while earlier and ending.count(" ") + earlier[-1].count(" ") + 2 <= PROMPT_WORDS:
        ending = f"{earlier.pop()} {ending}"
    return ending


def _retyped(prompt: str, style: float) -> str:
    """Under 1, without its last stop. Under a half, in lower case. Under a quarter, with no `?`."""
    if style >= 1:
        return prompt
    prompt = prompt.rstrip(".!?" if style < 0.25 else ".!") or prompt
    return prompt.lower() if style < 0.5 else prompt
