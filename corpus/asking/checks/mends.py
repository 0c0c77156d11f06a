"""The recipe lines that a finding offers as its mend."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence

from corpus.asking.word_index import Book

PATTERN_WORDS = 8  # enough to tell a paragraph from the others of its book


def table(heading: str, /, **keys: object) -> str:
    """Lines of a recipe. Keys with no value are left out."""
    return "\n".join([f"[{heading}]", *(f"{k} = {_toml(v)}" for k, v in keys.items() if v)])


def _toml(value: object) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{_toml(k)} = {_toml(v)}" for k, v in value.items()) + " }"
    if isinstance(value, str) and "\\" in value and "'" not in value and value.isprintable():
        return f"'{value}'"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")


def replacing(replacements: Mapping[str, str]) -> str:
    lines = (f"{_toml(old)} = {_toml(new)}" for old, new in replacements.items())
    return "\n".join(["[clean.repair.replace]", *lines])


def cutting(pattern: str, book: str | None = None, through: str | None = None) -> str:
    return table("[clean.rule]", book=book, cut=pattern, through=through)


def excluding(books: Iterable[Book], reason: str) -> str:
    shelves: dict[str, dict[str, str]] = {}
    for book in books:
        shelves.setdefault(book.shelf, {})[book.book_id] = reason
    return "\n\n".join(table("[shelf]", name=name, exclude=ids) for name, ids in shelves.items())


def pattern_of(words: Sequence[str]) -> str:
    """These words in turn, however the cleaners set the marks between them."""
    return r"\W+".join(r"\d+" if word.isdigit() else re.escape(word) for word in words)
