"""Conversations to tune on, from the grade log and from files in the `messages` form."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from training.conversation.grades import Grade, verdicts
from training.conversation.messages import (
    MESSAGES_EXAMPLE,
    Message,
    Messages,
    fold,
    parse_messages,
    tidy,
)
from training.conversation.rows import Row, parse_rows, read_text
from training.errors import TrainingError
from training.tuning.settings import GRADED, Origin, Source

Tags = tuple[tuple[str, str], ...]

# Whose words an approved reply is. The user chose each, so none of them needs `allow_synthetic`.
GRADED_ORIGINS = {"kept": "model, kept", "edited": "model, edited", "written": "human"}
# With fewer prompts than this, every one is needed for training.
FEWEST_TO_HOLD_OUT = 40
HELD_OUT_SHARE = 0.05
SPLITS = {"train": False, "val": True, "valid": True, "validation": True}


@dataclass(frozen=True, slots=True)
class Dialogue:
    messages: Messages
    learned: tuple[bool, ...]
    """For each message, whether loss falls on it."""
    source: str
    origin: str
    tags: Tags = ()
    held_out: bool = False


def from_grade(grade: Grade, reply: str) -> Dialogue:
    """Only the graded reply is learned: earlier ones in its conversation have their own grades."""
    return Dialogue(
        (*grade.messages, Message("assistant", reply)),
        (*[False] * len(grade.messages), True),
        GRADED,
        GRADED_ORIGINS.get(grade.rating, "model"),
        tuple(("tag", tag) for tag in grade.tags),
    )


def graded_dialogues(grades: Iterable[Grade]) -> list[Dialogue]:
    return [from_grade(grade, grade.approved) for grade in verdicts(grades) if grade.approved]


def read_source(root: Path, source: Source) -> list[Dialogue]:
    rows = list(parse_rows(read_text(root / Path(source.file).expanduser()), source.file))
    dialogues = [
        _dialogue(row, source, where) for where, row in rows if _split(row, where) != "test"
    ]
    if not any(dialogue.held_out for dialogue in dialogues):
        held = hold_out([prompt_of(dialogue) for dialogue in dialogues], HELD_OUT_SHARE)
        dialogues = [replace(d, held_out=prompt_of(d) in held) for d in dialogues]
    if all(dialogue.held_out for dialogue in dialogues):
        raise TrainingError(f"{source.file} has no conversations to train on.")
    return dialogues


def prompt_of(dialogue: Dialogue) -> str:
    """What the first learned reply answers."""
    before = dialogue.messages[: dialogue.learned.index(True)]
    return fold(" ".join(message.content for message in before))


def hold_out(prompts: Iterable[str], share: float, fewest: int = FEWEST_TO_HOLD_OUT) -> set[str]:
    """Whole prompts, so that no held-out reply answers a prompt that is trained on."""
    distinct = sorted(set(prompts), key=lambda prompt: (zlib.crc32(prompt.encode()), prompt))
    return set(distinct[: round(share * len(distinct))] if len(distinct) >= fewest else [])


def _split(row: Row, where: str) -> str:
    split = str(row.get("split") or "train").strip().lower()
    if split not in (*SPLITS, "test"):
        raise TrainingError(f"{where}: `split` must be train, val or test, not {split!r}.")
    return split


def _dialogue(row: Row, source: Source, where: str) -> Dialogue:
    given = row.get("messages", row.get("conversations"))
    if given is None:
        raise TrainingError(f"{where}: there is no `messages`. A row reads {MESSAGES_EXAMPLE}")
    messages = parse_messages(given, where)
    if any(written.get("weight") not in (None, 0, 1, "0", "1") for written in given):
        raise TrainingError(f"{where}: a message's `weight` must be 0 or 1.")
    learned = tuple(
        message.role == "assistant" and written.get("weight") not in (0, "0")
        for message, written in zip(messages, given, strict=True)
    )
    if not any(learned):
        raise TrainingError(f"{where}: the assistant has no reply to learn.")
    if any(counts and not m.content for m, counts in zip(messages, learned, strict=True)):
        raise TrainingError(f"{where}: a reply of the assistant's is empty.")
    tags, held_out = tuple(_tags(row.get("tags"))), SPLITS[_split(row, where)]
    return Dialogue(messages, learned, source.file, _origin(row, source, where), tags, held_out)


def _origin(row: Row, source: Source, where: str) -> str:
    """Neither a row nor its file can clear what the other calls synthetic."""
    own = str(row.get("origin") or "").strip().lower()
    origin = "synthetic" if source.origin == "synthetic" else own or source.origin
    if not origin:
        raise TrainingError(
            f"{where} does not say who wrote it. Give `--origin human` or `--origin synthetic`, "
            "or an `origin` in its [[tune.source]]."
        )
    if origin not in get_args(Origin):
        raise TrainingError(
            f"{where}: `origin` must be one of {', '.join(get_args(Origin))}, not {own!r}."
        )
    return origin


def _tags(tags: object) -> Iterator[tuple[str, str]]:
    """{"mood": "merry"} is the tag mood.merry, and ["merry"] is tag.merry."""
    for name, values in (tags if isinstance(tags, dict) else {"tag": tags}).items():
        for value in values if isinstance(values, list) else [values]:
            if value is not None:
                yield name.strip(), tidy(str(value))
