"""What the pages share: the workspace, the latest build beside today's recipe, and undoing."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated
from urllib.parse import urlencode
from uuid import uuid4

from fastapi import Depends, HTTPException, Request
from fastapi.responses import HTMLResponse
from pydantic import BaseModel

from bookloom.studio.jobs import Jobs
from cleaners.errors import CurationError
from corpus.asking.audit import quick_audit
from corpus.overrules import draft
from corpus.overrules.checked import Checked
from corpus.overrules.pending import Decision, other_changes, pending
from corpus.recipe import Recipe, load_recipe, parse_recipe
from corpus.report.page import templates
from corpus.report.suspects import Listed, list_books
from corpus.workspace import Workspace
from manifests.reader import query


class Done(BaseModel):
    """The answer to a key press, sent once its effect is on the disk."""

    message: str
    undo: str | None = None
    go: str | None = None


def link(path: str, **parameters: object) -> str:
    given = {name: value for name, value in parameters.items() if value not in (None, "")}
    return f"{path}?{urlencode(given)}" if given else path


@lru_cache(maxsize=2)
def _built_recipe(build: Path) -> Recipe:
    return parse_recipe(query(build, "SELECT recipe FROM build").rows[0][0])


sampled_audit = lru_cache(maxsize=2)(quick_audit)


@lru_cache(maxsize=2)
def _books(build: Path) -> dict[str, Listed]:
    return {book.book_id: book for book in list_books(build, sampled_audit(build)[0])}


class Review:
    """The latest build, and what has been decided since. It lasts for one request."""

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

    def book(self, book_id: str) -> Listed:
        if book_id not in self.books:
            raise HTTPException(404, f"This build has no book {book_id}")
        return self.books[book_id]

    def fate(self, book: Listed) -> str:
        """`included` or `excluded`, if the recipe has come to say so since the build."""
        for decision in self.decisions.get(book.book_id, []):
            if decision.verb in ("include", "exclude", "keep whole") and not decision.withdrawn:
                return "excluded" if decision.verb == "exclude" else "included"
        return ""

    def settled(self, book: Listed) -> bool:
        return bool(self.fate(book)) or self.checked.holds(book)

    def after(self, book: Listed) -> str:
        """The page of the next book that waits, from the top again if none is further down."""
        places = {book_id: place for place, book_id in enumerate(self.books)}
        others = [other for other in self.waiting if other != book]
        further = [other for other in others if places[other.book_id] > places[book.book_id]]
        return link("/book", id=(further or others)[0].book_id) if others else "/pending"


class Desk:
    def __init__(self, workspace: Workspace, prompt_files: Sequence[Path]) -> None:
        self.workspace, self.prompt_files = workspace, prompt_files
        self.jobs = Jobs(workspace)
        self._templates = templates("bookloom.studio")
        self._templates.globals["link"] = link
        self._templates.filters["data"] = lambda given: {f"data-{k}": v for k, v in given.items()}
        self._undoings: dict[str, tuple[str, Callable[[], object]]] = {}

    def review(self) -> Review:
        return Review(self.workspace)

    def page(
        self, name: str, review: Review | None = None, status: int = 200, **values: object
    ) -> HTMLResponse:
        with suppress(CurationError):  # a model tuned from scratch can be graded with no build
            review = review or self.review()
        template = self._templates.get_template(name)
        html = template.render(values, review=review, workspace=self.workspace, job=self.jobs.last)
        return HTMLResponse(html, status)

    def edit(self, edit: Callable[[draft.Draft], object]) -> Callable[[], None]:
        """Edits the recipe, and gives the way to undo that."""
        change = draft.edit_recipe(self.workspace, edit)
        return lambda: draft.undo(self.workspace, change)

    def done(self, message: str, undo: Callable[[], object], go: str | None = None) -> Done:
        """Each tab keeps its own tokens, and so undoes only what was done in it."""
        self._undoings[token := uuid4().hex] = message, undo
        return Done(message=message, undo=token, go=go)

    def undo(self, token: str) -> Done:
        if token not in self._undoings:
            raise CurationError("That was done before the studio last started, and stands.")
        message, undo = self._undoings.pop(token)
        undo()
        return Done(message=f"Undone: {message}")


def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


AtDesk = Annotated[Desk, Depends(_desk)]
