"""Grading a model's replies.

A page's address says which model and which conversation, and the log says the rest, so a reload,
a second tab or a restart finds everything as it was left.
"""

from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Annotated, Literal

from fastapi import APIRouter, Body, HTTPException, Query, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, BeforeValidator, Field

from bookloom.studio.desk import AtDesk, Desk, Done, link
from bookloom.studio.runs import read_runs
from flows.launch import require_training
from training.conversation.grades import Grade, GradeLog, Rating, preferences, tally, verdicts
from training.conversation.messages import Message, Messages, tidy
from training.conversation.prompts import GREETINGS, Prompt, read_prompts
from training.errors import TrainingError
from training.runs import Run, run_folder

if TYPE_CHECKING:
    from training.conversation.replies import Speaker

router = APIRouter()

CANDIDATES = 4
LONGEST_TEXT = 10_000  # characters of a message or a reply
LIVE = "live"
# Each request has a thread, and MPS kills the process if two threads use it at once.
_ONE_AT_A_TIME = Lock()

Text = Annotated[str, Field(max_length=LONGEST_TEXT)]
Setting = Annotated[float | None, BeforeValidator(lambda typed: None if typed == "" else typed)]


class Place(BaseModel):
    """Prompt `at` of a file, or else what she has to `say`, which may follow a graded reply."""

    model: str = ""
    prompts: str = ""
    at: int | None = Field(None, ge=0)
    after: str = ""
    say: Text = ""
    temperature: Setting = None
    echo_penalty: Setting = None

    def link(self, **changes: object) -> str:
        return link("/grade", **self.model_dump() | changes)


class Asking(Place):
    text: Text = ""
    grade: str = ""
    afresh: bool = False  # a whole new round of candidates, not just the next of the first


class Rated(BaseModel):
    grade: str
    rating: Literal["kept", "rejected", "edited"]
    text: Text | None = None


@dataclass(frozen=True)
class Turn:
    """The conversation to be answered at a place, and the replies to it so far."""

    place: Place
    prompts: list[Prompt]
    graded: list[bool]  # for each of the prompts
    messages: Messages
    tags: tuple[str, ...]
    replies: list[Grade]

    @property
    def wants_candidates(self) -> bool:
        shown = [reply for reply in self.replies if reply.candidate is not None]
        return bool(self.messages) and len(shown) < CANDIDATES

    @property
    def next_ungraded(self) -> int | None:
        at = self.place.at or 0
        onwards = (*range(at + 1, len(self.prompts)), *range(at))
        return next((n for n in onwards if not self.graded[n]), None)


@router.get("/grade")
def grade(desk: AtDesk, place: Annotated[Place, Query()]) -> Response:
    log = GradeLog(desk.workspace.grades)
    grades, checkpoints = log.read(), _checkpoints(desk)
    turn = _turn(desk, place, grades) if checkpoints else None
    if turn and turn.place != place:
        return RedirectResponse(turn.place.link(), 303)
    return desk.page(
        "grade.html",
        turn=turn,
        checkpoints=checkpoints,
        files=[*_prompt_files(desk), LIVE],
        tallies=tally(grades),
        approved=sum(bool(one.approved) for one in verdicts(grades)),
        pairs=len(preferences(grades)),
        torn=log.torn_lines,
    )


@router.post("/api/sample")
def sample(desk: AtDesk, asking: Asking) -> Done:
    """A candidate is in the log before it is on any page."""
    require_training()
    with _ONE_AT_A_TIME:
        _draw(desk, asking)
    return Done(message="")


def _draw(desk: Desk, asking: Asking) -> None:
    from training.conversation.replies import ReplySettings

    log = GradeLog(desk.workspace.grades)
    turn = _turn(desk, asking, log.read())
    name, _, step = turn.place.model.partition(":")
    run = Run(run_folder(desk.workspace.runs, name))
    speaker = _speaker(run.folder, int(step), run.checkpoint_file(int(step)).stat().st_mtime_ns)
    given = asking.model_dump(include={"temperature", "echo_penalty"}, exclude_none=True)
    for _ in range(CANDIDATES if asking.afresh else turn.wants_candidates):
        reply = speaker.reply(turn.messages, ReplySettings(**given))
        log.append(
            Grade(
                messages=turn.messages,
                tags=turn.tags,
                checkpoint=speaker.checkpoint,
                settings=asdict(reply.settings),
                candidate=reply.text,
                stopped=reply.stopped,
            )
        )


@router.post("/api/rate")
def rate(desk: AtDesk, rated: Rated) -> Done:
    log = GradeLog(desk.workspace.grades)
    before = _find(log.read(), rated.grade)
    rating: Rating = rated.rating
    if before.candidate is None:  # her own reply, which she can mend or withdraw
        rating = "shown" if rating == "rejected" else "written"
    after = before.rated(rating, rated.text if rated.rating == "edited" else before.text)
    log.append(after)
    said = "withdrawn" if rating == "shown" else after.rating
    return desk.done(
        f"Saved: {said}.", lambda: log.append(before.rated(before.rating, before.text))
    )


@router.post("/api/write")
def write(desk: AtDesk, asking: Asking) -> Done:
    log = GradeLog(desk.workspace.grades)
    turn = _turn(desk, asking, log.read())
    blank = Grade(messages=turn.messages, tags=turn.tags, checkpoint=turn.place.model)
    log.append(blank.rated("written", asking.text))
    return desk.done("Saved: written.", lambda: log.append(blank.rated("shown")))


@router.post("/api/say")
def say(asking: Asking) -> Done:
    """Begins a conversation, or goes on from the reply that was chosen."""
    if not (text := tidy(asking.text)):
        raise TrainingError("Type something to say.")
    place = Place(**asking.model_dump())
    return Done(message="", go=place.link(say=text, after=asking.grade))


@router.post("/api/tune")
def tune(desk: AtDesk, dpo: Annotated[bool, Body(embed=True)] = False) -> Done:
    desk.jobs.start("tune", *["--dpo"] * dpo)
    return Done(message="Tuning. You can go on grading meanwhile.")


def _checkpoints(desk: Desk) -> list[str]:
    """Of the runs that converse: the newest run first, and in each its champion."""
    checkpoints = []
    for name, record in read_runs(desk.workspace)[0].items():
        run = Run(desk.workspace.runs / name)
        steps = sorted(run.kept_steps(), key=lambda step: (step != run.champion(), -step))
        checkpoints += [f"{name}:{step}" for step in steps if record.converses]
    return checkpoints


def _prompt_files(desk: Desk) -> dict[str, Path]:
    """A page chooses among these by name, and can never name a path."""
    hers = sorted(path for path in desk.workspace.root.glob("prompts/[!.]*") if path.is_file())
    given = {str(path): path for path in desk.prompt_files}
    return given | {f"prompts/{path.name}": path for path in hers} | {"greetings": GREETINGS}


def _turn(desk: Desk, asked: Place, grades: list[Grade]) -> Turn:
    files, checkpoints = _prompt_files(desk), _checkpoints(desk)
    fitting = (one for one in checkpoints if asked.model in ("", one, one.partition(":")[0]))
    if not (model := next(fitting, None)):
        raise HTTPException(404, f"There is no tuned checkpoint {asked.model}")
    source = asked.prompts or next(iter(files))
    if source != LIVE and source not in files:
        raise HTTPException(404, f"There is no prompt file {source}")
    prompts = [] if source == LIVE else read_prompts(files[source])
    its = [grade for grade in grades if grade.checkpoint == model]
    done = {grade.messages for grade in its if grade.rating != "shown"}
    graded = [prompt.messages in done for prompt in prompts]
    at = asked.at if asked.at is not None else graded.index(False) if False in graded else 0
    at = min(at, max(len(prompts) - 1, 0))
    messages, tags = (prompts[at].messages, prompts[at].tags) if prompts else ((), ())
    if asked.say:
        messages, tags = (), ()
        if asked.after:
            last = _find(grades, asked.after)
            reply = Message("assistant", last.approved or last.candidate or "")
            messages, tags = (*last.messages, reply), last.tags
        messages = (*messages, Message("user", asked.say))
    replies = [g for g in its if g.messages == messages and (g.candidate is not None or g.text)]
    place = Place.model_validate(dict(asked) | {"model": model, "prompts": source, "at": at})
    return Turn(place, prompts, graded, messages, tags, replies)


def _find(grades: list[Grade], grade_id: str) -> Grade:
    for grade in grades:
        if grade.id == grade_id:
            return grade
    raise HTTPException(404, "The grade log has no such reply")


@lru_cache(maxsize=2)
def _speaker(run: Path, step: int, saved: int) -> "Speaker":
    """`saved` tells a run from an earlier one of the same name."""
    from training.conversation.replies import load_speaker

    return load_speaker(run, step)
