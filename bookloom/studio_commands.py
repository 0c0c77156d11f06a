"""The command that opens a workspace in the browser."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from corpus.workspace import Workspace

app = typer.Typer()


@app.command()
def studio(
    port: Annotated[
        int | None, Option(min=0, max=65535, help="By default 8642, or else any free one.")
    ] = None,
    prompts: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A prompt file to grade replies to.")
    ] = None,
    browser: Annotated[bool, Option("--open", help="Open it in the browser.")] = False,
) -> None:
    """Read, search and overrule the corpus, and grade replies, in the browser.

    \b
    bookloom studio --open
    bookloom studio --prompts questions.txt
    """
    workspace = Workspace.at()

    from bookloom.studio.server import serve

    serve(workspace, port, prompts or [], browser=browser)
