"""Text that comes again and again: running heads, and passages that several books share.

A span's key is the sum of its words' hashes, numbers aside, so all are had from one running sum.
"""

import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from corpus.asking.checks.mends import PATTERN_WORDS, cutting, pattern_of, replacing
from corpus.asking.checks.survey import MOST_OF_A_KIND, Sort, Survey
from corpus.asking.findings import Finding
from corpus.asking.folding import cut_up
from corpus.asking.indexing import Array, scrambled
from corpus.asking.phrases import Hits
from corpus.asking.plurals import counted
from corpus.asking.word_index import Index, Segment

HEAD_WORDS, HEAD_CHARACTERS = 12, 120  # at most
HEAD_REPEATS = 8  # at least, in one book
PAGE_WORDS = 100  # at least
PHRASE_WORDS = 10  # shorter runs that many books share are just the language's stock phrases
PHRASE_BOOKS, PHRASE_REPEATS = 3, 12  # in so many books, or else so many times
LONGEST_PHRASE = 80
MOST_PHRASE_KEYS = 24_000_000  # a larger corpus has one run in several looked at, the same in all
MOST_WEIGHED = 400

_TITLE = re.compile(r"^[\W\d]+|[\W\d]+$")  # what surrounds one
_SPEECH = re.compile("[\"“”?!]|[,;:—]\\s*\n|[.,]['’]")


class Use(NamedTuple):
    segment: Segment
    place: int


class Spans:
    """Keys and places, packed in one number each so that a sort brings repeats together."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._bits = np.uint64((index.word_count + 2 * index.book_count + 2**12).bit_length())
        self._packed: list[Array] = []
        self._segments: list[Segment] = []
        self._bounds = [0]

    def add(self, segment: Segment, keys: Array, places: Array) -> None:
        high = keys >> self._bits << self._bits
        self._packed.append(high | (places + self._bounds[-1]).astype(np.uint64))
        self._segments.append(segment)
        self._bounds.append(self._bounds[-1] + len(segment.words))

    def repeated(self, fewest: int) -> Iterator[Array]:
        """The places in the whole corpus of each key that comes so often, commonest first."""
        packed = np.concatenate(self._packed)
        self._packed.clear()
        packed.sort()
        keys = packed >> self._bits
        often = np.unique(
            keys[fewest - 1 :][keys[fewest - 1 :] == keys[: max(0, len(keys) - fewest + 1)]]
        )
        firsts, lasts = np.searchsorted(keys, often), np.searchsorted(keys, often, "right")
        for n in np.argsort(firsts - lasts, kind="stable")[:MOST_WEIGHED]:
            places = packed[firsts[n] : lasts[n]] & np.uint64(2 ** int(self._bits) - 1)
            yield places.astype(np.int64)

    def hits(self, places: Array) -> Hits:
        hits, cuts = Hits(self._index), np.searchsorted(places, self._bounds)
        for n in np.flatnonzero(np.diff(cuts)):
            hits.add(self._segments[n], places[cuts[n] : cuts[n + 1]] - self._bounds[n], keep=3)
        return hits


def repeats(survey: Survey) -> Iterator[Finding]:
    lines, capitals, phrases = (Spans(survey.index) for _ in range(3))
    sampling = np.uint64(survey.index.word_count // MOST_PHRASE_KEYS + 1)
    for segment in survey.index.segments():
        hashes = [0 if key.isdigit() else zlib.crc32(key.encode()) for key in segment.keys.all()]
        sums = np.zeros(len(segment.words) + 1, np.uint64)
        np.cumsum(scrambled(np.array(hashes, np.uint64))[segment.words], out=sums[1:])

        breaks = np.flatnonzero(segment.gaps_where(lambda gap: "\n" in gap)[segment.gaps])
        starts, ends = breaks[:-1], breaks[1:]
        spoken = segment.gaps_where(lambda gap: bool(_SPEECH.search(gap.partition("\n")[0] + "\n")))
        keys = sums[ends] - sums[starts]
        short = (ends - starts <= HEAD_WORDS) & ~spoken[segment.gaps[ends]] & (keys != 0)
        lines.add(segment, keys[short], starts[short])

        upper = survey.sorts(segment) == Sort.CAPITALS
        edges = np.flatnonzero(np.diff(upper, prepend=False, append=False))
        starts, ends = edges[::2], edges[1::2]
        several = ends - starts > 1
        capitals.add(segment, (sums[ends] - sums[starts])[several], starts[several])

        keys = sums[PHRASE_WORDS:] - sums[:-PHRASE_WORDS]
        # Runs of numbers sum to nothing, and a run can share its key with the next.
        sampled = (keys % sampling == 0) & (keys != 0) & (keys != np.roll(keys, 1))
        across_books = (segment.firsts[:, None] - np.arange(PHRASE_WORDS)).ravel()
        sampled[across_books[(across_books >= 0) & (across_books < len(keys))]] = False
        phrases.add(segment, keys[sampled], np.flatnonzero(sampled))
    heads: set[str] = set()
    yield from _heads(survey, lines, heads, whole_lines=True)
    yield from _heads(survey, capitals, heads, whole_lines=False)
    yield from _phrases(survey, phrases)


def _heads(survey: Survey, spans: Spans, told: set[str], whole_lines: bool) -> Iterator[Finding]:
    for places in spans.repeated(HEAD_REPEATS):
        hits = spans.hits(places)
        if hits.by_book.max() < HEAD_REPEATS:
            continue
        segment, place = hits.sample(1)[0]
        line = survey.line(segment, place, _length(segment, place, whole_lines))
        words = cut_up(line.match)[0]
        title = _TITLE.sub("", line.match[:HEAD_CHARACTERS])
        paged = _is_paged(places)
        titled = _is_title(line.match, words) or (
            paged and line.after[:1] != "." and len(words) > 2
        )
        if (
            not titled
            or len(line.match) > HEAD_CHARACTERS
            or any(title.lower() in other for other in told)
        ):
            continue
        told.add(title.lower())
        # A play's speakers and a ballad's refrain are the author's.
        if survey.placed(line)[1] in ("drama", "verse"):
            continue
        mend = replacing({title: ""})
        if whole_lines:
            mend = cutting(rf"^[\W\d]*{pattern_of(cut_up(title)[0])}[\W\d]*$")
        where = "on a line of its own" if whole_lines else "in capitals"
        headline = f'"{title}" stands {where} {survey.amount(hits.total)}, like a running head'
        # A lone word is more often a label or a signature, and a proofread book has no pages.
        gravity = 2 + whole_lines + paged - (len(words) == 1) - 2.5 * survey.is_proofread(line)
        yield survey.finding("running head", title, headline, hits, line, mend, gravity=gravity)


def _length(segment: Segment, place: int, whole_line: bool) -> int:
    """The words in the line, or in the run of capitals, that begins here."""
    for size in range(1, min(HEAD_WORDS, len(segment.words) - place)):
        following = segment.forms[segment.words[place + size]]
        if whole_line:
            if "\n" in segment.gap_forms[segment.gaps[place + size]]:
                return size
        elif len(following) < 2 or not following.isupper():
            return size
    return min(HEAD_WORDS, len(segment.words) - place)


def _is_title(text: str, words: list[str]) -> bool:
    """Not a sentence, nor the last word or two of a wrapped paragraph."""
    capitalised = not any(word[0].islower() for word in words if len(word) > 3 or word is words[0])
    named = sum(not word.isdigit() for word in words)
    return len(text) > 3 and capitalised and (named > 1 or named < len(words) or text.isupper())


def _is_paged(places: Array) -> bool:
    """Whether the uses come at even steps of a page or so."""
    short, usual, long = np.quantile(np.diff(places), [0.2, 0.5, 0.8])
    return bool(usual >= PAGE_WORDS and long < 2.2 * short)


def _phrases(survey: Survey, spans: Spans) -> Iterator[Finding]:
    told: list[set[str]] = []
    for places in spans.repeated(PHRASE_BOOKS):
        hits = spans.hits(places)
        books = int(np.count_nonzero(hits.by_book))
        if books < PHRASE_BOOKS and hits.total < PHRASE_REPEATS:
            continue
        uses = [Use(*use) for use in hits.sample(6)]
        keys = [sorted(_key(use, n) for n in range(PHRASE_WORDS)) for use in uses]
        if keys[0] != keys[-1] or any(
            len(other & set(keys[0])) > len(set(keys[0])) / 2 for other in told
        ):
            continue
        first, last = -_agreement(uses, -1, -1), PHRASE_WORDS + _agreement(uses, PHRASE_WORDS, 1)
        told.append({_key(uses[0], n) for n in range(first, last)})
        line = survey.line(uses[0].segment, uses[0].place + first, last - first)
        words = cut_up(line.match)[0]
        subject = " ".join(line.match.split()[: 2 * PHRASE_WORDS])
        headline = (
            f"A passage of {len(words)} words comes {survey.amount(hits.total)}, "
            f"in {counted(books, 'book')}"
        )
        # A rule cuts whole paragraphs, so a passage in the midst of one is taken out by itself.
        longest = max(line.match.split("\n\n"), key=len)
        mend = cutting(pattern_of(cut_up(longest)[0][: 2 * PATTERN_WORDS]))
        if longest == line.match and len(cut_up(line.before + line.after)[0]) > PHRASE_WORDS // 2:
            mend = replacing({longest: ""})
        gravity = float(np.log10(len(words))) + (books >= PHRASE_BOOKS) / 2
        yield survey.finding("repeat", subject, headline, hits, line, mend, gravity=gravity)
        if len(told) > 3 * MOST_OF_A_KIND:
            return


def _key(use: Use, offset: int) -> str:
    """The word so far from a use; empty at the edge of its book."""
    segment, place = use
    inside = 0 <= place + offset < len(segment.words)
    key = segment.keys[segment.words[place + offset]] if inside else ""
    return "0" if key.isdigit() else key


def _agreement(uses: list[Use], offset: int, step: int) -> int:
    """For how many more words these uses go on alike."""
    for size in range(LONGEST_PHRASE // 2):
        words = {_key(use, offset + size * step) for use in uses}
        if len(words) > 1 or "" in words:
            return size
    return LONGEST_PHRASE // 2
