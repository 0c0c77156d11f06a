"""A book as a row of words and the gaps between them, as OCR leaves them."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cleaners.book import Edit, Paragraph
from cleaners.ocr.spellings import Indexes, code_points

STOP, PAUSE = ".", ","  # all punctuation is one of these two in the word pairs

# OCR reads bits of letters as symbols (w^ould, v/ith), so they are part of a word. Some marks are
# only taken so before a small letter (t!ie). Combining accents stay with their letter.
_APOSTROPHE, _MARK, _BLOT, _LETTER, _SMALL_LETTER = range(1, 6)
_CLASSES = np.zeros(0x10000, np.uint8)
for _first, _last in ("09", "AZ", "ÀÖ", "Øö", "øɏ", "\u0300\u167f", "\u1681\u1fff", "ﬀﬆ"):
    _CLASSES[ord(_first) : ord(_last) + 1] = _LETTER
_CLASSES[code_points("/{}<>#$%&@°£§¥")] = _LETTER
_CLASSES[code_points("^\\|•■~")] = _BLOT  # one or two of these alone are no word
_CLASSES[ord("a") : ord("z") + 1] = _SMALL_LETTER
_CLASSES[code_points("*!)]:;")] = _MARK
_CLASSES[ord("'")] = _APOSTROPHE

# After these an apostrophe closes no quotation.
_CLIPPED = {"t": "the", "th": "the", "o": "of", "i": "in", "wi": "with", "an": "and", "ha": "have"}
_BETWEEN_PARAGRAPHS = "\0"
_NOT_ASCII, _HIGH_BITS = 128, np.uint64(0x8080808080808080)  # NUL counts as not ASCII
_MASKS = np.array([256**size - 1 for size in range(9)], np.uint64)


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


class _Numbering(defaultdict[str, int]):
    """Numbers strings from 0 as they are met."""

    def __init__(self, first: Iterable[str]) -> None:
        super().__init__(count().__next__)
        self.numbers(list(first))

    def numbers(self, strings: Sequence[str]) -> Indexes:
        return np.fromiter(map(self.__getitem__, strings), np.intp, len(strings))

    def spans(
        self, text: str, narrow: NDArray[np.uint8], starts: Indexes, ends: Indexes
    ) -> Indexes:
        """The numbers of these spans. Most fit in an integer, and need not become strings."""
        eights = np.ndarray(len(narrow) - 7, "<u8", narrow, strides=1)
        keys = eights[starts] & _MASKS.take(ends - starts, mode="clip")
        is_long = (ends - starts > 8) | (keys & _HIGH_BITS > 0)
        keys[is_long] = np.arange(is_long.sum(), dtype=np.uint64) + np.uint64(
            1 << 63
        )  # each unique
        kinds, which = np.unique(keys, return_inverse=True)
        example = np.empty(len(kinds), np.intp)
        example[which] = np.arange(len(keys))
        places = zip(starts[example].tolist(), ends[example].tolist(), strict=True)
        return self.numbers([text[start:end] for start, end in places])[which]


class Tokens:
    """Word `i` is `vocabulary[ids[i]]`, and the gap before it is `gap_forms[gap_ids[i]]`.

    Whatever is asked of every word is asked once of each different one, and spread by its id.
    """

    def __init__(self, paragraphs: Sequence[Paragraph]) -> None:
        self.paragraphs = paragraphs
        self._text = _BETWEEN_PARAGRAPHS.join(["", *(p.text for p in paragraphs), ""])
        sizes = (len(p.text) + 1 for p in paragraphs)
        self._paragraph_starts = list(accumulate(sizes, initial=1))

        text = self._text.replace("’", "'")
        codes = code_points(text)
        inside = _inside_words(_CLASSES.take(codes, mode="clip"))
        edges = np.flatnonzero(inside[1:] != inside[:-1]) + 1
        self.starts, self.ends = edges[0::2].copy(), edges[1::2].copy()
        # A byte for each character, with room to read eight of them from the last.
        narrow = np.append(
            np.where(codes - 1 < _NOT_ASCII, codes, _NOT_ASCII).astype(np.uint8),
            np.zeros(8, np.uint8),
        )
        self._numbering = _Numbering([""])
        self.ids = self._numbering.spans(text, narrow, self.starts, self.ends)
        self.vocabulary = list(self._numbering)
        counts = np.bincount(self.ids)[1:].tolist()
        self.uses = Counter(dict(zip(self.vocabulary[1:], counts, strict=True)))

        starts, ends = np.append(0, self.ends), np.append(self.starts, len(text))
        unusual = np.flatnonzero((ends - starts > 1) | (codes[starts] != 32))
        gaps = _Numbering([" "])
        self.gap_ids = np.zeros(len(starts), np.intp)
        self.gap_ids[unusual] = gaps.spans(text, narrow, starts[unusual], ends[unusual])
        self.gap_forms = list(gaps)
        self.fixes: dict[int, Fix] = {}  # by where the word starts, which joining does not change

    @property
    def size(self) -> int:
        return len(self.ids)

    def words(self, at: Indexes | slice = slice(None)) -> list[str]:
        return list(map(self.vocabulary.__getitem__, self.ids[at].tolist()))

    def gaps(self, at: Indexes | slice = slice(None)) -> list[str]:
        return list(map(self.gap_forms.__getitem__, self.gap_ids[at].tolist()))

    def ids_of(self, words: Iterable[str]) -> list[int]:
        return list(filter(None, map(self._numbering.get, words)))

    def among(self, words: Iterable[str]) -> NDArray[np.bool_]:
        """For each word of the book, whether it is one of these."""
        wanted = np.zeros(len(self.vocabulary), bool)
        wanted[self.ids_of(words)] = True
        return wanted[self.ids]

    def of_gaps(self, measure: Callable[[str], object]) -> NDArray[Any]:
        """This measure of each gap."""
        return np.array([measure(gap) for gap in self.gap_forms])[self.gap_ids]

    def neighbours(self, first: Indexes, last: Indexes) -> tuple[list[str], list[str]]:
        """The word or the punctuation to the left of each `first`, and right of each `last`."""
        left = [
            (gap == "' " and _CLIPPED.get(word.lower())) or punctuation(gap) or word
            for word, gap in zip(self.words(first - 1), self.gaps(first), strict=True)
        ]
        following = zip(self.gaps(last + 1), self.words((last + 1) % self.size), strict=True)
        return left, [punctuation(gap) or word for gap, word in following]

    def fix(self, fixes: Mapping[int, Fix]) -> None:
        """Records what the words at these indexes should be. A second fix adds to the first."""
        for start, fix in zip(self.starts[list(fixes)].tolist(), fixes.values(), strict=True):
            if (earlier := self.fixes.get(start)) and earlier.rule != fix.rule:
                fix = fix._replace(rule=f"{earlier.rule}, {fix.rule}")
            self.fixes[start] = fix

    def join(self, fixes: Mapping[int, Fix]) -> None:
        """Makes one word of each of these and the next. The indexes rise; later ones then shift."""
        apart: dict[int, Fix] = {}
        for i, fix in fixes.items():
            if i - 1 not in apart:
                apart[i] = fix
        if apart:
            self.fix(apart)
            at = np.fromiter(apart, np.intp)
            wholes = [fix.word for fix in apart.values()]
            self.uses.update(wholes)
            for piece, n in Counter(self.words(at) + self.words(at + 1)).items():
                self.uses[piece] -= n
                if not self.uses[piece]:
                    self.uses.pop(piece)
            self.ids[at] = self._numbering.numbers(wholes)
            self.vocabulary = list(self._numbering)
            for start in self.starts[at + 1].tolist():
                self.fixes.pop(start, None)
            self.ids, self.starts = np.delete(self.ids, at + 1), np.delete(self.starts, at + 1)
            self.ends, self.gap_ids = np.delete(self.ends, at), np.delete(self.gap_ids, at + 1)

    def paragraph_bounds(self) -> Indexes:
        """The index of each paragraph's first word, and last of all the number of words."""
        return np.searchsorted(self.starts, self._paragraph_starts)

    def edits(self) -> Iterator[Edit]:
        """The fixes as edits of the source, in order."""
        starts = sorted(self.fixes)
        ends = self.ends[np.searchsorted(self.starts, starts)].tolist()
        for start, end in zip(starts, ends, strict=True):
            word, rule, confidence = self.fixes[start]
            if "'" in word and "’" in self._text[start:end]:
                word = word.replace("'", "’")
            yield self.edit(start, end, word, f"ocr: {rule}", confidence)

    def edit(self, start: int, end: int, after: str, rule: str, confidence: float) -> Edit:
        """The edit of the source for this span, which is counted as `starts` and `ends` are."""
        place = bisect_right(self._paragraph_starts, start) - 1
        n, offset, _, _ = self.paragraphs[place]
        offset -= self._paragraph_starts[place]
        return Edit(n, start + offset, end + offset, self._text[start:end], after, rule, confidence)


def _inside_words(classes: NDArray[np.uint8]) -> NDArray[np.bool_]:
    inside = classes >= _BLOT
    at = np.flatnonzero((classes == _APOSTROPHE) | (classes == _MARK))
    needed = np.where(classes[at] == _MARK, _SMALL_LETTER, _BLOT)
    inside[at] = inside[at - 1] & (classes[at + 1] >= needed)
    blots = np.flatnonzero(classes == _BLOT)
    firsts = blots[~inside[blots - 1]]
    lasts = firsts + (classes[firsts + 1] == _BLOT)
    alone = ~inside[lasts + 1]
    inside[firsts[alone]] = inside[lasts[alone]] = False
    return inside
