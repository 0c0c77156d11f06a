"""A conversation in progress, and the commands that can be typed into it."""

from collections.abc import Generator
from dataclasses import replace
from pathlib import Path

from training.conversation.messages import Message, tidy
from training.conversation.replies import ReplySettings, Speaker
from training.errors import TrainingError
from training.runs import Run, list_runs, parse_reference

ADJUSTABLE = {"/echo": "echo_penalty", "/temperature": "temperature"}
COMMANDS = "/again  /undo  /new  /echo NUMBER  /temperature NUMBER  /quit"


def find_talker(runs: Path, reference: str | None) -> tuple[Run, int | None]:
    """RUN or RUN:STEP. By default, the tuned run that finished last."""
    if reference:
        run, step = parse_reference(runs, reference)
        if not run.record().converses:
            raise TrainingError(
                f"Run {run.name} only continues text. Teach it to converse with "
                f"`bookloom tune --from {reference}`, or hear it with `bookloom sample`."
            )
        return run, step
    talkers = [(run, record) for run in list_runs(runs) if (record := run.record()).converses]
    if not talkers:
        raise TrainingError(f"There is no tuned model in {runs}. Run `bookloom tune` first.")
    return min(talkers, key=lambda found: (not found[1].tuning, not found[1].summary))[0], None


class Chat:
    def __init__(self, speaker: Speaker, settings: ReplySettings, system: str = "") -> None:
        self.speaker, self.settings = speaker, settings
        self.opening = [Message("system", system)] if system else []
        self.history: list[Message] = []
        self._replies = 0

    def say(self, text: str) -> Generator[str, None, None]:
        """The reply, piece by piece. If it is interrupted, the history keeps what was said."""
        asked, seed = Message("user", tidy(text)), self.settings.seed
        settings = replace(self.settings, seed=None if seed is None else seed + self._replies)
        self._replies += 1
        said = ""
        try:
            for piece in self.speaker.stream([*self.opening, *self.history, asked], settings):
                said += piece
                yield piece
        finally:
            if said:
                self.history += [asked, Message("assistant", said.strip())]

    def take_back(self) -> str:
        """Forget the last exchange. Gives what the user had said."""
        if not self.history:
            raise TrainingError("Nothing has been said yet.")
        *self.history, asked, _ = self.history
        return asked.content

    def obey(self, line: str) -> str:
        """Carry out a command that needs no reply from the model, and say what was done."""
        command, _, value = line.partition(" ")
        if command == "/new":
            self.history = []
            return "A new conversation."
        if command == "/undo":
            return f"Took back: {self.take_back()}"
        if command not in ADJUSTABLE:
            return f"The commands: {COMMANDS}"
        name = ADJUSTABLE[command]
        if value:
            try:
                self.settings = replace(self.settings, **{name: float(value)})  # type: ignore[arg-type]
            except ValueError:
                raise TrainingError(f"{command} takes a number, as in {command} 1.2") from None
        return f"The {name.replace('_', ' ')} is {getattr(self.settings, name):g}."
