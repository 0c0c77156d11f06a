"""`recipe.toml`: each package's settings, composed, with errors that name the key at fault."""

import difflib
import re
import tomllib
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self, get_args

from pydantic import BaseModel, Field, ValidationError, field_validator, model_validator
from pydantic_core import ErrorDetails

from cleaners.errors import CurationError
from cleaners.settings import BookId, CleanSettings, Settings
from corpus.workspace import Workspace
from sources.plain_text import decode
from sources.settings import GutenbergSettings, OneOrMore, Shelf, Text
from training.settings import TrainSettings
from training.tuning.settings import TuneSettings


class SplitSettings(Settings):
    """The shares of works that are held out, and optionally a field that says what a work is."""

    val: float = Field(default=0.04, gt=0, lt=0.5)
    test: float = Field(default=0.02, ge=0, lt=0.5)
    by: Text | None = None


class DuplicateSettings(Settings):
    keep: OneOrMore[BookId] = ()  # books that stay whole, whatever they share with others


class Recipe(Settings):
    format: Literal[1] = 1
    name: Text = "corpus"
    language: str = "en"
    allow_synthetic: bool = False
    dask: Text | None = None  # the address of a scheduler, whose workers clean the books
    gutenberg: GutenbergSettings = GutenbergSettings()
    shelf: tuple[Shelf, ...] = ()
    clean: CleanSettings = CleanSettings()
    duplicates: DuplicateSettings = DuplicateSettings()
    split: SplitSettings = SplitSettings()
    pretrain: TrainSettings = TrainSettings()
    tune: TuneSettings = TuneSettings()
    _text: str = ""

    @field_validator("language")
    @classmethod
    def _is_language_code(cls, code: str) -> str:
        if not (code.isascii() and code.isalpha() and len(code) in (2, 3)):
            raise ValueError(f'"{code}" is not a language code such as "en" or "fr"')
        return code.lower()

    @field_validator("shelf", mode="before")
    @classmethod
    def _has_double_brackets(cls, shelves: object) -> object:
        if isinstance(shelves, dict):
            raise ValueError("write [[shelf]], with double brackets")
        return shelves

    @model_validator(mode="after")
    def _has_sound_shelves(self) -> Self:
        if not self.shelf:
            raise ValueError("it has no [[shelf]], so it selects nothing")
        name, count = Counter(shelf.name for shelf in self.shelf).most_common(1)[0]
        if count > 1:
            raise ValueError(f'two shelves are named "{name}"')
        for shelf in self.shelf:
            if shelf.origin == "synthetic" and not self.allow_synthetic:
                raise ValueError(
                    f'shelf "{shelf.name}" is synthetic. To train on machine-written text, '
                    "set `allow_synthetic = true` at the top of the recipe"
                )
        return self

    @property
    def text(self) -> str:
        """As it was written, comments and all."""
        return self._text

    @property
    def shelves(self) -> dict[str, Shelf]:
        return {shelf.name: shelf for shelf in self.shelf}

    def corpus_settings(self) -> dict[str, Any]:
        """All that can change a corpus. Mirrors cannot, and nor can training."""
        return self.model_dump(mode="json", exclude={"gutenberg", "dask", "pretrain", "tune"})


def load_recipe(workspace: Path) -> Recipe:
    return parse_recipe(decode(Workspace.at(workspace).recipe.read_bytes(), "recipe.toml"))


def parse_recipe(text: str) -> Recipe:
    try:
        table = tomllib.loads(text)
    except RecursionError:
        raise CurationError("recipe.toml has brackets nested hundreds deep.") from None
    except tomllib.TOMLDecodeError as error:
        found = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(found[1]) - 1] if found else ""
        shown = f" The line is {line[:200]!r}." if line else ""
        curly = ' Write quotes straight ("), not curly.' if "“" in line or "‘" in line else ""
        raise CurationError(f"recipe.toml is not valid TOML: {error}.{shown}{curly}") from None
    try:
        recipe = Recipe.model_validate(table)
    except ValidationError as error:
        faults = dict.fromkeys(_explain(fault, table) for fault in error.errors())
        raise CurationError("\n".join(f"recipe.toml: {fault}" for fault in faults)) from None
    recipe._text = text
    return recipe


def _explain(fault: ErrorDetails, table: Mapping[str, Any]) -> str:
    *parents, key = fault["loc"] or ("",)
    if fault["type"] == "extra_forbidden":
        where = f" in {_place(parents, table)}" if parents else ""
        return f"unknown key `{key}`{where}. {_suggest(str(key), parents)}"
    place = _place(fault["loc"], table)
    if fault["type"] == "missing":
        return f"{place} is missing."
    if fault["type"] == "string_pattern_mismatch" and not fault["input"].strip():
        return f"{place} is empty."
    message = fault["msg"].removeprefix("Value error, ").replace("a valid tuple", "a list")
    if fault["type"] != "value_error":
        message = f"{message.replace('Input should', 'it should')}, not {fault['input']!r}"
    return f"{place}: {message}." if place else f"{message}."


def _place(path: Sequence[str | int], table: Mapping[str, Any]) -> str:
    """`("shelf", 1, "origin")` as `origin` of shelf "gothic"."""
    if len(path) > 1 and path[0] == "shelf":
        shelf = table["shelf"][path[1]]
        named = isinstance(shelf, dict) and "name" in shelf
        which = f'shelf "{shelf["name"]}"' if named else f"shelf {int(path[1]) + 1}"
        return f"{_place(path[2:], {})} of {which}" if path[2:] else which
    keys = ".".join(key for key in path if isinstance(key, str) and key != "[key]")
    return f"`{keys}`" if keys else ""


def _suggest(key: str, parents: Sequence[str | int]) -> str:
    tables = _tables(Recipe, "")
    here = ".".join(name for name in parents if isinstance(name, str))
    # In TOML a key belongs to the last table opened, so a key added at the end often strays.
    if homes := [name for name, keys in tables.items() if key in keys]:
        home = {"": "at the top, before any table", "shelf": "under a [[shelf]]"}
        return f"It belongs {home.get(homes[0], f'under [{homes[0]}]')}."
    known = tables.get(here, [])
    if near := difflib.get_close_matches(key.lower(), known, 1):
        return f"Did you mean `{near[0]}`?"
    return f"The keys there: {', '.join(known)}."


def _tables(model: type[BaseModel], name: str) -> dict[str, list[str]]:
    """The keys of each table of the recipe, by its dotted name."""
    tables = {name: list(model.model_fields)}
    for key, field in model.model_fields.items():
        for inner in (field.annotation, *get_args(field.annotation)):
            if isinstance(inner, type) and issubclass(inner, BaseModel):
                tables |= _tables(inner, f"{name}.{key}".lstrip("."))
    return tables
