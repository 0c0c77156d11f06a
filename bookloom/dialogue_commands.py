"""The commands that mine conversations and probe the models tuned on them."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from bookloom.file_commands import TextField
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
    build: Annotated[str, Option(help="A build's id, or the start of it.")] = "latest",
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
