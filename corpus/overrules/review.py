"""The latest build beside today's recipe: which books are settled, and which still wait."""

from functools import cached_property, lru_cache
from pathlib import Path

from cleaners.errors import CurationError
from corpus.asking.audit import quick_audit
from corpus.overrules.checked import Checked
from corpus.overrules.pending import Decision, other_changes, pending
from corpus.recipe import Recipe, load_recipe, parse_recipe
from corpus.report.suspects import Listed, list_books
from corpus.workspace import Workspace
from manifests.reader import query


@lru_cache(maxsize=2)
def _built_recipe(build: Path) -> Recipe:
    return parse_recipe(query(build, "SELECT recipe FROM build").rows[0][0])


sampled_audit = lru_cache(maxsize=2)(quick_audit)


@lru_cache(maxsize=2)
def _books(build: Path) -> dict[str, Listed]:
    return {book.book_id: book for book in list_books(build, sampled_audit(build)[0])}


class Review:
    """The latest build, and what has been decided since. Make one afresh for each look."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.build = workspace.build()
        self.built = self.recipe = _built_recipe(self.build)
        self.recipe_fault = ""
        try:
            self.recipe = load_recipe(workspace.root)
        except CurationError as error:
            self.recipe_fault = str(error)
        self.pending = pending(self.built, self.recipe)
        self.other_changes = other_changes(self.built, self.recipe)
        self.decisions: dict[str, list[Decision]] = {}
        for decision in self.pending:
            self.decisions.setdefault(decision.book_id, []).append(decision)

    @property
    def books(self) -> dict[str, Listed]:
        return _books(self.build)

    @cached_property
    def checked(self) -> Checked:
        return Checked(self._workspace)

    @cached_property
    def queue(self) -> list[Listed]:
        return [book for book in self.books.values() if book.in_play]

    @cached_property
    def waiting(self) -> list[Listed]:
        return [book for book in self.queue if not self.settled(book)]

    def fate(self, book: Listed) -> str:
        """`included` or `excluded`, if the recipe has come to say so since the build."""
        for decision in self.decisions.get(book.book_id, []):
            if decision.verb in ("include", "exclude", "keep whole") and not decision.withdrawn:
                return "excluded" if decision.verb == "exclude" else "included"
        return ""

    def settled(self, book: Listed) -> bool:
        return bool(self.fate(book)) or self.checked.holds(book)

    def after(self, book: Listed) -> Listed | None:
        """The next book that waits, from the top again if none is further down."""
        places = {book_id: place for place, book_id in enumerate(self.books)}
        others = [other for other in self.waiting if other != book]
        further = [other for other in others if places[other.book_id] > places[book.book_id]]
        return next(iter(further or others), None)
