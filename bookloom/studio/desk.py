"""What the pages share: the workspace, the templates, and undoing."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated
from urllib.parse import urlencode
from uuid import uuid4

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse
from pydantic import BaseModel

from bookloom.studio.jobs import Jobs
from cleaners.errors import CurationError
from corpus.overrules import draft
from corpus.overrules.review import Review
from corpus.report.page import templates
from corpus.workspace import Workspace


class Done(BaseModel):
    """The answer to a key press, sent once its effect is on the disk."""

    message: str
    undo: str | None = None
    go: str | None = None


def link(path: str, **parameters: object) -> str:
    given = {name: value for name, value in parameters.items() if value not in (None, "")}
    return f"{path}?{urlencode(given)}" if given else path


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
