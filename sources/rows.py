"""Tables of books: a row is a book, and its other fields are kept beside it."""

from collections.abc import Mapping
from dataclasses import replace

from cleaners.book import Book
from cleaners.errors import CurationError
from sources.plain_text import read_plain_text, unify_line_ends

_AUTHOR_FIELDS = ("authors", "author", "creator")


def read_row(row: object, number: int, where: str, text_field: str, *, verbatim: bool) -> Book:
    """The book in a row of JSON values. `where` names the file and the row in an error."""
    if not isinstance(row, dict):
        raise CurationError(f'{where}: expected an object such as {{"{text_field}": "..."}}.')
    if text_field not in row:
        present = ", ".join(f"`{key}`" for key in row) or "none"
        raise CurationError(
            f"{where}: there is no field `{text_field}`. The fields are: {present}. "
            "Name the one that holds the text as the text field."
        )
    fields = dict(row)
    text = fields.pop(text_field)
    if isinstance(text, list) and all(isinstance(paragraph, str) for paragraph in text):
        text = "\n\n".join(text)
    if text is not None and not isinstance(text, str):
        raise CurationError(f"{where}: the field `{text_field}` holds {text!r:.40}, not text.")
    book = read_plain_text(unify_line_ends(text or ""), verbatim=verbatim)
    named = {key.lower(): value for key, value in fields.items()}
    title = " ".join(_strings(named.get("title")))
    return replace(book, title=title, authors=_authors(named), part=str(number), fields=fields)


def _authors(named: Mapping[str, object]) -> tuple[str, ...]:
    return next(filter(None, (_strings(named.get(key)) for key in _AUTHOR_FIELDS)), ())


def _strings(value: object) -> tuple[str, ...]:
    items = value if isinstance(value, list) else [value]
    return tuple(
        text for item in items if isinstance(item, str | int) and (text := str(item).strip())
    )
