"""Telling, quickly and with no lexicon, which parts of a book show signs of OCR damage.

The signs are telltales: misreadings of common words (tbe, wiU) and ends of broken words (tinued)
that proofread books do not have.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from cleaners.book import Paragraph
from cleaners.ocr.model import Model

STRETCH = 8000  # characters, or about four printed pages
# A long book is first glanced at: this many characters from each stretch, or more if that makes
# fewer than LEAST_GLANCED. Even one of the best scans shows half a dozen telltales in so much.
GLANCE, LEAST_GLANCED, PARTS = 800, 64_000, 6
LEAST_GLANCE_SCORE = 2
# Printers break a word at the end of one line in seven, and proofreaders leave only compounds so.
LEAST_HYPHENS, HYPHENATED_LINES = 5, 0.04
_BROKEN_WORD = re.compile(r"-(?<=[a-z]-) ?\n")
SURE_SCORE = 3  # of a sure telltale; any other scores 1, once in a stretch
LEAST_SCORE = 3
# A stretch of a proofread book scores 0.05 at worst on average, and one of the best scans 0.7.
DAMAGED_BOOK = 0.3
DAMAGED_STRETCH = 5
# Stretches with no telltale are taken to be sound if, by the rest, they should have scored this.
MISSING_SCORE = 20

# The last bytes are those of curly quotes and dashes.
_PUNCTUATION = b""".,;:!?'"()[]-_*\xe2\x80\x93\x94\x98\x99\x9c\x9d"""
_TO_SPACES = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))


class _Stretch(NamedTuple):
    paragraphs: Sequence[Paragraph]
    size: float  # in stretches: one paragraph may be many long
    score: int


def rough_words(text: str) -> list[bytes]:
    """Words as the telltales are spelt. Bytes split and hash several times faster than a regex."""
    return text.encode(errors="replace").translate(_TO_SPACES).split()


def damaged_parts(paragraphs: Sequence[Paragraph], model: Model) -> list[Paragraph]:
    """The paragraphs that are worth repairing: all, some, or for a proofread book none."""
    if glanced := _glance(paragraphs, model):
        if sum(glanced) < LEAST_GLANCE_SCORE:
            return []
        if min(glanced) >= LEAST_GLANCE_SCORE:
            return list(paragraphs)
    stretches = list(_stretches(paragraphs, model))
    score = sum(stretch.score for stretch in stretches)
    if score < LEAST_SCORE:
        return []
    widespread = score >= DAMAGED_BOOK * sum(stretch.size for stretch in stretches)
    typical = score / sum(stretch.size for stretch in stretches if stretch.score)
    wanted: set[int] = set()
    for scored, group in groupby(enumerate(stretches), lambda item: item[1].score > 0):
        places, run = zip(*group, strict=True)
        if not scored:
            if widespread and typical * sum(stretch.size for stretch in run) < MISSING_SCORE:
                wanted.update(places)
        elif widespread or any(s.score >= DAMAGED_STRETCH * max(s.size, 1) for s in run):
            wanted.update(places)
    return [paragraph for i in sorted(wanted) for paragraph in stretches[i].paragraphs]


def _score(text: str, model: Model) -> int:
    found = model.telltales.intersection(rough_words(text))
    hyphens = len(_BROKEN_WORD.findall(text))
    is_hyphenated = hyphens >= LEAST_HYPHENS and hyphens > HYPHENATED_LINES * text.count("\n")
    return (
        len(found)
        + (SURE_SCORE - 1) * len(found & model.sure_telltales)
        + SURE_SCORE * is_hyphenated
    )


def _glance(paragraphs: Sequence[Paragraph], model: Model) -> list[int]:
    """The score of a sample of each part of the book; none if it is short enough to read."""
    text = " ".join([paragraph.text for paragraph in paragraphs])
    if len(text) < 2 * LEAST_GLANCED:
        return []
    starts = range(0, len(text), min(STRETCH, len(text) * GLANCE // LEAST_GLANCED))
    # The words at each end are cut in two, and would look like telltales.
    glances = [text[at : at + GLANCE].partition(" ")[2].rpartition(" ")[0] for at in starts]
    size = -(-len(glances) // PARTS)
    return [_score(" ".join(glances[at : at + size]), model) for at in range(0, len(starts), size)]


def _stretches(paragraphs: Sequence[Paragraph], model: Model) -> Iterator[_Stretch]:
    texts = [paragraph.text for paragraph in paragraphs]
    offsets = list(accumulate(map(len, texts), initial=0))
    start = 0
    while start < len(texts):
        end = bisect_left(offsets, offsets[start] + STRETCH, start + 1)
        text = " ".join(texts[start:end])
        yield _Stretch(paragraphs[start:end], len(text) / STRETCH, _score(text, model))
        start = end
