"""What the miners give."""

from dataclasses import dataclass

from corpus.dialogue.people import Sex


@dataclass(slots=True)
class Turn:
    """One speaker's words, from paragraphs `n` to `last_n`, and `source[start:end]`."""

    text: str
    n: int
    last_n: int
    start: int
    end: int
    sex: Sex | None
