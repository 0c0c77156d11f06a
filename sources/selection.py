"""Which books of the catalog the shelves ask for, and which of those stay out or wait."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, partial

from cleaners.book import Verdict
from cleaners.errors import CurationError
from sources.candidate import Candidate
from sources.catalog import Catalog, Entry
from sources.names import HONORIFICS, Person, fold
from sources.settings import Shelf

# Roles that put another hand into the body of a book, where no cleaner can take it out.
_SECOND_HANDS = {
    "Translator": "translator",
    "Compiler": "compiler",
    "Adapter": "adapter",
    "Collaborator": "co-author",
}
_GUTENBERG_INDEX = re.compile(
    r"index of the project gutenberg|linked index|quotes and images|widger's quotations"
    r"|quotations from the (project gutenberg|pg) |^the project gutenberg works of",
    re.IGNORECASE,
)
_LIFE_WORDS = frozenset({"life", "memoir", "biography"})


def resolve_authors(shelves: Iterable[Shelf], catalog: Catalog) -> dict[str, list[Person]]:
    """Each shelf's people. Every name that fails is reported, so one edit can mend them all."""
    people: dict[str, list[Person]] = {}
    faults = []
    for shelf in shelves:
        people[shelf.name] = []
        for typed in shelf.authors:
            try:
                people[shelf.name].append(catalog.names.resolve(typed))
            except CurationError as error:
                faults.append(f'Shelf "{shelf.name}": {error}')
    if faults:
        raise CurationError("\n".join(faults))
    return people


def select_from_catalog(
    shelves: Sequence[Shelf], catalog: Catalog, language: str
) -> list[Candidate]:
    """A book goes to the shelf that includes it, or else to the first one that will have it."""
    people = resolve_authors(shelves, catalog)
    listed = {person for shelf in people.values() for person in shelf}
    excluded = {book: why for shelf in shelves for book, why in shelf.exclude.items()}
    chosen: dict[int, tuple[Entry, Shelf, Verdict | None]] = {}
    for shelf in shelves:
        for entry, limit in _on_shelf(shelf, set(people[shelf.name]), catalog):
            verdict = (
                exclusion(entry.book_id, excluded)
                or limit
                or _doubt(entry, entry.authors if shelf.searches_catalog else listed)
            )
            if entry.number not in chosen or _rank(verdict) < _rank(chosen[entry.number][2]):
                chosen[entry.number] = entry, shelf, verdict
    for shelf in reversed(shelves):
        chosen |= {entry.number: (entry, shelf, None) for entry in _included(shelf, catalog)}
    return [
        Candidate(
            book_id=entry.book_id,
            shelf=shelf.name,
            title=": ".join(line.strip(" :;") for line in entry.title.splitlines() if line.strip()),
            authors=tuple(person.name for person in entry.authors),
            credits=entry.people,
            subjects=entry.subjects,
            language=entry.languages,
            verdict=_bar(entry, language) or verdict,
        )
        for _, (entry, shelf, verdict) in sorted(chosen.items())
    ]


def _on_shelf(
    shelf: Shelf, people: Collection[Person], catalog: Catalog
) -> Iterator[tuple[Entry, Verdict | None]]:
    """Its authors' books, each with any limit that bars it; or else all the books within limits."""
    if not shelf.searches_catalog:
        for entry in catalog.written_by(people):
            yield entry, _limit(entry, shelf, [p for p in entry.authors if p in people])
        return
    span = shelf.born or shelf.died
    lived = span and partial(_lived, event=0 if shelf.born else 1, span=span)
    for entry in catalog.sifted(shelf.subjects, shelf.titles, lived):
        if not _limit(entry, shelf, entry.authors):
            yield entry, None


def exclusion(book_id: str, excluded: dict[str, str]) -> Verdict | None:
    if book_id not in excluded:
        return None
    return Verdict("dropped", "excluded", excluded[book_id] or "by the recipe")


def word_limit(
    facet: str, text: str, wanted: Sequence[str], unwanted: Sequence[str]
) -> Verdict | None:
    """A shelf's limits on titles or subjects: whole words, whatever their case and accents."""
    if not wanted and not unwanted:
        return None
    words = _spaced(text)
    found = [phrase for phrase in (*wanted, *unwanted) if _spaced_phrase(phrase) in words]
    if barred := [phrase for phrase in unwanted if phrase in found]:
        return Verdict("dropped", "shelf limit", f'its {facet} has "{barred[0]}"')
    if wanted and not found:
        return Verdict("dropped", "shelf limit", f"its {facet} has none of: {', '.join(wanted)}")
    return None


def _spaced(text: str) -> str:
    return f" {' '.join(fold(text))} "


_spaced_phrase = cache(_spaced)


def _rank(verdict: Verdict | None) -> int:
    return 0 if verdict is None else 1 if verdict.status == "review" else 2


def _included(shelf: Shelf, catalog: Catalog) -> list[Entry]:
    entries = catalog.numbered([int(book.removeprefix("pg:")) for book in shelf.include])
    if unknown := sorted(set(shelf.include) - {entry.book_id for entry in entries}):
        raise CurationError(
            f'Shelf "{shelf.name}" includes {", ".join(unknown)}, which the catalog does not have. '
            "Check the number; for a newly released book, build with --refresh."
        )
    return entries


def _bar(entry: Entry, language: str) -> Verdict | None:
    """What keeps a book out whatever the recipe says of it."""
    if entry.type not in ("Text", ""):
        return Verdict("dropped", "not text", f"the catalog lists it as {entry.type}")
    if language not in entry.languages.split("; "):
        return Verdict("dropped", "language", f"the catalog lists it as {entry.languages}")
    if _GUTENBERG_INDEX.search(entry.title):
        return Verdict("dropped", "index", "one of Gutenberg's own tables of contents or extracts")
    return None


def _limit(entry: Entry, shelf: Shelf, authors: Sequence[Person]) -> Verdict | None:
    subjects = f"{entry.subjects}; {entry.bookshelves}"
    verdict = word_limit("subject", subjects, shelf.subjects, shelf.exclude_subjects)
    verdict = verdict or word_limit("title", entry.title, shelf.titles, shelf.exclude_titles)
    for n, (event, span) in enumerate([("birth", shelf.born), ("death", shelf.died)]):
        if span and not verdict and not any(_lived(person, n, span) for person in authors):
            detail = f"no author's {event} is known to lie in {span[0]}-{span[1]}"
            verdict = Verdict("dropped", "shelf limit", detail)
    return verdict


def _lived(person: Person, event: int, span: tuple[int, int]) -> bool:
    """Whether her birth (event 0) or death (1) lies within these years."""
    year = person.years[event]
    return year is not None and span[0] <= year <= span[1]


def _doubt(entry: Entry, listed: Collection[Person]) -> Verdict | None:
    """Why the words may not all be those of the listed authors."""
    if outsiders := [person.name for person in entry.authors if person not in listed]:
        return Verdict("review", "co-author", f"not on the list: {', '.join(outsiders)}")
    for person, role in entry.credits:
        if role in _SECOND_HANDS:
            return Verdict("review", _SECOND_HANDS[role], f"the catalog credits {person.name}")
    editors = [person.name for person, role in entry.credits if role == "Editor"]
    if editors and any(_reads_as_life(entry.title, person) for person in entry.authors):
        return Verdict("review", "biography", f"its title reads as a Life, edited by {editors[0]}")
    return None


def _reads_as_life(title: str, author: Person) -> bool:
    """The catalog lists the subject of a biography as its author when it quotes her letters."""
    words = fold(title.partition("\n")[0])
    if re.match(r"(the |a )?life (of|and letters)\b", " ".join(words)):
        return True
    surname = set(author.surname[-1:])
    if not surname & {*words, *(word.removesuffix("s") for word in words)}:
        return False
    name = HONORIFICS.union(author.surname, *author.forenames)
    just_her_name = name.issuperset(fold(re.split(r"[:;(\n]", title)[0]))
    return just_her_name or not _LIFE_WORDS.isdisjoint(fold(title))
