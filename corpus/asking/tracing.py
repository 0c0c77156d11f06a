"""Which stretches of a text are in the corpus: quotation, or invention?

Words are compared without case, accents or the punctuation between them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from cleaners.errors import CurationError
from corpus.asking.folding import cut_up, fold_gap, fold_word
from corpus.asking.phrases import Hits, InBook, Line, line_at
from corpus.asking.word_index import Index, Neighbours, Segment

SHORTEST = 4  # words; nearly every shorter run of ordinary English is somewhere in a corpus
QUOTED = 8  # words; from here on a match is seldom a stock phrase
MOST_WORDS = 20_000
MOST_BOOKS = 5  # named for a stretch


@dataclass(frozen=True)
class Stretch:
    """`text` is characters `start` to `end` of what was traced; `source` is a place that has it."""

    text: str
    start: int
    end: int
    words: int
    count: int
    book_count: int
    books: list[InBook]
    source: Line


@dataclass(frozen=True)
class Trace:
    words: int
    copied: float  # the share of the words that are inside a quoted stretch
    new: float  # the rest
    longest: int  # words in the longest stretch
    unseen: list[str]  # words that are nowhere in the corpus
    stretches: list[Stretch]  # longest first; each adds words that no longer one has


def trace(index: Index, text: str, stretches: int = 10, quoted: int = QUOTED) -> Trace:
    """With up to so many stretches. One of `quoted` words or more counts as copied."""
    words, gaps = cut_up(text)
    if len(words) > MOST_WORDS:
        raise CurationError(
            f"The text has {len(words):,} words. Trace up to {MOST_WORDS:,} at once."
        )
    keys = [fold_word(word) for word in words]
    shortest = max(1, min(SHORTEST, quoted, len(keys)))
    reach, seen = [0] * len(keys), set[str]()
    for segment in index.segments():
        forms = {key: segment.forms_of(key) for key in set(keys)}
        seen.update(key for key in forms if forms[key])
        _extend(segment, [forms[key] for key in keys], reach, shortest)

    # The index has "don't" as two words, and a reader counts one.
    counted = np.array([not n or fold_gap(gap) != "'" for n, gap in enumerate(gaps[:-1])], np.bool_)
    found = [
        (max(1, int(counted[first:last].sum())), first, last) for first, last in _maximal(reach)
    ]
    found.sort(key=lambda each: (-each[0], each[1]))
    copied, shown = np.zeros(len(keys), np.bool_), np.zeros(len(keys), np.bool_)
    ends = list(accumulate(len(gap) + len(word) for gap, word in zip(gaps, words, strict=False)))
    listed: list[Stretch] = []
    for size, first, last in found:
        copied[first:last] |= size >= quoted
        if len(listed) < stretches and shown[first:last].mean() <= 1 / 2:
            shown[first:last] = True
            start, end = ends[first] - len(words[first]), ends[last - 1]
            listed.append(
                Stretch(text[start:end], start, end, size, *_sources(index, keys[first:last]))
            )
    share = round(int((copied & counted).sum()) / max(1, int(counted.sum())), 4)
    unseen = dict.fromkeys(word for word, key in zip(words, keys, strict=True) if key not in seen)
    longest = found[0][0] if found else 0
    return Trace(int(counted.sum()), share, round(1 - share, 4), longest, list(unseen), listed)


def _extend(segment: Segment, wanted: Sequence[range], reach: list[int], shortest: int) -> None:
    """Raises `reach[n]`, the end of the longest match from word `n`, to what this segment has.

    Only a run that passes every match so far is looked up, and long runs have a rare word.
    """
    absent: set[tuple[range, ...]] = set()
    memo: Neighbours = {}
    furthest = 0
    for first in range(len(wanted)):
        furthest = max(furthest, reach[first])
        last = max(furthest + 1, first + shortest)
        if last > len(wanted):
            return
        run = tuple(wanted[first:last])
        if not all(run) or run in absent:
            continue
        starts = segment.runs(run, memo)
        if not len(starts):
            if len(run) <= QUOTED:  # a model that loops asks for the same few again and again
                absent.add(run)
            continue
        places = starts + len(run)
        while last < len(wanted):
            places = places[segment.holding(places, wanted[last])] + 1
            if not len(places):
                break
            last += 1
        furthest = reach[first] = last


def _maximal(reach: Sequence[int]) -> Iterator[tuple[int, int]]:
    furthest = 0
    for first, last in enumerate(reach):
        if last > furthest:
            furthest = last
            yield first, last


def _sources(index: Index, keys: Sequence[str]) -> tuple[int, int, list[InBook], Line]:
    hits = Hits(index)
    for segment in index.segments():
        hits.add(segment, np.sort(segment.runs([segment.forms_of(key) for key in keys])), keep=1)
    segment, place = hits.sample(1)[0]
    line = line_at(index, segment, place, *segment.span(place, len(keys)))
    return hits.total, int(np.count_nonzero(hits.by_book)), hits.books(MOST_BOOKS), line
