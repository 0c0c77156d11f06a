"""A book as a row of words and the gaps between them, as OCR leaves them."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, compress, count
from typing import NamedTuple

from cleaners.book import Edit, Paragraph

STOP, PAUSE = ".", ","  # all punctuation is one of these two in the word pairs

# OCR reads bits of letters as symbols (w^ould, v/ith), so they are part of a word. Some marks are
# only taken so between letters (t!ie). Combining accents stay with their letter.
_LETTER = r"[a-zA-Z0-9À-ÖØ-öø-ɏ\u0300-\u1fff\ufb00-\ufb06^\\/|•{}<>~#$%&@°■£§¥+=]"
_WORD = re.compile(rf"({_LETTER}{_LETTER}*+(?:(?:'|[*!)\]:;](?=[a-z])){_LETTER}++)*+)")
# After these an apostrophe closes no quotation.
_CLIPPED = {"t": "the", "th": "the", "o": "of", "i": "in", "wi": "with", "an": "and", "ha": "have"}
_BETWEEN_PARAGRAPHS = "\0"


class Fix(NamedTuple):
    """A word, with any that were joined to it, should read so."""

    word: str
    rule: str
    confidence: float


@lru_cache(maxsize=4096)
def punctuation(gap: str) -> str:
    """STOP, PAUSE, or nothing for a gap that only parts two words."""
    if gap.strip() in ("", "-"):
        return ""
    return STOP if any(mark in gap for mark in ".!?\0") else PAUSE


@lru_cache(maxsize=4096)
def is_speck(gap: str) -> bool:
    """Whether this gap is so slight that it may be part of a broken letter: v.'hich, heai-d."""
    return len(gap) < 3 and gap != "--" and set(gap) <= set(".,-'\"*:;")


def count_words(text: str) -> int:
    return len(_WORD.findall(text))


class Tokens:
    """`gaps[i]` comes before `words[i]`. A word that is joined to the one before it becomes ""."""

    def __init__(self, paragraphs: Sequence[Paragraph]) -> None:
        self.paragraphs = paragraphs
        self._text = _BETWEEN_PARAGRAPHS.join(["", *(p.text for p in paragraphs), ""])
        self._starts = list(accumulate((len(p.text) + 1 for p in paragraphs), initial=1))
        self._pieces = _WORD.split(self._text.replace("’", "'"))
        self.gaps: list[str] = self._pieces[0::2]
        self.words: list[str] = self._pieces[1::2]
        self.uses = Counter(self.words)
        self.size = len(self.words)
        self.words.append(STOP)

    def places(self, wanted: Container[str]) -> Iterator[int]:
        """The indexes of these words."""
        return compress(count(), map(wanted.__contains__, self.words))

    def following(self, i: int) -> int:
        i += 1
        while not self.words[i]:
            i += 1
        return i

    def preceding(self, i: int) -> int:
        i -= 1
        while not self.words[i]:
            i -= 1
        return i

    def before(self, i: int) -> str:
        """The word or the punctuation to the left."""
        if self.gaps[i] == "' " and self.words[i - 1].lower() in _CLIPPED:
            return _CLIPPED[self.words[i - 1].lower()]
        return punctuation(self.gaps[i]) or self.words[i - 1] or self.words[self.preceding(i)]

    def after(self, i: int) -> str:
        """The word or the punctuation to the right."""
        i = i + 1 if self.words[i + 1] else self.following(i)
        return punctuation(self.gaps[i]) or self.words[i]

    def join(self, i: int, word: str) -> None:
        """Make one word of this one and the next."""
        words, uses, second = self.words, self.uses, self.following(i)
        for piece in words[i], words[second]:
            uses[piece] -= 1
            if not uses[piece]:
                uses.pop(piece)
        words[i], words[second] = word, ""
        uses[word] += 1

    def locate(self, indexes: Sequence[int]) -> Iterator[tuple[int, int]]:
        """For each of these rising indexes, its place in `paragraphs` and its offset in that."""
        offset = done = 0
        for i in indexes:
            offset += len("".join(self._pieces[done : 2 * i + 1]))
            done = 2 * i + 1
            place = bisect_right(self._starts, offset) - 1
            yield place, offset - self._starts[place]

    def edits(self, fixes: Mapping[int, Fix]) -> Iterator[Edit]:
        """The fixes, which are by index, as edits of the source, in order."""
        indexes = sorted(i for i in fixes if self.words[i])
        for i, (place, offset) in zip(indexes, self.locate(indexes), strict=True):
            n, start, _, text = self.paragraphs[place]
            size = sum(map(len, self._pieces[2 * i + 1 : 2 * self.following(i)]))
            before, (after, rule, confidence) = text[offset : offset + size], fixes[i]
            if "’" in before:
                after = after.replace("'", "’")
            start += offset
            yield Edit(n, start, start + size, before, after, f"ocr: {rule}", round(confidence, 3))
