"""Counting a phrase, and showing where it stands."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cleaners.errors import CurationError
from corpus.asking.folding import cut_up, fold_gap, fold_word, unaccented
from corpus.asking.indexing import Array
from corpus.asking.word_index import Index, Segment

CONTEXT_BYTES = 70
LONGEST_PHRASE = 2000  # characters
_UNSEEN = re.compile("[\xad\u200b\u2060\ufeff]")  # they come along when text is pasted


@dataclass(frozen=True)
class Matching:
    """Which differences between the phrase and the text are ignored."""

    fold: bool = True  # accents, ligatures, and the style of quotes, dashes and spaces
    case: bool = False  # whether capitals must match
    inside: bool = False  # whether the phrase may begin or end within a word


USUAL = Matching()


@dataclass(frozen=True)
class Line:
    """One occurrence in its context. `offset` is its first byte in corpus.txt."""

    book_id: str
    title: str
    offset: int
    before: str
    match: str
    after: str
    n: int | None = None  # its paragraph, once `numbered` has looked that up


@dataclass(frozen=True)
class InBook:
    book_id: str
    title: str
    authors: str
    count: int
    per_million: float


@dataclass(frozen=True)
class ByAuthor:
    author: str
    count: int


@dataclass(frozen=True)
class Count:
    phrase: str
    count: int
    per_million: float
    book_count: int
    books: list[InBook]  # most uses first
    authors: list[ByAuthor]
    lines: list[Line]


class Hits:
    """The places at which something was found, by segment, and how many are in each book."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self.by_book = np.zeros(index.book_count, np.int64)
        self._parts: list[tuple[Segment, Array]] = []

    def add(self, segment: Segment, places: Array, keep: int) -> None:
        """`places` are in order. The first `keep` of each book are kept to be shown."""
        firsts = np.searchsorted(places, segment.firsts)
        counts = np.diff(firsts, append=len(places))
        self.by_book[segment.first_book : segment.first_book + len(counts)] += counts
        kept = counts.clip(max=keep)
        within = np.arange(kept.sum()) - np.repeat(kept.cumsum() - kept, kept)
        self._parts.append((segment, places[np.repeat(firsts, kept) + within]))

    @property
    def total(self) -> int:
        return int(self.by_book.sum())

    def ranked(self) -> list[int]:
        """The numbers of the books that have it, most uses first."""
        order = np.argsort(-self.by_book, kind="stable")
        return order[: np.count_nonzero(self.by_book)].tolist()  # type: ignore[no-any-return]

    def books(self, most: int | None = None, scale: float = 1) -> list[InBook]:
        """`scale` is for an index that holds only a sample."""
        ranked = self.ranked()[:most]
        uses = (self.by_book[ranked] * scale).round().astype(int).tolist()
        counts = zip(map(self.index.book, ranked), uses, strict=True)
        return [
            InBook(b.book_id, b.title, "; ".join(b.authors), count, per_million(count, b.words))
            for b, count in counts
        ]

    def authors(self) -> list[ByAuthor]:
        books, authors = self.index.credits.T
        counts = np.bincount(authors, self.by_book[books]).astype(int)
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        return [ByAuthor(self.index.authors[n], int(counts[n])) for n in order]

    def sample(self, size: int) -> list[tuple[Segment, int]]:
        """A place from each book in turn, so that no one book fills the page."""
        by_book: dict[int, list[tuple[Segment, int]]] = {n: [] for n in self.ranked()[:size]}
        for segment, places in self._parts:
            books = segment.books(places)
            wanted = np.isin(books, list(by_book))
            for book, place in zip(books[wanted].tolist(), places[wanted].tolist(), strict=True):
                by_book[book].append((segment, place))
        turns = [
            (turn, n, at) for n, ats in enumerate(by_book.values()) for turn, at in enumerate(ats)
        ]
        chosen = sorted(turns, key=lambda each: each[:2])[:size]
        return [at for *_, at in sorted(chosen, key=lambda each: each[1])]


class Phrase:
    def __init__(self, text: str, matching: Matching = USUAL) -> None:
        if not _UNSEEN.sub("", text).strip():
            raise CurationError("The phrase is empty. Give a word, or several in quotes.")
        if len(text) > LONGEST_PHRASE:
            raise CurationError(
                f"A phrase may have up to {LONGEST_PHRASE:,} characters. "
                "For a longer text use `bookloom trace`."
            )
        self._matching = matching
        # As in `grep -w`, no letter or underscore may touch the phrase, even at a mark of its own.
        self._strict = not (matching.fold or matching.inside)
        self.words, gaps = cut_up(_UNSEEN.sub("", text).strip() if matching.fold else text)
        self._italics = "_" if matching.fold and "_" not in text else ""
        self._gaps = [self._levelled(gap) for gap in gaps]

    def hits(self, index: Index, keep: int = 1) -> Hits:
        hits = Hits(index)
        for segment in index.segments():
            hits.add(segment, self.places(segment), keep)
        return hits

    def places(self, segment: Segment) -> Array:
        """In order. A phrase of punctuation alone is placed at the word before it."""
        if not self.words:
            return self._gap_places(segment) - 1
        wanted = [self._forms(segment, n) for n in range(len(self.words))]
        places = segment.runs(wanted)
        for n in range(len(self._gaps)):
            if len(places) and (self._gaps[n] or self._strict or 0 < n < len(self.words)):
                gaps = segment.gaps[places + n]
                fits = np.bincount(gaps) > 0
                met = np.flatnonzero(fits).tolist()
                fits[met] = [self._fits(n, segment.gap_forms[gap]) for gap in met]
                places = places[fits[gaps]]
        places.sort(kind="stable")  # it merges the forms' runs, each already in order
        return self._apart(places)

    def line(self, index: Index, segment: Segment, place: int) -> Line:
        if not self.words:
            gap = segment.gap_forms[segment.gaps[place + 1]]
            before, found, _ = gap.partition(self._gaps[0])
            start = segment.gap_offset(place + 1) + len(before.encode()) * bool(found)
            return line_at(index, segment, place, start, start + len((found or gap).encode()))
        start, end = segment.span(place, len(self.words))
        lead, tail = len(self._gaps[0]), len(self._gaps[-1])
        line = line_at(index, segment, place, start, end)
        before, opening = line.before[: len(line.before) - lead], line.before[-lead:] * bool(lead)
        return replace(
            line,
            offset=start - len(opening.encode()),
            before=before,
            match=opening + line.match + line.after[:tail],
            after=line.after[tail:],
        )

    def _levelled(self, gap: str) -> str:
        return fold_gap(gap).replace(self._italics, "") if self._matching.fold else gap

    def _forms(self, segment: Segment, n: int) -> Sequence[int]:
        """Those that word `n` matches. One that holds it twice is listed twice."""
        word, (fold, case, inside) = self.words[n], vars(self._matching).values()
        key = fold_word(word)
        open_start = inside and n == 0 and not self._gaps[0]
        open_end = inside and n == len(self.words) - 1 and not self._gaps[-1]
        forms: Sequence[int] = segment.forms_of(key)
        if open_start or open_end:
            forms = [form for form, other in enumerate(segment.keys.all()) if key in other]
        elif fold and not case:
            return forms
        level: Callable[[str], str] = str if not fold else unaccented if case else fold_word
        pattern = re.compile(
            "^" * (not open_start) + re.escape(level(word)) + "$" * (not open_end),
            0 if case else re.IGNORECASE,
        )
        return tuple(form for form in forms for _ in pattern.findall(level(segment.forms[form])))

    def _fits(self, n: int, gap: str) -> bool:
        """Whether this may stand before word `n`."""
        wanted, gap = self._gaps[n], self._levelled(gap)
        if 0 < n < len(self.words):
            return gap == wanted
        rest = gap.removeprefix(wanted) if n else gap.removesuffix(wanted)[::-1]
        return len(rest) + len(wanted) == len(gap) and not (self._strict and rest[:1] in "_")

    def _gap_places(self, segment: Segment) -> Array:
        pattern = re.escape(self._gaps[0])
        if self._strict:
            pattern = f"(?<=[^_]){pattern}(?=[^_])"
        find = re.compile(pattern).findall
        times = segment.gaps_where(lambda gap: len(find(self._levelled(gap))))
        places = np.flatnonzero((times > 0)[segment.gaps]) if times.any() else np.empty(0, int)
        return np.repeat(places, times[segment.gaps[places]])

    def _apart(self, places: Array) -> Array:
        """Occurrences do not overlap: "no no no" holds "no no" once."""
        size = len(self.words)
        kept = np.ones(len(places), np.bool_)
        last = 0
        for n in (np.flatnonzero(np.diff(places) < size) + 1).tolist() if size > 1 else ():
            last = n - 1 if kept[n - 1] else last
            kept[n] = places[n] - places[last] >= size
        return places[kept] if size > 1 else places


def search(
    index: Index, phrase: str, matching: Matching = USUAL, lines: int = 5, books: int | None = None
) -> Count:
    """With up to so many lines in context, and by default every book that has the phrase."""
    wanted = Phrase(phrase, matching)
    hits = wanted.hits(index, lines)
    return Count(
        phrase,
        hits.total,
        per_million(hits.total, index.word_count),
        int(np.count_nonzero(hits.by_book)),
        hits.books(books),
        hits.authors(),
        [wanted.line(index, *at) for at in hits.sample(lines)],
    )


def line_at(index: Index, segment: Segment, place: int, start: int, end: int) -> Line:
    """These bytes with the whole words around them in their paragraph."""
    book = index.book(int(segment.books(np.array(place))))
    start, end = (min(max(offset, book.start), book.end) for offset in (start, end))
    left, right = max(book.start, start - CONTEXT_BYTES), min(book.end, end + CONTEXT_BYTES)
    *earlier, before = index.text(left, start).split("\n\n")
    after, *later = index.text(end, right).split("\n\n")
    if not earlier and left > book.start:
        before = "…" + before.split(" ", 1)[-1]
    if not later and right < book.end:
        after = after.rsplit(" ", 1)[0] + "…"
    return Line(book.book_id, book.title, start, before, index.text(start, end), after)


def numbered(index: Index, lines: Sequence[Line]) -> Iterator[Line]:
    """The lines with their paragraphs' numbers, which only the manifest knows."""
    from manifests.reader import open_manifest, paragraph_at

    with open_manifest(index.build) as manifest:
        for line in lines:
            yield replace(line, n=paragraph_at(manifest, line.book_id, line.offset)[0])


def per_million(count: int, words: int) -> float:
    return round(1e6 * count / max(words, 1), 2)
