"""The blind vote on a probe. No page names a reply's checkpoint until every vote is in."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field

from bookloom.studio.desk import AtDesk, Done, link
from training.probing import votes
from training.probing.results import Probe, list_probes
from training.probing.tables import reply_tables, score_tables

router = APIRouter()


class Vote(BaseModel):
    probe: str
    at: int = Field(ge=0)
    option: int | None = Field(None, ge=0)  # none for a tie


@router.get("/vote")
def page(
    desk: AtDesk, probe: str = "", at: Annotated[int | None, Query(ge=0)] = None, open: bool = False
) -> Response:
    """`open` shows the results although votes remain."""
    grades = desk.workspace.grades
    if not (probes := list_probes(grades)):
        return desk.page("vote.html", probe=None)
    chosen = _find(probes, probe or probes[0].id, at)
    waiting, cast = votes.open_ballots(grades, chosen), votes.read_votes(grades, chosen)
    if at is None and waiting and not open:
        return RedirectResponse(link("/vote", probe=chosen.id, at=waiting[0]), 303)
    if at is None:
        wins, ties = votes.tally(grades, chosen)
        tables = [*score_tables(chosen), *reply_tables(chosen)]
        return desk.page(
            "probe.html",
            probes=probes,
            probe=chosen,
            waiting=waiting,
            wins=wins,
            ties=ties,
            tables=tables,
            last=max(cast, default=None),
        )
    return desk.page(
        "vote.html",
        probes=probes,
        probe=chosen,
        at=at,
        prompt=chosen.asked[at].prompt,
        options=[option.text for option in votes.ballot(chosen, at)],
        cast=len(cast),
        waiting=waiting,
        last=max((number for number in cast if number < at), default=None),
        voted=at in cast,
    )


@router.post("/api/vote")
def vote(desk: AtDesk, vote: Vote) -> Done:
    grades = desk.workspace.grades
    probe = _find(list_probes(grades), vote.probe, vote.at)
    options = votes.ballot(probe, vote.at)
    if (vote.option or 0) >= len(options):
        raise HTTPException(404, "There is no such reply")
    winners = () if vote.option is None else options[vote.option].checkpoints
    votes.record_vote(grades, probe, vote.at, winners)
    return Done(message="Saved.", go=link("/vote", probe=probe.id))


def _find(probes: list[Probe], probe_id: str, at: int | None) -> Probe:
    for probe in probes:
        if probe.id == probe_id and (at is None or at < len(probe.asked)):
            return probe
    raise HTTPException(404, "There is no such probe or prompt")
