"""Messages, and reading them from rows in the forms that chat data usually takes."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from training.errors import TrainingError

Role = Literal["system", "user", "assistant"]
ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "gpt": "assistant",
}
MESSAGES_EXAMPLE = (
    '{"messages": [{"role": "user", "content": "Good evening."}, '
    '{"role": "assistant", "content": "Pray come in."}]}'
)
# A terminal's colour codes, NUL padding, and the half of an emoji that JSON can escape.
_NOT_TEXT = re.compile(r"\x1b\[[\d;]*m|[\0\ud800-\udfff]")
_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True, slots=True)
class Message:
    role: Role
    content: str


Messages = tuple[Message, ...]


def tidy(text: str) -> str:
    """One form for the same words, whether typed on a Mac, on Windows or pasted from a page."""
    return (
        unicodedata.normalize("NFC", _NOT_TEXT.sub("", text))
        .replace("\r\n", "\n")
        .replace("\xa0", " ")
        .strip()
    )


def words(text: str) -> list[str]:
    """In lower case, without punctuation. "What's" is one word, however its apostrophe is set."""
    return _WORD.findall(tidy(text).casefold().replace("'", "").replace("’", ""))


def fold(text: str) -> str:
    """One form for prompts that differ only in case, punctuation and spacing."""
    return " ".join(words(text)) or " ".join(text.split())


def parse_messages(value: object, where: str) -> Messages:
    """`where` names the file and line in an error."""
    if not (isinstance(value, list) and value and all(isinstance(m, dict) for m in value)):
        raise TrainingError(f"{where}: `messages` must be a list, as in {MESSAGES_EXAMPLE}")
    return tuple(_message(message, f"{where}, message {n}") for n, message in enumerate(value, 1))


def _message(row: Mapping[str, object], where: str) -> Message:
    role, content = row.get("role", row.get("from")), row.get("content", row.get("value"))
    known = ROLES.get(str(role).strip().lower())
    if not known:
        raise TrainingError(f"{where}: the role must be system, user or assistant, not {role!r}.")
    if isinstance(content, list) and all(_is_text_part(part) for part in content):
        content = "".join(part["text"] for part in content)
    if type(content) in (int, float):
        content = str(content)
    if not isinstance(content, str):
        raise TrainingError(f"{where}: `content` must be text.")
    return Message(known, tidy(content))


def _is_text_part(part: object) -> bool:
    return isinstance(part, dict) and isinstance(part.get("text"), str)
