"""Prompt files: plain text with a prompt a line, or JSON Lines with more to say of each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from training.conversation.messages import Message, Messages, parse_messages, tidy
from training.conversation.rows import Row, parse_rows, read_text
from training.errors import TrainingError

GREETINGS = Path(__file__).with_name("greetings.txt")
KEYS = ("prompt", "messages", "tags", "tag", "expect", "choices", "answer", "level", "id")
_HEADING = re.compile(r"\[([\w ,=-]*)\]")
_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')
_TABLES = (".csv", ".tsv")


@dataclass(frozen=True)
class Prompt:
    messages: Messages
    """Ends with the user's. Any choices are already listed in it, numbered from 1."""
    tags: tuple[str, ...] = ()
    expect: tuple[str, ...] = ()
    """Words or phrases that a good reply has one of."""
    choices: tuple[str, ...] = ()
    answer: int | None = None
    """The number of the right choice, from 1."""
    level: str | None = None

    @property
    def text(self) -> str:
        return self.messages[-1].content


def read_prompts(path: Path = GREETINGS) -> list[Prompt]:
    text = read_text(path)
    if path.suffix.lower() in _TABLES:
        raise TrainingError(f"{path}: save the prompts as plain text, one a line, or JSON Lines.")
    if path.suffix.lower() in (".jsonl", ".json") or _JSON.match(text):
        prompts = [_prompt(row, where) for where, row in parse_rows(text, str(path))]
    else:
        prompts = list(_lines(text))
    if not prompts:
        raise TrainingError(f"{path} has no prompts.")
    return prompts


def _lines(text: str) -> Iterator[Prompt]:
    """`[period, greeting]` tags the lines after it, and `#` opens a comment line."""
    tags: tuple[str, ...] = ()
    for line in text.replace("\ufeff", "").splitlines():
        line = tidy(line)
        if heading := _HEADING.fullmatch(line):
            tags = _listed(heading[1].split(","))
        elif line and not line.startswith("#"):
            yield Prompt((Message("user", line),), tags)


def _listed(value: object) -> tuple[str, ...]:
    values = value if isinstance(value, list) else [] if value is None else [value]
    return tuple(filter(None, (tidy(str(one)) for one in values)))


def _prompt(row: Row, where: str) -> Prompt:
    row = {key: value for key, value in row.items() if value not in (None, "")}
    if unknown := [key for key in row if key not in KEYS]:
        raise TrainingError(f"{where}: unknown key `{unknown[0]}`. The keys: {', '.join(KEYS)}.")
    if ("prompt" in row) == ("messages" in row):
        raise TrainingError(f"{where}: give either `prompt` or `messages`.")
    alone = [{"role": "user", "content": row.get("prompt")}]
    *history, last = parse_messages(row.get("messages", alone), where)
    if last.role != "user" or not last.content:
        raise TrainingError(f"{where}: a prompt must end with something that the user says.")
    choices = _listed(row.get("choices"))
    numbered = (f"{n}. {choice}" for n, choice in enumerate(choices, 1))
    return Prompt(
        (*history, Message("user", "\n".join([last.content, *numbered]))),
        _listed(row.get("tags")) + _listed(row.get("tag")),
        _listed(row.get("expect")),
        choices,
        _answer(row.get("answer"), choices, where),
        str(row["level"]).strip() if "level" in row else None,
    )


def _answer(answer: object, choices: tuple[str, ...], where: str) -> int | None:
    """A number is the choice's place, and text is the choice itself."""
    if answer is None and not choices:
        return None
    if len(choices) < 2:
        raise TrainingError(f"{where}: an `answer` needs a list of two or more `choices`.")
    folded, typed = [choice.casefold() for choice in choices], tidy(str(answer)).casefold()
    if isinstance(answer, str) and typed in folded:
        return folded.index(typed) + 1
    if (typed := typed.removesuffix(".0")).isdecimal() and 1 <= int(typed) <= len(choices):
        if typed in folded and folded.index(typed) + 1 != int(typed):
            raise TrainingError(
                f"{where}: the answer {typed} could be a choice or the number of another. "
                "Give the right choice itself, in quotes."
            )
        return int(typed)
    raise TrainingError(
        f"{where}: `answer` must be one of the choices, or its number from 1 to {len(choices)}."
    )
