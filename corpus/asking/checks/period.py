"""Words that a book's author did not live to hear, which show another hand."""

import re
import tomllib
from collections.abc import Iterator
from importlib.resources import files

import numpy as np

from corpus.asking.checks.mends import cutting
from corpus.asking.checks.survey import Survey
from corpus.asking.findings import Finding
from corpus.asking.folding import cut_up, fold_word
from corpus.asking.indexing import Array
from corpus.asking.phrases import Hits, Phrase
from sources.names import Person

# Books with no dated author are held to the corpus's last death, or with none, to this year.
UNDATED_PERIOD = 1930
LAST_YEAR = 2035  # a larger number is not a date
GRAVITY = 3


def late_words(survey: Survey) -> Iterator[Finding]:
    if survey.language != "en":
        return
    ends = _last_years(survey)
    listed = tomllib.loads(files(__package__).joinpath("late_words.toml").read_text("utf-8"))
    dated = {term.strip(): int(year) for year, terms in listed.items() for term in terms.split(",")}
    dated |= {f"in {year}": year - 1 for year in range(max(1800, ends.min()), LAST_YEAR)}
    wanted = {fold_word(cut_up(term)[0][-1]): None for term in dated}
    present = set().union(*(wanted.keys() & s.keys.all() for s in survey.index.segments()))
    for term, year in dated.items():
        early = ends <= year
        if not early.any() or fold_word(cut_up(term)[0][-1]) not in present:
            continue
        phrase, hits = Phrase(term), Hits(survey.index)
        for segment in survey.index.segments():
            places = phrase.places(segment)
            if len(places):
                hits.add(segment, places[early[segment.books(places)]], keep=1)
        for use in hits.sample(1):
            example, end = phrase.line(survey.index, *use), ends[hits.ranked()[0]]
            headline = (
                f'"{term}" is later than {end}, when its book ends: {survey.amount(hits.total)}'
            )
            pattern = r"\W+".join(map(re.escape, cut_up(term)[0]))
            mend = cutting(rf"(?i)\b{pattern}\b", example.book_id)
            yield survey.finding(
                "anachronism", term, headline, hits, example, mend, gravity=GRAVITY
            )


def _last_years(survey: Survey) -> Array:
    """For each book, the period that was asked for, or the year in which its last author died."""
    if survey.period:
        return np.full(survey.index.book_count, survey.period)
    query = "SELECT book_id, credits, origin FROM books WHERE status = 'kept'"
    rows = {book_id: row for book_id, *row in survey.manifest.execute(query).fetchall()}
    books = [rows[survey.index.book(n).book_id] for n in range(survey.index.book_count)]
    deaths = {credits: _death(credits) for credits in {credits for credits, _ in books}}
    usual = max(deaths.values()) or UNDATED_PERIOD
    return np.array(
        [
            LAST_YEAR if origin == "synthetic" else deaths[credits] or usual
            for credits, origin in books
        ]
    )


def _death(credits: str) -> int:
    """0 unless every author's is known. Editors and illustrators come later, and do not count."""
    years = [Person(name).years[1] or 0 for name in credits.split("; ") if not name.endswith("]")]
    return max(years) if years and all(years) else 0
