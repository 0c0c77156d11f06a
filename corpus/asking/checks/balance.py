"""Books unlike the rest, and authors who would outweigh them."""

from collections.abc import Iterator

import numpy as np

from corpus.asking.checks.mends import excluding
from corpus.asking.checks.survey import MOST_OF_A_KIND, Sort, Survey
from corpus.asking.findings import Finding
from corpus.asking.indexing import Array
from corpus.asking.phrases import Hits, Line
from corpus.asking.word_index import Segment

FEWEST_WORDS = 1000  # a shorter text's shares are chance
# A book stands out with at least this share of a sort of word, and this many times the median's.
OUTLYING = {
    Sort.UNLISTED: (0.025, "are in no dictionary"),
    Sort.NUMBER: (0.01, "are numbers"),
    Sort.CAPITALS: (0.03, "are in capitals"),
}
TIMES_THE_MEDIAN = 5
EXAMPLE_WORDS = 12
# An author's share is undue at this much, and at this many times an even share.
UNDUE_SHARE, TIMES_EVEN = 0.15, 2.5


def outliers(survey: Survey) -> Iterator[Finding]:
    index = survey.index
    counts = np.zeros((len(Sort), index.book_count), np.int64)
    for segment in index.segments():
        sorts, first = survey.sorts(segment), segment.first_book
        books = slice(first, first + len(segment.firsts))
        counts[Sort.PLAIN, books] += np.diff(segment.firsts, append=len(sorts))
        for sort in OUTLYING:
            before = np.searchsorted(np.flatnonzero(sorts == sort), [*segment.firsts, len(sorts)])
            counts[sort, books] += np.diff(before)
    words = counts[Sort.PLAIN]
    judged = np.flatnonzero(words >= FEWEST_WORDS)
    for sort, (least, what) in OUTLYING.items() if len(judged) else ():
        shares = counts[sort] / words.clip(1)
        usual = float(np.median(shares[judged]))
        odd = judged[shares[judged] > max(least, TIMES_THE_MEDIAN * usual)]
        for number in odd[np.argsort(-counts[sort, odd], kind="stable")][:MOST_OF_A_KIND]:
            hits, book = Hits(index), index.book(number)
            hits.by_book[number] = counts[sort, number]
            fault = f"{shares[number]:.1%} of its words {what}"
            headline = f"{book.title} is unlike the rest: {fault}, against {usual:.1%}"
            example, mend = _thickest(survey, number, sort), excluding([book], fault)
            gravity = float(np.log10(shares[number] / least))
            yield survey.finding(
                "outlier",
                book.book_id,
                headline,
                hits,
                example,
                mend,
                gravity=gravity,
                cleaning=False,
            )


def _thickest(survey: Survey, book: int, sort: Sort) -> Line:
    """A line of the book that is full of such words."""

    def best(segment: Segment) -> tuple[int, int, Segment]:
        bounds = np.append(segment.firsts, len(segment.words))
        start, end = bounds[book - segment.first_book :][:2]
        found: Array = survey.sorts(segment)[start + 1 : end] == sort
        thickness = np.convolve(np.append(found, 0), np.ones(EXAMPLE_WORDS, int), "valid")
        return int(thickness.max()), int(min(start + 1 + thickness.argmax(), end - 1)), segment

    holding = (s for s in survey.index.segments() if 0 <= book - s.first_book < len(s.firsts))
    _, place, segment = max(map(best, holding), key=lambda each: each[0])
    return survey.line(segment, place, min(EXAMPLE_WORDS, len(segment.words) - place))


def undue_authors(survey: Survey) -> Iterator[Finding]:
    """The mend leaves out her longest books, as few as will do."""
    index = survey.index
    if not len(index.credits):
        return
    words = np.array([index.book(n).words for n in range(index.book_count)])
    books, authors = index.credits.T
    totals = np.bincount(authors, words[books])
    fair = max(UNDUE_SHARE, min(TIMES_EVEN / len(totals), 2 / 3))
    for author in np.flatnonzero(totals > fair * words.sum()) if len(totals) > 1 else ():
        hers, hits = books[authors == author], Hits(index)
        hits.by_book[hers] = np.ceil(words[hers] / survey.scale)
        excess = (totals[author] - fair * words.sum()) / (1 - fair)
        longest = np.array(hits.ranked())
        spared = longest[: np.searchsorted(words[longest].cumsum(), excess) + 1]
        name, share = index.authors[int(author)], totals[author] / words.sum()
        headline = f"{name} wrote {share:.0%} of the corpus, and is one of {len(totals):,} authors"
        mend = excluding(map(index.book, spared), f"too much of {name}")
        example = _thickest(survey, longest[0], Sort.OWN)
        gravity = 4 + 2 * share - float(np.log10(totals[author]))
        yield survey.finding(
            "author", name, headline, hits, example, mend, gravity=gravity, cleaning=False
        )
