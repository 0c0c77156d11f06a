"""Tables of books: a row is a book, and its other fields are kept beside it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from cleaners.book import Book
from cleaners.errors import CurationError
from sources.plain_text import read_plain_text, unify_line_ends

_AUTHOR_FIELDS = ("authors", "author", "creator")


class Row(NamedTuple):
    """`where` names the file and the row in an error."""

    where: str
    text: str
    fields: dict[str, object]


def parse_row(row: object, where: str, text_field: str) -> Row:
    """Parts the text of a row of JSON values from its other fields."""
    if not isinstance(row, dict):
        raise CurationError(f'{where}: expected an object such as {{"{text_field}": "..."}}.')
    if text_field not in row:
        present = ", ".join(f"`{key}`" for key in row) or "none"
        raise CurationError(
            f"{where}: there is no field `{text_field}`. The fields are: {present:.400}. Name the "
            "one that holds the text, as `text_field` on a shelf or `--field` in a command."
        )
    fields = dict(row)
    text = fields.pop(text_field)
    if isinstance(text, list) and all(isinstance(paragraph, str) for paragraph in text):
        text = "\n\n".join(text)
    if text is not None and not isinstance(text, str):
        raise CurationError(f"{where}: the field `{text_field}` holds {text!r:.40}, not text.")
    return Row(where, text or "", fields)


def row_book(row: Row, number: int, *, verbatim: bool) -> Book:
    """The book in a row, with the title and authors that its fields give."""
    book = read_plain_text(unify_line_ends(row.text), verbatim=verbatim)
    named = {key.lower(): value for key, value in row.fields.items()}
    title = " ".join(_strings(named.get("title")))
    return replace(book, title=title, authors=_authors(named), part=str(number), fields=row.fields)


def _authors(named: Mapping[str, object]) -> tuple[str, ...]:
    return next(filter(None, (_strings(named.get(key)) for key in _AUTHOR_FIELDS)), ())


def _strings(value: object) -> tuple[str, ...]:
    items = value if isinstance(value, list) else [value]
    texts = (str(item).replace("\0", "") for item in items if isinstance(item, str | int))
    return tuple(filter(None, (" ".join(text.split()) for text in texts)))
