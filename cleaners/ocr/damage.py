"""Estimating how much of a book is misread, and which paragraphs are past mending."""

import re
from collections.abc import Iterator, Sequence
from itertools import filterfalse
from typing import NamedTuple

import numpy as np

from cleaners.book import Kind, Mark
from cleaners.ocr.confusions import is_garbled
from cleaners.ocr.lexicon import load_lexicon
from cleaners.ocr.spellings import LONGEST_WORD, Floats
from cleaners.ocr.tokens import Tokens

# Names, dialect and Latin cost about 2.5 nats a letter, and noise twice that.
NOISE_COST = 4.0
MOST_NOISE_USES = 3  # noise does not repeat itself
BEYOND_REPAIR = 0.25  # of a paragraph's words, still misread: a reader loses the thread
LEAST_NOISE = 3  # words, so that one bad word does not cost a short speech

# Sums, fractions, ordinals and their like: £200, 5s, 1/2, 3rd, 45°, &c.
_FIGURE = re.compile(r"[£$§#]?\d[\d/°%]*(?:[a-z]{1,2}|'s)?|&c?|[£$§%]|[A-Z]+s|[A-Za-z]+/[a-z]+")


class Cut(NamedTuple):
    mark: Mark
    words: int
    misread: float


def noise_in(tokens: Tokens, unknown: Sequence[str]) -> Floats:
    """For each word of the book, 1 if it is no word in any spelling, and else 0.

    It is garbled, or no tongue could say it.
    """
    garbled = set(filter(is_garbled, unknown))
    rare = [
        w for w in unknown if tokens.uses[w] <= MOST_NOISE_USES and len(w) > 1 and w not in garbled
    ]
    costs = load_lexicon().letters.costs([word.lower() for word in rare]).tolist()
    noise = [
        w
        for w, cost in zip(rare, costs, strict=True)
        if cost > NOISE_COST * min(len(w) + 1, LONGEST_WORD)
    ]
    return tokens.among([*noise, *filterfalse(_FIGURE.fullmatch, garbled)]).astype(float)


def beyond_repair(tokens: Tokens, misread: Floats) -> Iterator[Cut]:
    """The paragraphs that are too damaged to keep. `misread` is each word's chance of being so."""
    bounds = tokens.paragraph_bounds()
    sizes, counts = np.diff(bounds), np.diff(np.append(0, np.cumsum(misread))[bounds]).round(6)
    limits = np.maximum(BEYOND_REPAIR * sizes, sizes.clip(1, LEAST_NOISE))
    for place in np.flatnonzero(counts >= limits).tolist():
        words, count = int(sizes[place]), float(counts[place])
        rule = f"{count:.0f} of its {words} words are past repair"
        yield Cut(Mark(tokens.paragraphs[place].n, Kind.DAMAGED, rule), words, count)
