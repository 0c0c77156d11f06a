"""Estimating how much of a book is misread, and which paragraphs are past mending."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from cleaners.book import Kind, Mark
from cleaners.ocr.confusions import is_garbled
from cleaners.ocr.lexicon import load_lexicon
from cleaners.ocr.tokens import Tokens, count_words

# Names, dialect and Latin cost about 2.5 nats a letter, and noise twice that.
NOISE_COST = 4.0
MOST_NOISE_USES = 3  # noise does not repeat itself
BEYOND_REPAIR = 0.25  # of a paragraph's words, still misread: a reader loses the thread
LONGEST_NOISE = 30  # characters a word, to rule most paragraphs out without counting their words
LEAST_NOISE = 3  # words, so that one bad word does not cost a short speech

# Sums, fractions, ordinals and their like: £200, 5s, 1/2, 3rd, 45°, &c.
_FIGURE = re.compile(r"[£$§#]?\d[\d/°%+=]*(?:[a-z]{1,2}|'s)?|&c?|[£$§%+=]|[A-Z]+s|[A-Za-z]+/[a-z]+")


class Cut(NamedTuple):
    mark: Mark
    words: int
    misread: float


def is_noise(word: str) -> bool:
    """Whether this is no word in any spelling: it is garbled, or no tongue could say it."""
    lexicon, lower = load_lexicon(), word.lower()
    if is_garbled(word):
        return not _FIGURE.fullmatch(word)
    if len(word) == 1:
        return False
    return lower not in lexicon.shares and lexicon.spelling_cost(lower) > NOISE_COST * (
        len(word) + 1
    )


def noise_in(tokens: Tokens, unknown: Iterable[str]) -> dict[int, float]:
    """The indexes of the words that are surely misread, each with a chance of 1."""
    noise = {
        word
        for word in unknown
        if (tokens.uses[word] <= MOST_NOISE_USES or is_garbled(word)) and is_noise(word)
    }
    return dict.fromkeys(tokens.places(noise), 1.0)


def beyond_repair(tokens: Tokens, misread: Mapping[int, float]) -> Iterator[Cut]:
    """The paragraphs that are too damaged to keep. `misread` is each index's chance of being so."""
    indexes = sorted(misread)
    counts: dict[int, float] = defaultdict(float)
    for i, (place, _) in zip(indexes, tokens.locate(indexes), strict=True):
        counts[place] += misread[i]
    for place, count in counts.items():
        paragraph = tokens.paragraphs[place]
        if count * LONGEST_NOISE >= BEYOND_REPAIR * len(paragraph.text):
            words = count_words(paragraph.text)
            if count >= max(BEYOND_REPAIR * words, min(LEAST_NOISE, words)):
                rule = f"{count:.0f} of its {words} words are past repair"
                yield Cut(Mark(paragraph.n, Kind.DAMAGED, rule), words, count)
