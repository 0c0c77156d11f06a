"""The commands that teach a model to converse, and converse with it."""

import sys
from collections.abc import Iterator
from contextlib import closing, suppress
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from bookloom.corpus_commands import BuildOption
from bookloom.model_commands import Device, Minutes, Size
from bookloom.output import printable
from corpus.workspace import Workspace
from training.errors import TrainingError

if TYPE_CHECKING:
    from training.conversation.chat import Chat

app = typer.Typer()


class Origin(StrEnum):
    HUMAN = "human"
    PROOFREAD = "proofread"
    SCAN = "scan"
    SYNTHETIC = "synthetic"


@app.command()
def tune(
    files: Annotated[
        list[Path] | None,
        Argument(help="JSON Lines in the `messages` form, in place of the recipe's files."),
    ] = None,
    origin: Annotated[Origin | None, Option(help="Who wrote the FILES.")] = None,
    name: Annotated[
        str | None, Option(help="Kept in runs/NAME. The same command resumes it.")
    ] = None,
    start_from: Annotated[
        str | None,
        Option("--from", metavar="RUN[:STEP]", help="By default, the newest base model."),
    ] = None,
    dpo: Annotated[
        bool, Option("--dpo", help="Teach the newest tuned model your graded preferences.")
    ] = False,
    from_scratch: Annotated[
        bool, Option("--from-scratch", help="Train a tokenizer and a model on the files alone.")
    ] = False,
    size: Size = None,
    tokens: Annotated[str | None, Option(help="Reply tokens to train on, such as 500k.")] = None,
    minutes: Minutes = None,
    build: BuildOption = "latest",
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Any tune setting.")
    ] = None,
) -> None:
    """Teach a model to converse, from the books' dialogue, your grades and your own files.

    \b
    bookloom tune
    bookloom tune --from first --minutes 10 --set weights.sex.female=2
    bookloom tune --dpo
    bookloom tune talk.jsonl --origin human --from-scratch
    """
    from corpus.recipe import load_recipe
    from flows.launch import orchestration, require_training
    from training.settings import parse_assignments

    require_training()
    workspace = Workspace.at()
    if origin and not files:
        raise TrainingError("--origin says who wrote the files given with it, and there are none.")
    if dpo and files:
        raise TrainingError("--dpo learns from the grade log, and takes no files.")
    given: dict[str, Any] = {
        "source": [{"file": str(file), "origin": origin and origin.value} for file in files or []],
        "start_from": start_from,
        "dpo": dpo,
        "from_scratch": from_scratch,
        "size": size,
    }
    given = {key: value for key, value in given.items() if value}
    given |= {"tokens": tokens, "minutes": minutes} | parse_assignments(assignments or [])
    recipe = load_recipe(workspace.root)
    settings = recipe.tune.override(given)
    from training.tuning.jobs import plan_job

    # A slip in a file or a name is reported at once, not after the server starts.
    plan_job(workspace.root, settings, name, None, recipe.allow_synthetic)
    with orchestration(workspace):
        from flows.tune import tune as flow

        flow(workspace.root, name, build=build, settings=given)


@app.command()
def chat(
    checkpoint: Annotated[
        str | None, Argument(metavar="[RUN[:STEP]]", help="By default, the model tuned last.")
    ] = None,
    temperature: Annotated[
        float | None, Option(help="0 always takes the likeliest token. By default 0.6.")
    ] = None,
    top_p: Annotated[
        float | None, Option(help="Choose among the tokens that make up this chance: 0.9.")
    ] = None,
    echo_penalty: Annotated[
        float | None, Option(help="Divides the odds of your own words: 1.5. 1 is off.")
    ] = None,
    repetition_penalty: Annotated[
        float | None, Option(help="Divides a token's odds for each use in the reply: 1.2.")
    ] = None,
    tokens: Annotated[int | None, Option(help="A reply is cut off after this many: 120.")] = None,
    seed: Annotated[int | None, Option(help="The same seed gives the same replies.")] = None,
    system: Annotated[str, Option(help="A system message, for a model tuned with one.")] = "",
    device: Device = "auto",
) -> None:
    """Talk with a tuned model. It remembers the conversation, as far as its context reaches.

    \b
    bookloom chat
    bookloom chat first-chat --echo-penalty 2
    echo Hello | bookloom chat --seed 1
    """
    from flows.launch import require_training

    require_training()
    from training.conversation.chat import COMMANDS, Chat, find_talker
    from training.conversation.replies import ReplySettings, load_speaker
    from training.events import count

    given: dict[str, Any] = {
        "temperature": temperature,
        "top_p": top_p,
        "echo_penalty": echo_penalty,
        "repetition_penalty": repetition_penalty,
        "tokens": tokens,
        "seed": seed,
    }
    settings = ReplySettings(**{key: value for key, value in given.items() if value is not None})
    run, step = find_talker(Path("runs"), checkpoint)
    speaker = load_speaker(run.folder, step, device)
    print(f"{speaker.checkpoint}, {count(speaker.writer.model.shape.parameters)} parameters")
    if sys.stdin.isatty():
        print(COMMANDS)
    talk = Chat(speaker, settings, system)
    for line in _typed_lines():
        try:
            _answer(talk, line)
        except TrainingError as error:
            print(printable(str(error)))


def _typed_lines() -> Iterator[str]:
    """Until /quit, Ctrl-D or Ctrl-C. Piped lines are shown, so that the output is a transcript."""
    if sys.stdin.isatty():
        import readline  # noqa: F401  importing it gives `input` line editing and history
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            line = input("You: " if sys.stdin.isatty() else "").strip().lstrip("\ufeff")
            if line in ("/quit", "/exit"):
                return
            if line and not sys.stdin.isatty():
                print(f"You: {printable(line)}")
            if line:
                yield line


def _answer(talk: "Chat", line: str) -> None:
    if line == "/again":
        line = talk.take_back()
    elif line.startswith("/"):
        print(printable(talk.obey(line)))
        return
    print("Model: ", end="", flush=True)
    with suppress(KeyboardInterrupt), closing(talk.say(line)) as pieces:  # Ctrl-C ends the reply
        for piece in pieces:
            print(printable(piece), end="", flush=True)
    print()
