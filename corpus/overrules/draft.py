"""Edits to `recipe.toml`, checked before they are written, with comments and layout kept."""

import shutil
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import tomlkit
from filelock import FileLock
from tomlkit.items import Item

from cleaners.errors import CurationError
from cleaners.settings import Rule, as_book_id
from corpus.overrules.sections import Place, Sections
from corpus.recipe import Recipe, parse_recipe
from corpus.workspace import Workspace
from manifests.files import replacing
from sources.plain_text import decode

LONGEST_NOTE = 70  # characters of a title, in the comment beside its id


@dataclass(frozen=True)
class Change:
    """The file's bytes on both sides of an edit, which is all that undoing it takes."""

    before: bytes
    after: bytes


class Draft:
    """A recipe being edited. It is a valid recipe after every step, or the step raises."""

    def __init__(self, text: str) -> None:
        self.recipe: Recipe = parse_recipe(text)

    def include(self, book_id: str, shelf: str, note: str = "") -> None:
        self.readmit(book_id)
        place = self._shelf(shelf)
        if book_id not in self.recipe.shelves[shelf].include:
            with self._sections() as sections:
                _extend(sections, place, "include", _short(book_id), note)

    def exclude(self, book_id: str, shelf: str, reason: str, note: str = "") -> None:
        self.readmit(book_id)
        self.uninclude(book_id)
        place = self._shelf(shelf)
        with self._sections() as sections:
            listed = tomllib.loads(sections.text)["shelf"][place[1]].get("exclude", {})
            if isinstance(listed, dict):
                _put(sections, (*place, "exclude"), str(_short(book_id)), reason, note)
            else:
                _extend(sections, place, "exclude", _short(book_id), f"{reason}: {note}")

    def readmit(self, book_id: str) -> None:
        """Takes back an exclusion on any shelf, and leaves the book to the usual rules."""
        for at, shelf in enumerate(self.recipe.shelf):
            if book_id in shelf.exclude:
                self._unlist(("shelf", at), "exclude", book_id)

    def uninclude(self, book_id: str) -> None:
        for at, shelf in enumerate(self.recipe.shelf):
            if book_id in shelf.include:
                self._unlist(("shelf", at), "include", book_id)

    def keep_whole(self, book_id: str, note: str = "") -> None:
        if book_id not in self.recipe.duplicates.keep:
            with self._sections() as sections:
                _extend(sections, ("duplicates",), "keep", _short(book_id), note)

    def unkeep_whole(self, book_id: str) -> None:
        self._unlist(("duplicates",), "keep", book_id)

    def replace(self, old: str, new: str | None) -> None:
        """`None` takes the replacement out."""
        with self._sections() as sections:
            if new is None:
                _drop(sections, ("clean", "repair"), "replace", lambda one: one == old)
            else:
                _put(sections, ("clean", "repair", "replace"), old, new)

    def protect(self, phrase: str) -> None:
        with self._sections() as sections:
            _extend(sections, ("clean", "repair"), "protect", phrase)

    def unprotect(self, phrase: str) -> None:
        with self._sections() as sections:
            folded = phrase.casefold()
            _drop(sections, ("clean", "repair"), "protect", lambda one: one.casefold() == folded)

    def add_rule(self, rule: Rule, note: str = "") -> None:
        if rule in self.recipe.clean.rule:
            return
        place = ("clean", "rule", len(self.recipe.clean.rule))
        with self._sections() as sections:
            if sections.is_inline("clean", "rule"):
                _extend(sections, ("clean",), "rule", tomlkit.inline_table())
            else:
                sections.append(*place)
            for key, value in rule.model_dump(exclude_none=True).items():
                if key == "book":
                    _put(sections, place, key, _short(value), note)
                else:
                    _put(sections, place, key, _pattern(value))

    def remove_rule(self, rule: Rule) -> None:
        at = self.recipe.clean.rule.index(rule)
        with self._sections() as sections:
            if sections.has_heading("clean", "rule", at):
                sections.remove("clean", "rule", at)
            else:
                with sections.table("clean") as clean:
                    del clean["rule"][at]

    def merge(self, lines: str) -> None:
        """Adds recipe lines such as an audit offers. Lists grow, and a shelf is found by name."""
        wanted = tomllib.loads(lines)
        for rule in wanted.get("clean", {}).pop("rule", []):
            self.add_rule(Rule(**rule))
        for shelf in wanted.pop("shelf", []):
            for book_id, reason in shelf.pop("exclude", {}).items():
                self.exclude(as_book_id(book_id), shelf["name"], reason)
            self._merge(self._shelf(shelf.pop("name")), shelf)
        self._merge((), wanted)

    def _unlist(self, place: Place, key: str, book_id: str) -> None:
        with self._sections() as sections:
            _drop(sections, place, key, lambda listed: as_book_id(listed) == book_id)

    def _merge(self, place: Place, wanted: Mapping[str, object]) -> None:
        for key, value in wanted.items():
            if isinstance(value, dict):
                self._merge((*place, key), value)
                continue
            with self._sections() as sections:
                if isinstance(value, list):
                    for one in value:
                        _extend(sections, place, key, one)
                else:
                    _put(sections, place, key, value)

    @contextmanager
    def _sections(self) -> Iterator[Sections]:
        sections = Sections(self.recipe.text)
        yield sections
        try:
            self.recipe = parse_recipe(sections.text)
        except CurationError as error:
            raise CurationError(f"Nothing was changed, because then {error}") from None

    def _shelf(self, name: str) -> Place:
        if name not in self.recipe.shelves:
            raise CurationError(f'recipe.toml no longer has a shelf "{name}". Build again first.')
        return "shelf", list(self.recipe.shelves).index(name)


def edit_recipe(workspace: Workspace, edit: Callable[[Draft], object]) -> Change:
    """Edits the file as it stands now, so that what she typed into it meanwhile is kept."""
    with _lock(workspace):
        before = workspace.recipe.read_bytes()
        draft = Draft(decode(before, "recipe.toml"))
        unedited = draft.recipe.model_dump()
        edit(draft)
        if draft.recipe.model_dump() == unedited:
            return Change(before, before)
        line_end = "\r\n" if b"\r" in before else "\n"
        change = Change(before, draft.recipe.text.replace("\n", line_end).encode())
        _write(workspace, change.after)
    return change


def undo(workspace: Workspace, change: Change) -> None:
    if change.before == change.after:
        return
    with _lock(workspace):
        if workspace.recipe.read_bytes() != change.after:
            raise CurationError(
                "recipe.toml has been edited since, and undoing would lose that. It is unchanged."
            )
        _write(workspace, change.before)


def _lock(workspace: Workspace) -> FileLock:
    return FileLock(workspace.cache / "recipe.lock")


def _write(workspace: Workspace, data: bytes) -> None:
    with replacing(workspace.recipe) as partial:
        partial.write_bytes(data)
        shutil.copymode(workspace.recipe, partial)


def _put(sections: Sections, place: Place, key: str, value: object, note: str = "") -> None:
    item = tomlkit.item(value)
    if note and not sections.is_inline(*place):
        item.comment(_comment(note))
        item.trivia.comment_ws = "  "
    with sections.table(*place) as table:
        table[key] = item


def _extend(sections: Sections, place: Place, key: str, value: object, note: str = "") -> None:
    inline = sections.is_inline(*place)
    with sections.table(*place) as table:
        listed = table.get(key, [])
        values: Any = tomlkit.item(listed if isinstance(listed, list) else [listed])
        if value in values:
            return
        if note and not inline:
            values.add_line(value, comment=_comment(note))
            values.multiline(True)
        else:
            values.append(value)
        table[key] = values


def _drop(sections: Sections, place: Place, key: str, unwanted: Callable[[Any], bool]) -> None:
    """From a list, a table of reasons or a single value."""
    own_heading = sections.has_heading(*place, key)
    with sections.table(*place, *([key] if own_heading else [])) as table:
        listed = table if own_heading else table[key]
        if isinstance(listed, list):
            for at in reversed([at for at, value in enumerate(listed) if unwanted(value)]):
                del listed[at]
            if not listed and "#" not in table[key].as_string() + table[key].trivia.comment:
                del table[key]
        elif isinstance(listed, Mapping):
            for name in list(filter(unwanted, listed)):
                del (table if own_heading else table[key])[name]
        elif unwanted(listed):
            del table[key]


def _short(book_id: str) -> int | str:
    return int(book_id[3:]) if book_id.startswith("pg:") else book_id


def _pattern(text: str) -> Item:
    """Single quotes spare her the doubled backslashes."""
    return tomlkit.string(text, literal="\\" in text and "'" not in text and text.isprintable())


def _comment(note: str) -> str:
    return "".join(filter(str.isprintable, " ".join(note.split())))[:LONGEST_NOTE]
