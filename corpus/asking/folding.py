"""What a word is, and which differences a search ignores."""

import re
import unicodedata
from functools import cache
from itertools import groupby

from cleaners.accents import PLAIN_LETTERS, without_accents

_SIGNS = str.maketrans(
    {
        **dict.fromkeys("‘’‚‛‹›′`´", "'"),
        **dict.fromkeys("“”„‟«»″", '"'),
        **dict.fromkeys("‐‑−", "-"),
        **dict.fromkeys("–―", "—"),
        "…": "...",
    }
)
_SPACE = re.compile(r"\s+")
_DASH = re.compile(r" ?(?:--+|—) ?")


@cache
def in_word(character: str) -> bool:
    """Letters and digits as `grep -w` has them, and accents. An apostrophe ends a word."""
    category = unicodedata.category(character)
    return category[0] in "LM" or category in ("Nd", "Nl")


def cut_up(text: str) -> tuple[list[str], list[str]]:
    """The words, and the gaps around them, of which there is one more."""
    runs = ["".join(run) for _, run in groupby(text, in_word)]
    if not text or in_word(text[0]):
        runs.insert(0, "")
    if len(runs) % 2 == 0:
        runs.append("")
    return runs[1::2], runs[::2]


def unaccented(word: str) -> str:
    if word.isascii():
        return word
    return "".join(
        letter.lower().translate(PLAIN_LETTERS).capitalize() if letter.isupper() else letter
        for letter in without_accents(word).translate(PLAIN_LETTERS)
    )


def fold_word(word: str) -> str:
    """Without case or accents."""
    return unaccented(word).casefold() or word


@cache
def fold_gap(gap: str) -> str:
    """With one style of quotes and dashes. A line break is a space; a blank line stays."""
    spaced = _SPACE.sub(lambda run: "\n" if run[0].count("\n") > 1 else " ", gap)
    return _DASH.sub("—", spaced.translate(_SIGNS))
