"""The build as a whole: its report, what is pending, and building again."""

import tomllib
from difflib import unified_diff
from typing import Annotated

from fastapi import APIRouter, Body, HTTPException, Response
from fastapi.responses import FileResponse

from bookloom.studio.desk import AtDesk, Done
from cleaners.errors import CurationError
from corpus.asking.audit import audit
from corpus.overrules.pending import is_mended, take_back
from corpus.overrules.review import sampled_audit
from corpus.recipe import load_recipe
from corpus.report.figures import figures

router = APIRouter()


@router.get("/")
def report(desk: AtDesk) -> Response:
    if not desk.workspace.latest.exists():
        return desk.page("unbuilt.html")
    review = desk.review()
    findings, sampled = sampled_audit(review.build)
    tables = figures(review.build)
    return desk.page("overview.html", review, 200, findings=findings, sampled=sampled, **tables)


@router.get("/report.html")
def stored_report(desk: AtDesk) -> Response:
    if not (path := desk.workspace.build() / "report.html").exists():
        raise HTTPException(404, f"There is no {path}")
    return FileResponse(path)


@router.get("/audit")
def findings(desk: AtDesk) -> Response:
    review = desk.review()
    found = audit(desk.workspace, review.build)
    mended = [finding.mend for finding in found if is_mended(review.recipe, finding.mend)]
    return desk.page("audit.html", review, findings=found, mended=mended)


@router.post("/api/mend")
def mend(desk: AtDesk, lines: Annotated[str, Body(embed=True)]) -> Done:
    if lines not in (finding.mend for finding in audit(desk.workspace, desk.workspace.build())):
        raise CurationError("The latest build's audit does not offer this mend. Reload the page.")
    if not tomllib.loads(lines):
        raise CurationError("There are no recipe lines that would mend this.")
    return desk.done("Added to the recipe.", desk.edit(lambda draft: draft.merge(lines)))


@router.get("/pending")
def pending(desk: AtDesk) -> Response:
    review = desk.review()
    old, new = review.built.text.splitlines(), review.recipe.text.splitlines()
    difference = list(unified_diff(old, new, n=1, lineterm=""))[3:]
    return desk.page("pending.html", review, difference=difference)


@router.post("/api/take-back")
def take_back_decision(desk: AtDesk, decision: Annotated[str, Body(embed=True)]) -> Done:
    found = [one for one in desk.review().pending if one.id == decision]
    if not found:
        raise CurationError("That decision is no longer pending.")
    return desk.done("Taken back.", desk.edit(lambda draft: take_back(draft, found[0])))


@router.post("/api/build")
def build(desk: AtDesk) -> Done:
    load_recipe(desk.workspace.root)
    desk.jobs.start("build")
    return Done(message="Building. You can go on checking meanwhile.")


@router.post("/api/undo")
def undo(desk: AtDesk, token: Annotated[str, Body(embed=True)]) -> Done:
    return desk.undo(token)
