"""Reading the word index: where each word of the corpus stands, and what stands beside it."""

import json
import mmap
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from cleaners.errors import CurationError
from corpus.asking.derived import derived_file
from corpus.asking.indexing import MARK_EVERY, Array, write_index
from corpus.workspace import Workspace

INDEX_NAME = "words-1.index"  # the number is the format's version
MOST_RESIDENT_BYTES = 2**30

Neighbours = dict[tuple[Sequence[int], int], tuple[Array, Array]]


class Book(NamedTuple):
    book_id: str
    title: str
    authors: list[str]
    shelf: str
    split: str
    words: int
    start: int
    end: int


class Strings:
    """A mapped list of strings, each decoded only when it is asked for."""

    def __init__(self, arrays: dict[str, Array], name: str) -> None:
        self._bytes, self.starts = arrays[name].data, arrays[f"{name}_starts"]
        self._starts = self.starts.data  # which gives plain integers, several times faster

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, n: int) -> str:
        return str(self._bytes[self._starts[n] : self._starts[n + 1] - 1], "utf-8")

    def all(self) -> list[str]:
        return str(self._bytes, "utf-8", "surrogateescape").split("\udcff")[:-1]

    def sizes(self, numbers: Array) -> int:
        """The bytes that these strings come to."""
        numbers = numbers.astype(np.intp)
        return int((self.starts[numbers + 1] - self.starts[numbers] - 1).sum())


class Segment:
    """A stretch of the corpus. A place is a word's position in it; gap `i` precedes word `i`."""

    def __init__(self, arrays: dict[str, Array], start: int, first_book: int) -> None:
        self.forms, self.keys = Strings(arrays, "forms"), Strings(arrays, "keys")
        self.gap_forms = Strings(arrays, "gap_forms")
        self.words, self.gaps = arrays["words"], arrays["gaps"]  # numbers of forms, by place
        self.bounds = arrays["bounds"]  # where each form's places begin
        self._bounds = self.bounds.data
        self.firsts = arrays["firsts"]  # the place of the empty word that opens each book
        self.first_book = first_book
        self._places, self._marks, self._start = arrays["places"], arrays["marks"], start

    def forms_of(self, key: str) -> range:
        """The numbers of the forms that fold to this key."""
        first = last = bisect_left(self.keys, key)
        while last < len(self.keys) and self.keys[last] == key:
            last += 1
        return range(first, last)

    def uses(self, forms: Sequence[int]) -> int:
        if isinstance(forms, range):
            return self._bounds[forms.stop] - self._bounds[forms.start]
        return int(np.diff(self.bounds)[list(forms)].sum())

    def places(self, forms: Sequence[int]) -> Array:
        """In order for each form, but not across them."""
        spans = [(forms.start, forms.stop)] if isinstance(forms, range) else []
        spans = spans or [(0, 0), *((form, form + 1) for form in forms)]
        parts = [self._places[self.bounds[first] : self.bounds[last]] for first, last in spans]
        return np.concatenate(parts, dtype=np.int64)

    def holding(self, places: Array, forms: Sequence[int]) -> Array:
        """Whether one of these forms stands at each place. Past an edge, none does."""
        return _among(self._at(places), forms)

    def _at(self, places: Array) -> Array:
        # The first word of a segment is the empty one, which no phrase has.
        return self.words.take(places * (places < len(self.words)), mode="clip")

    def runs(self, wanted: Sequence[Sequence[int]], memo: Neighbours | None = None) -> Array:
        """Where words follow each other that have these forms in turn.

        Reading what stands beside each "the" is most of the work, and a `memo` has it done once.
        """
        rarest, *rest = sorted(range(len(wanted)), key=lambda n: self.uses(wanted[n]))
        if not rest:
            return self.places(wanted[rarest])
        beside = next(n for n in rest if abs(n - rarest) == 1)
        memo, key = {} if memo is None else memo, (wanted[rarest], beside - rarest)
        if key not in memo:
            places = self.places(wanted[rarest])
            memo[key] = places, self._at(places + (beside - rarest))
        places, neighbours = memo[key]
        starts: Array = places.compress(_among(neighbours, wanted[beside])) - rarest
        for n in rest:
            if len(starts) and n != beside:
                starts = starts.compress(self.holding(starts + n, wanted[n]))
        return starts

    def gaps_where(self, test: Callable[[str], object]) -> Array:
        """What `test` makes of each form of gap, by its number."""
        return np.array([test(gap) for gap in self.gap_forms.all()])

    def books(self, places: Array) -> Array:
        return np.searchsorted(self.firsts, places, "right") + (self.first_book - 1)

    def gap_offset(self, place: int) -> int:
        """The byte of corpus.txt at which the gap before this word begins."""
        since = slice(place - place % MARK_EVERY, place)
        passed = self.forms.sizes(self.words[since]) + self.gap_forms.sizes(self.gaps[since])
        return self._start + int(self._marks[place // MARK_EVERY]) + passed

    def span(self, place: int, words: int = 1) -> tuple[int, int]:
        """The bytes of corpus.txt from this word to the end of the last of so many."""
        start = self.gap_offset(place) + self.gap_forms.sizes(self.gaps[place : place + 1])
        return start, self.gap_offset(place + words)


def _among(found: Array, forms: Sequence[int]) -> Array:
    if isinstance(forms, range):
        return found - forms.start < len(forms)  # a lower number wraps round to a huge one
    return np.isin(found, forms)


class Index:
    def __init__(self, path: Path, build: Path) -> None:
        self.build = build
        try:
            with path.open("rb") as file:
                self._map = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            contents = json.loads(self._map[int.from_bytes(self._map[-8:], "little") : -8])
        except ValueError:
            path.unlink()
            raise CurationError(f"{path} was damaged, and has been removed. Ask again.") from None
        whole = self._arrays(contents["whole"])
        self._books, self.authors = Strings(whole, "books"), Strings(whole, "authors")
        self.credits = whole["credits"].reshape(-1, 2)  # rows of a book and one of its authors
        self._segments = [
            Segment(self._arrays(each["arrays"]), each["start"], each["first_book"])
            for each in contents["segments"]
        ]

    def _arrays(self, listed: dict[str, Any]) -> dict[str, Array]:
        return {name: np.frombuffer(self._map, *place) for name, place in listed.items()}

    def segments(self) -> Iterator[Segment]:
        """A large index gives its pages back after each, so that a pass needs the memory of one."""
        for segment in self._segments:
            yield segment
            if len(self._map) > MOST_RESIDENT_BYTES:
                self._map.madvise(mmap.MADV_DONTNEED)

    @property
    def book_count(self) -> int:
        return len(self._books)

    @cached_property
    def word_count(self) -> int:
        return sum(len(segment.words) - len(segment.firsts) for segment in self._segments)

    def book(self, number: int) -> Book:
        return Book(**json.loads(self._books[number]))

    def text(self, start: int, end: int) -> str:
        """These bytes of the corpus, less any character that they cut in two."""
        with (self.build / "corpus.txt").open("rb") as corpus:
            corpus.seek(start)
            return corpus.read(end - start).decode(errors="ignore")


def open_index(
    workspace: Workspace, build: Path, say: Callable[[str], object] | None = None
) -> Index:
    """`say` hears of it if the index has to be made first."""

    def write(out: BinaryIO) -> None:
        if say:
            say("Indexing this build's words. That is done once.")
        write_index(build, out)

    return Index(derived_file(workspace, build, INDEX_NAME, write), build)
