"""Which prompts a model has met, so that a probe can leave them out."""

from collections.abc import Iterable
from pathlib import Path

from training.conversation.grades import GradeLog
from training.conversation.messages import Message, fold
from training.runs import Run


def trained_prompts(run: Path) -> set[str]:
    """What the user says in the data of this run and of those it started from, each `fold`ed."""
    file = Run(run).prompts_file
    return set(file.read_text(encoding="utf-8").splitlines()) if file.exists() else set()


def graded_prompts(grades: Path) -> set[str]:
    """What the user said in each conversation with a rated reply, each `fold`ed."""
    rated = (grade for grade in GradeLog(grades).read() if grade.rating != "shown")
    return prompts_in(message for grade in rated for message in grade.messages)


def prompts_in(messages: Iterable[Message]) -> set[str]:
    return {fold(message.content) for message in messages if message.role == "user"}


def prompts_text(prompts: Iterable[str]) -> bytes:
    """The contents of a run's `prompts_file`."""
    return "".join(f"{prompt}\n" for prompt in sorted(prompts)).encode()
