"""The recipe's `[gutenberg]` table and its shelves."""

from typing import Annotated, Literal, Self, TypeVar
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from cleaners.book import Origin
from cleaners.settings import BookId, Settings

Split = Literal["train", "val", "test"]

PG_MIRRORS = ("https://gutenberg.pglaf.org", "https://aleph.gutenberg.org")


def is_main_site(url: str) -> bool:
    """Gutenberg keeps its main site for people, and blocks the address of any robot there."""
    return (urlsplit(url).hostname or "").rstrip(".") in ("gutenberg.org", "www.gutenberg.org")


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str | int) else value


def _with_reasons(value: object) -> object:
    listed = _as_list(value)
    return dict.fromkeys(map(str, listed), "") if isinstance(listed, list) else value


def _in_order(years: tuple[int, int]) -> tuple[int, int]:
    if years[0] > years[1]:
        raise ValueError("give the earlier year first")
    return years


def _is_mirror(location: str) -> str:
    if is_main_site(location):
        raise ValueError("Gutenberg's main site blocks robots; name a mirror, or leave this out")
    if "://" in location and urlsplit(location).scheme not in ("http", "https"):
        raise ValueError(f"{location} is not an http(s) URL; for a folder give its plain path")
    return location


T = TypeVar("T")
OneOrMore = Annotated[tuple[T, ...], BeforeValidator(_as_list)]
Text = Annotated[str, Field(pattern=r"\S")]
Years = Annotated[tuple[int, int], AfterValidator(_in_order)]


class GutenbergSettings(Settings):
    """Where books come from. A location is a URL, or a path relative to the recipe."""

    mirror: OneOrMore[Annotated[Text, AfterValidator(_is_mirror)]] = Field(
        default=PG_MIRRORS, min_length=1
    )
    catalog: Text | None = None  # for a mirror that does not carry pg_catalog.csv
    contact: Annotated[str, Field(pattern=r"^[ -~]+$")] | None = None  # sent in the User-Agent
    allow_missing: bool = False


class Shelf(Settings):
    """A named group of books, from the catalog or from the user's own files."""

    name: Text
    authors: OneOrMore[Text] = ()
    include: OneOrMore[BookId] = ()
    exclude: Annotated[dict[BookId, str], BeforeValidator(_with_reasons)] = Field(default={})

    born: Years | None = None
    died: Years | None = None
    subjects: OneOrMore[Text] = ()
    exclude_subjects: OneOrMore[Text] = ()
    titles: OneOrMore[Text] = ()
    exclude_titles: OneOrMore[Text] = ()

    files: OneOrMore[Text] = ()
    text_field: Text = "text"
    origin: Origin = "proofread"
    rights: str | None = None  # of the files, as the user states them
    clean: bool = True
    split: Split | None = None

    @property
    def searches_catalog(self) -> bool:
        """With no authors, a shelf takes every book of the catalog that is within its limits."""
        limited = self.born or self.died or self.subjects or self.titles
        return bool(limited and not self.authors and not self.files)

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if not (self.authors or self.files or self.include or self.searches_catalog):
            raise ValueError("it selects nothing: give it `authors`, `files` or `include`")
        if both := sorted(set(self.include) & set(self.exclude)):
            raise ValueError(f"{both[0]} is in both `include` and `exclude`")
        if self.files and (self.born or self.died or self.subjects or self.exclude_subjects):
            raise ValueError("years and subjects come from the catalog, so cannot limit `files`")
        prefix = "file:" if self.files else "pg:"
        if stray := [
            book for book in (*self.include, *self.exclude) if not book.startswith(prefix)
        ]:
            raise ValueError(f"{stray[0]} cannot be on this shelf, whose ids begin with {prefix}")
        return self
