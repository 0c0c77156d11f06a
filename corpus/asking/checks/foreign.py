"""Stretches in another language, found by other means than those that the cleaners use."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cleaners.language import FUNCTION_WORDS
from corpus.asking.checks.mends import PATTERN_WORDS, cutting, pattern_of
from corpus.asking.checks.survey import MOST_OF_A_KIND, Sort, Survey
from corpus.asking.findings import Finding
from corpus.asking.phrases import Hits
from corpus.asking.word_index import Segment

CLUES, WINDOW = 7, 20  # so many foreign or unlisted words among so many open a stretch
SHORTEST = 25  # words; less is a motto or a remark
MOST_OWN = 0.08  # the share of the corpus's own function words; its prose has four times that
LONG = 200  # words, from which a stretch is a passage and no longer a quotation
MOST_RULES = 3

LANGUAGES = {
    **{"en": "English", "fr": "French", "de": "German", "es": "Spanish", "it": "Italian"},
    **{"pt": "Portuguese", "nl": "Dutch", "la": "Latin", "da": "Danish", "no": "Norwegian"},
    **{"sv": "Swedish", "pl": "Polish"},
}


class Stretch(NamedTuple):
    words: int
    place: int
    segment: Segment


def foreign(survey: Survey) -> Iterator[Finding]:
    by_book: defaultdict[int, list[Stretch]] = defaultdict(list)
    for segment in survey.index.segments():
        for stretch in _stretches(survey, segment):
            by_book[int(segment.books(np.array(stretch.place)))].append(stretch)
    totals = {book: sum(stretch.words for stretch in found) for book, found in by_book.items()}
    for number in sorted(totals, key=lambda book: -totals[book])[: 2 * MOST_OF_A_KIND]:
        stretches = sorted(by_book[number], key=lambda stretch: -stretch.words)
        size, place, segment = stretches[0]
        hits, book = Hits(survey.index), survey.index.book(number)
        hits.by_book[number] = totals[number]
        language = _language(_forms(segment, place, min(size, LONG)))
        if language == LANGUAGES.get(survey.language):  # a dialect
            continue
        headline = f"{survey.amount(totals[number], 'word').capitalize()} of {language}"
        headline += f" in {len(stretches):,} stretches" * (len(stretches) > 1)
        mend = "\n\n".join(_rule(book.book_id, stretch) for stretch in stretches[:MOST_RULES])
        example = survey.line(segment, place, min(size, SHORTEST))
        gravity = 2 if size >= LONG else 0.75
        yield survey.finding("foreign", language, headline, hits, example, mend, gravity=gravity)


def _stretches(survey: Survey, segment: Segment) -> Iterator[Stretch]:
    sorts = survey.sorts(segment)
    clues = np.flatnonzero((sorts == Sort.FOREIGN) | (sorts == Sort.UNLISTED))
    starts, ends = clues[: 1 - CLUES], clues[CLUES - 1 :] + 1
    dense = (ends - starts <= WINDOW) & (segment.books(starts) == segment.books(ends - 1))
    starts, ends = starts[dense], ends[dense]
    if not len(starts):
        return
    apart = (starts[1:] - ends[:-1] > WINDOW // 2) | (np.diff(segment.books(starts)) > 0)
    for start, end in zip(
        starts[np.append(True, apart)], ends[np.append(apart, True)], strict=True
    ):
        if end - start >= SHORTEST and np.mean(sorts[start:end] == Sort.OWN) < MOST_OWN:
            # Many uses of a few such words are a table's abbreviations, or a refrain.
            strange = segment.words[start:end][sorts[start:end] > Sort.OWN]
            if len(np.unique(strange)) >= CLUES:
                yield Stretch(int(end - start), int(start), segment)


def _forms(segment: Segment, place: int, words: int) -> list[str]:
    return [segment.forms[form] for form in segment.words[place : place + words]]


def _language(forms: list[str]) -> str:
    words = {form.lower() for form in forms}
    clues, code = max((len(words & known), code) for code, known in FUNCTION_WORDS.items())
    return LANGUAGES.get(code, code) if clues > CLUES // 2 else "another language, or noise"


def _rule(book_id: str, stretch: Stretch) -> str:
    """Cuts from the first paragraph that the stretch fills to the last."""
    size, place, segment = stretch
    blank = segment.gaps_where(lambda gap: "\n\n" in gap)
    breaks = np.flatnonzero(blank[segment.gaps[place + 1 : place + size]]) + 1
    bounds = np.concatenate([[0], breaks, [size]]) + place
    paragraphs = [
        pattern_of(_forms(segment, start, PATTERN_WORDS))
        for start in bounds[:-1][np.diff(bounds) >= PATTERN_WORDS]
    ] or [pattern_of(_forms(segment, bounds[0], bounds[1] - bounds[0]))]
    return cutting(paragraphs[0], book_id, paragraphs[-1] if len(paragraphs) > 1 else None)
