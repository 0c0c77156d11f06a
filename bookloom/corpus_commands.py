"""Starting a workspace, and looking at its corpus before and after a build."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from bookloom.output import Format, FormatOption, show
from cleaners.collector import collector_paused
from corpus.workspace import Workspace

app = typer.Typer()

BuildOption = Annotated[str, Option(help="A build's id, or the start of it.")]


@app.command()
def demo(
    folder: Annotated[Path, Argument(help="The workspace to make.")] = Path("bookloom-demo"),
) -> None:
    """Run everything, offline, on a bundled shelf of stories."""
    from bookloom.demo.tour import run_demo

    run_demo(folder)


@app.command()
def init(
    folder: Annotated[Path, Argument(metavar="[DIR]")] = Path(),
    full: Annotated[
        bool, Option("--full", help="Over 100 nineteenth-century women, and a gothic shelf.")
    ] = False,
) -> None:
    """Start a workspace, with a commented recipe.toml to edit.

    \b
    bookloom init novels
    bookloom init everything --full
    """
    from corpus.starters import start_workspace
    from flows.environment import usual_port, write_prefect_toml

    workspace = start_workspace(folder, full=full)
    write_prefect_toml(workspace, usual_port(workspace))
    print(f"Wrote {workspace.recipe}. Edit it, then in that folder:")
    print("  bookloom plan\n  bookloom build")


@app.command()
def plan(
    refresh: Annotated[bool, Option("--refresh", help="Fetch the catalog again.")] = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Show books and estimated size by author. Downloads only the catalog."""
    from dataclasses import fields

    with collector_paused():
        from corpus import planning

        shares = planning.plan(Workspace.at(), refresh)
    shown = planning.abridged(shares) if form is Format.TABLE else shares
    columns = [field.name for field in fields(planning.Share)]
    show(columns, [list(vars(share).values()) for share in shown], form)
    if form is Format.TABLE:
        print(f"\n{planning.total(shares)}")


@app.command()
def sql(query: str, form: FormatOption = Format.TABLE, build: BuildOption = "latest") -> None:
    """Query the manifest: books, paragraphs, edits, duplicates and build.

    \b
    bookloom sql "FROM funnel"
    bookloom sql "SELECT title, reason FROM books WHERE status = 'review'" --format json
    """
    from corpus.asking.sql import answer

    show(*answer(Workspace.at().build(build), query), form)
