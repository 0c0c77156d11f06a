"""Decisions that are in the recipe but not yet in the build."""

import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from cleaners.errors import CurationError
from cleaners.settings import Rule
from corpus.fingerprint import digest
from corpus.overrules.draft import Draft
from corpus.recipe import Recipe
from corpus.report.suspects import Listed

# The causes of a drop that a recipe can overrule. Rights and language are not among them.
_OVERRULED = ("excluded", "shelf limit", "duplicate")


class Decision(NamedTuple):
    """One entry of the recipe. `withdrawn` if the build had it and the recipe no longer does."""

    verb: Literal["include", "exclude", "keep whole", "keep", "cut", "protect", "replace"]
    book_id: str = ""
    shelf: str = ""
    text: str = ""  # a reason, a pattern or a word
    more: str = ""  # the pattern that ends a stretch, or a word's replacement
    withdrawn: bool = False

    @property
    def id(self) -> str:
        return digest(self)[:12]


def pending(built: Recipe, now: Recipe) -> list[Decision]:
    old, new = dict.fromkeys(_decisions(built)), dict.fromkeys(_decisions(now))
    added = [decision for decision in new if decision not in old]
    return added + [decision._replace(withdrawn=True) for decision in old if decision not in new]


def other_changes(built: Recipe, now: Recipe) -> bool:
    """Whether more has changed than `pending` lists: authors, limits, kinds and so on."""
    return _undecided(built) != _undecided(now)


def include(draft: Draft, book: Listed, built: Recipe) -> None:
    if not (book.in_play or book.cause in _OVERRULED):
        raise CurationError(
            f"The recipe cannot bring this book in. It is {book.status}: {book.reason}."
        )
    draft.readmit(book.book_id)
    was_included = any(book.book_id in shelf.include for shelf in built.shelf)
    if was_included or book.status == "review" or book.cause in ("excluded", "shelf limit"):
        draft.include(book.book_id, book.shelf, book.title)
    if book.cause == "duplicate":
        draft.keep_whole(book.book_id, book.title)


def is_mended(recipe: Recipe, lines: str) -> bool:
    """Whether the recipe already says all that these lines do."""
    draft = Draft(recipe.text)
    with suppress(CurationError):
        draft.merge(lines)
        return bool(tomllib.loads(lines)) and draft.recipe.model_dump() == recipe.model_dump()
    return False


def usual_reason(book: Listed) -> str:
    """For an exclusion that she gave no reason for: what the book was held for, if it was."""
    return book.reason.removeprefix("excluded: ") or "on reading it"


def take_back(draft: Draft, decision: Decision) -> None:
    """Makes the recipe say of this one matter what the build's recipe said."""
    verb, book_id, shelf, text, more, withdrawn = decision
    match verb:
        case "include" if withdrawn:
            draft.include(book_id, shelf)
        case "include":
            draft.uninclude(book_id)
        case "exclude" if withdrawn:
            draft.exclude(book_id, shelf, text)
        case "exclude":
            draft.readmit(book_id)
        case "keep whole":
            (draft.keep_whole if withdrawn else draft.unkeep_whole)(book_id)
        case "protect":
            (draft.protect if withdrawn else draft.unprotect)(text)
        case "replace":
            draft.replace(text, more if withdrawn else None)
        case "keep" | "cut":
            fields = {"book": book_id or None, verb: text, "through": more or None}
            (draft.add_rule if withdrawn else draft.remove_rule)(Rule.model_validate(fields))


def _decisions(recipe: Recipe) -> Iterator[Decision]:
    for shelf in recipe.shelf:
        yield from (Decision("include", book, shelf.name) for book in shelf.include)
        yield from (
            Decision("exclude", book, shelf.name, why) for book, why in shelf.exclude.items()
        )
    yield from (Decision("keep whole", book) for book in recipe.duplicates.keep)
    for rule in recipe.clean.rule:
        pattern = rule.keep or rule.cut or ""
        yield Decision(
            "keep" if rule.keep else "cut", rule.book or "", "", pattern, rule.through or ""
        )
    repair = recipe.clean.repair
    yield from (Decision("protect", text=word) for word in repair.protect)
    yield from (Decision("replace", text=old, more=new) for old, new in repair.replace.items())


def _undecided(recipe: Recipe) -> dict[str, Any]:
    settings = recipe.corpus_settings()
    for shelf in settings["shelf"]:
        del shelf["include"], shelf["exclude"]
    del settings["duplicates"]["keep"], settings["clean"]["rule"]
    del settings["clean"]["repair"]["protect"], settings["clean"]["repair"]["replace"]
    return settings
