"""Matching names as people type them ("Mrs. Henry Wood") to library headings."""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property

from cleaners.accents import PLAIN_LETTERS, without_accents
from cleaners.errors import CurationError

HONORIFICS = frozenset(
    "mr mrs miss madame mme lady sir lord dr rev baron baroness countess earl graf hon".split()  # noqa: SIM905
)
MOST_SUGGESTIONS = 5
LONGEST_YEARS = 200
_YEARS = re.compile(r"[,\s(]*(?:active |approximately |[bd]\. )?-?\d[^()]*\)?\s*$")
_LIFE = re.compile(r"(?:(\d+)\??( BCE)?)?-(?:(\d+)\??( BCE)?)?\)?$")
_FULLER_FORM = re.compile(r"\(([^()]*)\)")
_PLAIN = PLAIN_LETTERS | str.maketrans({"'": "", "’": ""})
_ASCII_WORDS = bytes(ord(c.lower() if c.isalnum() else " ") for c in map(chr, range(128))) * 2


def fold(text: str) -> list[str]:
    """The words of a name or title, without case, accents or punctuation."""
    if text.isascii():  # as most are, and this is quicker
        return text.encode().translate(_ASCII_WORDS, b"'").decode().split()
    plain = text.casefold().translate(_PLAIN)
    return re.findall(r"[^\W_]+", without_accents(plain))


def _years(name: str) -> re.Match[str] | None:
    """Sought only near the end, or a field of any length could take quadratic time."""
    return _YEARS.search(name, max(0, len(name) - LONGEST_YEARS))


@dataclass(frozen=True)
class Person:
    """A heading, `Braddon, M. E. (Mary Elizabeth), 1835-1915`, or a name in its natural order."""

    heading: str

    @cached_property
    def _parts(self) -> tuple[str, str, str]:
        """Surname, forenames with titles, and the fuller form of the forenames."""
        name = self.heading[: years.start()] if (years := _years(self.heading)) else self.heading
        fuller = " ".join(_FULLER_FORM.findall(name))
        name = _FULLER_FORM.sub("", name).strip()
        if "," in name:
            surname, _, forenames = name.partition(",")
        else:
            forenames, _, surname = name.rpartition(" ")
        return surname.strip(), forenames.strip(), fuller

    @cached_property
    def surname(self) -> list[str]:
        return fold(self._parts[0])

    @cached_property
    def forenames(self) -> list[list[str]]:
        """Each form that the heading gives: `m e` and `mary elizabeth`."""
        short, fuller = ([w for w in fold(p) if w not in HONORIFICS] for p in self._parts[1:])
        return [short, fuller] if fuller else [short]

    @cached_property
    def honorifics(self) -> frozenset[str]:
        return HONORIFICS.intersection(fold(self._parts[1]))

    @cached_property
    def years(self) -> tuple[int | None, int | None]:
        """Of birth and death; negative before the common era."""
        found = _LIFE.search(self.heading[-LONGEST_YEARS:])
        if not found or "active" in self.heading:
            return None, None
        born, died = (found[n] and int(found[n]) * (-1 if found[n + 1] else 1) for n in (1, 3))
        return born or None, died or None

    @cached_property
    def name(self) -> str:
        """In natural order, without years: `Mary Elizabeth Braddon`."""
        surname, forenames, fuller = self._parts
        pieces = [piece.strip() for piece in forenames.split(",")]
        titles = [piece for piece in pieces if piece and HONORIFICS.issuperset(fold(piece))]
        given = fuller if fuller[:1].isupper() else "" if pieces[0] in titles else pieces[0]
        return " ".join(filter(None, [*titles, given.removesuffix(f" {surname}"), surname]))


class Fit(IntEnum):
    NONE = 0
    MIDDLE_NAME = 1  # Sheridan Le Fanu, for Joseph Sheridan
    FIRST_NAME = 2  # Mary Shelley, for Mary Wollstonecraft
    WHOLE = 3


def fit(typed: str, person: Person) -> Fit:
    """How well a typed name, which may end in a year of birth or death, fits a person."""
    years = _years(typed)
    if years and not set(re.findall(r"\d+", years[0])) <= set(re.findall(r"\d+", person.heading)):
        return Fit.NONE
    wanted = Person(typed)
    # Mrs. Henry Wood is not Henry Wood.
    if "mrs" in wanted.honorifics and "mrs" not in person.honorifics:
        return Fit.NONE
    words = [*wanted.forenames[0], *wanted.surname]
    if not person.surname or words[-len(person.surname) :] != person.surname:
        return Fit.NONE
    given = words[: -len(person.surname)]
    best = Fit.NONE
    for form in person.forenames:
        rest = iter(form)
        if not all(any(_stands_for(word, name) for name in rest) for word in given):
            continue
        if len(given) == len(form) and "mrs" not in person.honorifics - wanted.honorifics:
            return Fit.WHOLE
        if not given or _stands_for(given[0], form[0]):
            best = Fit.FIRST_NAME
        elif given[0] in person.forenames[0]:  # not a name that she only ever signed as an initial
            best = max(best, Fit.MIDDLE_NAME)
    return best


def _stands_for(word: str, name: str) -> bool:
    return word in (name, name[0])


class Names:
    """The people of a catalog, each with the number of books that they wrote."""

    def __init__(self, books_by_heading: Mapping[str, int]) -> None:
        self._books = books_by_heading
        self.resolve = cache(self._resolve)
        self._by_surname: defaultdict[str, list[Person]] = defaultdict(list)
        for heading in books_by_heading:
            surname = heading.partition(",")[0].partition("(")[0]
            for last_word in fold(surname)[-1:]:
                self._by_surname[last_word].append(Person(heading))

    def _resolve(self, typed: str) -> Person:
        """The one person that a name means. An unknown or ambiguous name is an error."""
        typed = unicodedata.normalize("NFC", " ".join(typed.split()))
        if typed in self._books:
            return Person(typed)
        fits = {person: found for person in self._namesakes(typed) if (found := fit(typed, person))}
        if not fits:
            nearest = self.nearest(typed)
            raise CurationError(f'"{typed}" is not in the catalog. The nearest names:{nearest}')
        fits = {p: found for p, found in fits.items() if self._books[p.heading]} or fits
        titles = Person(typed).honorifics
        titles |= {"baron", "earl"} if "lord" in titles else set()
        fits = {p: found for p, found in fits.items() if p.honorifics & titles} or fits
        ranked = sorted(fits, key=lambda p: (-fits[p], -self._books[p.heading], p.heading))
        best = ranked[0]
        # An obscure exact namesake must not quietly beat a well-known author with a middle name.
        rivals = [
            person
            for person in ranked[1:]
            if fits[person] == fits[best] or self._books[person.heading] > self._books[best.heading]
        ]
        if not rivals:
            return best
        born = best.years[0]
        by_year = f', or add a year of birth, as in "{best.name} ({born})"' if born else ""
        raise CurationError(
            f'"{typed}" could be more than one author:{self._list([best, *rivals][:12])}\n'
            f"Choose one: copy its heading into the recipe{by_year}."
        )

    def nearest(self, typed: str) -> str:
        """The names most like this one, a line each."""
        wanted = Person(typed)
        near = difflib.get_close_matches("".join(wanted.surname[-1:]), self._by_surname, 30, 0.6)
        people = {*self._namesakes(typed), *(p for word in near for p in self._by_surname[word])}

        def closeness(person: Person) -> tuple[float, str]:
            spelt = " ".join([*wanted.forenames[0], *wanted.surname])
            likeness = max(
                difflib.SequenceMatcher(None, spelt, " ".join([*form[:n], *person.surname])).ratio()
                for form in person.forenames
                for n in (len(wanted.forenames[0]), None)
            )
            # Among names that are about as near, the author of many books is the likelier meant.
            return -likeness - min(self._books[person.heading], 20) / 100, person.heading

        return self._list(sorted(people, key=closeness)[:MOST_SUGGESTIONS]) or " none."

    def _namesakes(self, typed: str) -> list[Person]:
        return [person for word in set(fold(typed)) for person in self._by_surname.get(word, [])]

    def _list(self, people: Sequence[Person]) -> str:
        return "".join(f'\n  "{p.heading}" (books: {self._books[p.heading]})' for p in people)
