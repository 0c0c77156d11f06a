"""The recipe's `[clean]` table."""

import re
import unicodedata
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

from cleaners.book import Kind

KEPT_BY_DEFAULT = frozenset({Kind.PROSE, Kind.VERSE, Kind.DRAMA, Kind.PREFACE})


def as_book_id(value: object) -> str:
    """As the manifest has it, from however a recipe writes it."""
    text = str(value).strip()
    if text.removeprefix("pg:").isdecimal():
        return f"pg:{int(text.removeprefix('pg:'))}"
    if text.startswith("file:"):
        return unicodedata.normalize("NFC", text)
    raise ValueError(f'{value!r} is neither a Gutenberg number nor an id like "file:typed/a.txt"')


BookId = Annotated[str, BeforeValidator(as_book_id)]


class Settings(BaseModel):
    """A table of the recipe: frozen, and a misspelt key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class Rule(Settings):
    """Cuts or keeps each paragraph in which a pattern is found, in every book or in one.

    With `through`, the rule runs on to the next paragraph in which that pattern is found.
    """

    book: BookId | None = None
    cut: str | None = None
    keep: str | None = None
    through: str | None = None

    @model_validator(mode="after")
    def _has_one_pattern(self) -> Self:
        if bool(self.cut) == bool(self.keep):
            raise ValueError("a rule needs either `cut` or `keep`")
        try:
            re.compile(self.cut or self.keep or "")
            re.compile(self.through or "")
        except re.error as error:
            raise ValueError(f"not a regular expression: {error}") from None
        return self


class RepairSettings(Settings):
    """The user's say in OCR repair."""

    protect: tuple[str, ...] = ()
    replace: dict[str, str] = {}


class CleanSettings(Settings):
    """Which kinds of paragraph reach the corpus, and in what typography."""

    keep: tuple[Kind, ...] = ()
    cut: tuple[Kind, ...] = ()
    rule: tuple[Rule, ...] = ()
    accents: Literal["keep", "strip"] = "keep"
    repair: RepairSettings = RepairSettings()

    @model_validator(mode="after")
    def _keeps_or_cuts(self) -> Self:
        if both := sorted(set(self.keep) & set(self.cut)):
            raise ValueError(f"`{both[0]}` is in both `keep` and `cut`")
        return self

    @property
    def kept_kinds(self) -> frozenset[Kind]:
        return KEPT_BY_DEFAULT.union(self.keep).difference(self.cut)
