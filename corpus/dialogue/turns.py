"""What the miners give."""

from typing import NamedTuple

from corpus.dialogue.people import Sex


class Turn(NamedTuple):
    """One speaker's words, from paragraphs `n` to `last_n`, and `source[start:end]`."""

    text: str
    n: int
    last_n: int
    start: int
    end: int
    sex: Sex | None
