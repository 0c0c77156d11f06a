"""Gutenberg's catalog, `pg_catalog.csv`."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import polars as pl

from cleaners.errors import CurationError
from sources.names import Names, Person, fold

# A role is capitalised, which tells it from brackets in a name: `Diogenes [pseudonym]`.
_ROLE = r" \[([A-Z][^\]]*)\]$"
_COLUMNS = ("Text#", "Type", "Title", "Language", "Authors", "Subjects", "Bookshelves")


class Credit(NamedTuple):
    person: Person
    role: str  # empty for an author


@dataclass(frozen=True)
class Entry:
    """One row. Its lists are as the catalog has them, joined by `; `."""

    number: int
    type: str
    title: str
    languages: str
    people: str
    subjects: str
    bookshelves: str

    @property
    def book_id(self) -> str:
        return f"pg:{self.number}"

    @property
    def credits(self) -> tuple[Credit, ...]:
        return _credits(self.people)

    @property
    def authors(self) -> list[Person]:
        return [person for person, role in self.credits if not role]


_person = cache(Person)  # each works out its name and years once


@cache
def _credits(people: str) -> tuple[Credit, ...]:
    pieces = (re.split(_ROLE, credit) for credit in people.split("; ") if credit)
    return tuple(Credit(_person(heading), "".join(role)) for heading, *role in pieces)


class Catalog:
    def __init__(self, csv: bytes) -> None:
        try:
            rows = pl.read_csv(csv, infer_schema=False).select(_COLUMNS).fill_null("")
            self._rows = rows.with_columns(pl.col("Text#").cast(pl.Int64)).sort("Text#")
        except pl.exceptions.PolarsError as error:
            cause = str(error).splitlines()[0]
            raise CurationError(f"it is not a whole Gutenberg catalog ({cause})") from None
        credit = pl.col("Authors")
        self._credits = (
            self._rows.select("Text#", credit.str.split("; "))
            .explode("Authors")
            .select(
                "Text#", heading=credit.str.replace(_ROLE, ""), wrote=~credit.str.contains(_ROLE)
            )
        )

    @cached_property
    def names(self) -> Names:
        counts = self._credits.group_by("heading").agg(pl.col("wrote").sum())
        return Names(dict(counts.iter_rows()))

    def written_by(self, people: Collection[Person]) -> list[Entry]:
        """Books with one of these people as an author, not just an editor or translator."""
        headings = [person.heading for person in people]
        credits = self._credits.filter("wrote", pl.col("heading").is_in(headings))
        return self.numbered(credits["Text#"].to_list())

    def numbered(self, numbers: Collection[int]) -> list[Entry]:
        rows = self._rows.filter(pl.col("Text#").is_in(list(numbers)))
        return [Entry(*row) for row in rows.iter_rows()]

    def sifted(
        self, subjects: Sequence[str], titles: Sequence[str], lived: Callable[[Person], bool] | None
    ) -> list[Entry]:
        """Quickly, the books that may have one of these subjects and titles, and such an author."""
        rows = self._rows.filter(
            _may_hold(pl.concat_str("Subjects", "Bookshelves"), subjects),
            _may_hold(pl.col("Title"), titles),
        )
        if lived:
            credits = self._credits.filter("wrote").join(rows, on="Text#", how="semi")
            headings = [name for name in credits["heading"].unique() if lived(_person(name))]
            wanted = credits.filter(pl.col("heading").is_in(headings))
            rows = rows.join(wanted, on="Text#", how="semi", maintain_order="left")
        return [Entry(*row) for row in rows.iter_rows()]

    def everything(self) -> list[Entry]:
        return [Entry(*row) for row in self._rows.iter_rows()]


def _may_hold(text: pl.Expr, phrases: Sequence[str]) -> pl.Expr:
    """Only ASCII text is ruled out, since only there is it plain what `fold` will give."""
    if not phrases:
        return pl.lit(True)
    longest = [max(fold(phrase), key=len, default="") for phrase in phrases]
    plain = text.str.replace_all("'", "", literal=True)
    found = plain.str.contains_any(longest, ascii_case_insensitive=True)
    return found | (text.str.len_bytes() > text.str.len_chars())
