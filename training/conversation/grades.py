"""The grade log: every candidate reply and what the user made of it. Only ever appended to."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, Self
from uuid import uuid4

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from training.conversation.logs import append_rows, read_appended
from training.conversation.messages import Messages, tidy
from training.conversation.template import as_read
from training.errors import TrainingError

Rating = Literal["shown", "kept", "rejected", "edited", "written"]
"""`shown` is a candidate not yet rated, passed over by a resample, or whose rating was undone."""


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


class Grade(BaseModel):
    """A row of the log, whole in itself. A later row with the same `id` takes its place."""

    model_config = ConfigDict(frozen=True)

    format: Literal[1] = 1
    id: str = Field(default_factory=lambda: uuid4().hex)
    at: str = Field(default_factory=_now)
    messages: Messages
    """The conversation that the reply answers."""
    tags: tuple[str, ...] = ()
    checkpoint: str
    """RUN:STEP."""
    settings: dict[str, Any] = {}
    """How the candidate was sampled, its seed included."""
    candidate: str | None = None
    """What the model wrote. A reply that the user wrote from nothing has none."""
    stopped: bool = True
    """False if the candidate was cut off at the token limit."""
    rating: Rating = "shown"
    text: str | None = None
    """What the user wrote, or made of the candidate."""

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if not self.messages or self.messages[-1].role != "user":
            raise TrainingError("A graded reply must answer a message of the user's.")
        if self.rating in ("kept", "rejected", "edited") and self.candidate is None:
            raise TrainingError(f"Only a candidate can be {self.rating}.")
        if self.approved is not None and not self.approved.strip():
            raise TrainingError(f"An empty reply cannot be {self.rating}.")
        return self

    @property
    def approved(self) -> str | None:
        """The reply to tune on, if there is one."""
        if self.rating in ("edited", "written"):
            return self.text or ""
        return self.candidate if self.rating == "kept" else None

    def rated(self, rating: Rating, text: str | None = None) -> "Grade":
        """The row to append for a rating. An edit that changes nothing counts as keeping."""
        if rating == "edited" and tidy(text or "") == tidy(self.candidate or ""):
            rating = "kept"
        text = tidy(text) if text and rating in ("edited", "written") else None
        return Grade.model_validate(dict(self) | {"rating": rating, "text": text, "at": _now()})


class GradeLog:
    """`folder` is the workspace's grades/."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "grades.jsonl"
        self.torn_lines: list[int] = []
        """The lines that the last `read` passed over, as a crash in mid-write leaves them."""

    def append(self, *grades: Grade) -> None:
        """Returns once they are on the disk."""
        append_rows(self.path, *(grade.model_dump(mode="json") for grade in grades))

    def read(self) -> list[Grade]:
        """Each candidate as it was last rated, in the order they were first shown."""
        rows, self.torn_lines = read_appended(self.path)
        try:
            return list({grade.id: grade for grade in map(Grade.model_validate, rows)}.values())
        except ValidationError as error:
            fault = error.errors()[0]
            raise TrainingError(
                f"{self.path} has a row that this version of bookloom cannot read: "
                f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}."
            ) from None


@dataclass(frozen=True)
class Preference:
    chosen: Grade
    rejected: Grade


def preferences(grades: Iterable[Grade]) -> list[Preference]:
    """Each approved reply against each rejected candidate for the same conversation.

    Candidates of different rounds and checkpoints are paired too. Of rows with the same text,
    the one rated last stands, so that no reply is preferred to itself.
    """
    by_prompt: dict[Messages, list[Grade]] = defaultdict(list)
    for grade in verdicts(grades):
        by_prompt[grade.messages].append(grade)
    return [
        Preference(chosen, rejected)
        for rated in by_prompt.values()
        for chosen in rated
        for rejected in rated
        if chosen.approved and rejected.rating == "rejected"
    ]


def verdicts(grades: Iterable[Grade]) -> list[Grade]:
    """The last word on each distinct reply to each conversation."""
    rated = sorted((grade for grade in grades if grade.rating != "shown"), key=lambda g: g.at)
    return list({(g.messages, as_read(g.approved or g.candidate or "")): g for g in rated}.values())


@dataclass(frozen=True)
class Tally:
    checkpoint: str
    shown: int
    """Candidates left unrated."""
    kept: int
    rejected: int
    edited: int
    written: int

    @property
    def edit_rate(self) -> float | None:
        """Of the replies approved, the share that the user had to edit or write herself."""
        approved = self.kept + self.edited + self.written
        return (self.edited + self.written) / approved if approved else None


def tally(grades: Iterable[Grade]) -> list[Tally]:
    """By checkpoint, in the order they were first graded."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for grade in grades:
        counts[grade.checkpoint][grade.rating] += 1
    return [
        Tally(checkpoint, n["shown"], n["kept"], n["rejected"], n["edited"], n["written"])
        for checkpoint, n in counts.items()
    ]
