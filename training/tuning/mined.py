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
_GREETING = re.compile(
    r"(?:(?:Well|Ah|Oh|Why)[,!] )?(?:good[- ](?:morning|morrow|day|afternoon|evening)|h[aeiu]llo+a?"
    r"|how d(?:o you|'ye|'you) do|how are you)\b",
    re.IGNORECASE,
)

Turn = dict[str, Any]


def mined_dialogues(build: Path, settings: TuneSettings, context: int) -> Iterator[Dialogue]:
    """Those of the training and validation books. Test books are left alone."""
    pick = random.Random(settings.seed)
    for row in _conversations(build / CONVERSATIONS_FILE):
        if row["split"] == "test":
            continue
        held_out = row["split"] != "train"
        for turns in _runs(row["turns"], settings.reply_words, max(1, context // EXCHANGE_TOKENS)):
            style = pick.random() / settings.retype if settings.retype and not held_out else 1
            messages = tuple(
                Message("assistant", turn["text"])
                if n % 2
                else Message("user", _retyped(_ending(turn["text"]), style))
                for n, turn in enumerate(turns)
            )
            sexes = {turn["sex"] for turn in turns[1::2] if turn["sex"]}
            tags = row["tags"] | {"sex": sexes.pop() if len(sexes) == 1 else "unknown"}
            yield Dialogue(
                messages,
                (False, True) * (len(turns) // 2),
                MINED,
                row["origin"],
                tuple((name, str(value)) for name, value in tags.items()),
                held_out,
                settings.greetings if _greets(turns[0]) else 1.0,
            )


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


def _runs(turns: Sequence[Turn], reply_words: int, exchanges: int) -> Iterator[list[Turn]]:
    """Prompt, reply, prompt, reply. Each short turn after the first is a reply in just one run."""
    for first in (0, 1):
        run: list[Turn] = []
        for prompt, reply in zip(turns[first::2], turns[first + 1 :: 2], strict=False):
            short = len(reply["text"].split()) <= reply_words and "\n" not in reply["text"]
            if run and (not short or len(run) == 2 * exchanges or _greets(prompt)):
                yield run
                run = []
            if short:
                run += [prompt, reply]
        if run:
            yield run


def _ending(speech: str) -> str:
    """Its last sentences, as many as fit in PROMPT_WORDS, and always one."""
    if speech.count(" ") < PROMPT_WORDS and "\n" not in speech:
        return speech
    *earlier, ending = _SENTENCE_START.split(speech.rpartition("\n")[2])
    while earlier and ending.count(" ") + earlier[-1].count(" ") + 2 <= PROMPT_WORDS:
        ending = f"{earlier.pop()} {ending}"
    return ending


def _retyped(prompt: str, style: float) -> str:
    """Under 1, without its last stop. Under a half, in lower case. Under a quarter, with no `?`."""
    if style >= 1:
        return prompt
    prompt = prompt.rstrip(".!?" if style < 0.25 else ".!") or prompt
    return prompt.lower() if style < 0.5 else prompt
