"""The commands that mine conversations and probe the models tuned on them."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from bookloom.corpus_commands import BuildOption
from bookloom.file_commands import TextField
from bookloom.model_commands import Device
from bookloom.output import Format, FormatOption, show

app = typer.Typer()


@app.command()
def dialogue(
    file: Annotated[Path, Argument(metavar="FILE")],
    out: Annotated[Path, Option(metavar="OUT.jsonl", help="A conversation a line.")],
    field: TextField = "text",
) -> None:
    """Extract the conversations from a novel or a play. Needs no workspace.

    \b
    bookloom dialogue emma.txt --out emma.jsonl
    """
    from corpus.dialogue.files import mine_file

    conversations, turns = mine_file(file, out, field)
    print(f"Found {conversations:,} conversations, of {turns:,} turns in all. Wrote {out}.")


@app.command()
def mine(
    build: BuildOption = "latest",
    form: FormatOption = Format.TABLE,
) -> None:
    """Mine a build's conversations, and count them. `tune` does this by itself when it must.

    \b
    bookloom mine
    bookloom sql "SELECT text FROM turns WHERE sex = 'female' LIMIT 20"
    """
    from corpus.dialogue.mining import mined_counts
    from corpus.workspace import Workspace

    counts = mined_counts(Workspace.at().build(build))
    columns = ["split", "conversations", "turns", "words", "female_turns", "male_turns"]
    show(columns, [[row[column] for column in columns] for row in counts], form)


@app.command()
def probe(
    checkpoints: Annotated[
        list[str] | None,
        Argument(metavar="[RUN[:STEP]]...", help="By default, the three runs tuned last."),
    ] = None,
    prompts: Annotated[
        Path | None, Option(metavar="FILE", help="Text or JSON Lines. By default, the greetings.")
    ] = None,
    vote: Annotated[bool, Option("--vote", "--blind", help="Vote without seeing whose.")] = False,
    champion: Annotated[
        str | None, Option(metavar="RUN[:STEP]", help="Exit 1 unless the others pass the gate.")
    ] = None,
    tolerance: Annotated[float, Option(help="How far a score may fall at the gate.")] = 0.0,
    all_steps: Annotated[bool, Option("--all-steps", help="Each checkpoint of a run.")] = False,
    keep_seen: Annotated[
        bool, Option("--keep-seen", help="Ask prompts that were trained or graded on, too.")
    ] = False,
    seed: int = 0,
    temperature: Annotated[float | None, Option(help="By default, as in chat.")] = None,
    tokens: Annotated[int | None, Option(help="The most in a reply.")] = None,
    device: Device = "auto",
    form: Annotated[
        Format, Option("--format", help="json gives the scores, and csv the replies.")
    ] = Format.TABLE,
) -> None:
    """Put the same prompts to several checkpoints, and compare their replies.

    \b
    bookloom probe chat-1 chat-2
    bookloom probe chat-1 chat-2 --prompts mine.txt --vote
    bookloom probe chat-2 --champion chat-1 --prompts quiz.jsonl
    """
    from corpus.workspace import Workspace
    from flows.launch import require_training

    workspace = Workspace.at()
    require_training()
    from bookloom import probe_views
    from corpus.probing.probe import Request, run_probe
    from training.conversation.replies import ReplySettings

    settings = ReplySettings(seed=seed)
    if temperature is not None:
        settings = replace(settings, temperature=temperature)
    if tokens is not None:
        settings = replace(settings, tokens=tokens)
    request = Request(
        checkpoints or (), prompts, champion, tolerance, all_steps, keep_seen, settings, device
    )
    result, gates = run_probe(workspace, request, lambda note: print(note, file=sys.stderr))
    if vote:
        probe_views.take_votes(workspace.grades, result)
        for gate in gates:
            print(gate)
    else:
        probe_views.show_probe(result, gates, form)
    if any(gate.faults for gate in gates):
        raise typer.Exit(1)
