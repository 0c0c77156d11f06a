"""Questions about a build: why, count, trace, audit and diff."""

import json
import sys
from collections.abc import Iterable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from bookloom import answers
from bookloom.output import Format, show
from cleaners.errors import CurationError
from corpus.asking import naming
from corpus.workspace import Workspace

app = typer.Typer()

Build = Annotated[str, Option(help="A build's id or the start of it, or a release's folder.")]
Form = Annotated[Format, Option("--format", help="json has everything; csv has the main list.")]
RunOption = Annotated[str | None, Option(help="Use the build that this run was trained on.")]


@app.command()
def why(
    book: Annotated[list[str], Argument(help="An id, a file's path, a title or an author.")],
    full: Annotated[bool, Option("--full", help="Every detail, however many books match.")] = False,
    form: Form = Format.TABLE,
    build: Build = "latest",
) -> None:
    """Say why a book is in or out, where it came from, and what was cut and changed.

    \b
    bookloom why 1342
    bookloom why Villette
    bookloom why "Charlotte Bronte"
    """
    from corpus.asking import reasons

    workspace = Workspace.at()
    most = answers.IN_FULL if form is Format.TABLE and not full else reasons.MOST_BOOKS
    found = reasons.why(workspace, naming.build_or_release(workspace, build), " ".join(book), most)
    _answer(form, answers.accounts(found, full), found, reasons.Account, found)


@app.command()
def count(
    phrase: Annotated[list[str], Argument(help="Put a phrase of several words in quotes.")],
    fold: Annotated[
        bool, Option(help="Ignore accents and quote style. Without, counts as grep -oiwF does.")
    ] = True,
    case: Annotated[bool, Option("--case", help="Capitals must match.")] = False,
    inside: Annotated[bool, Option("--inside", help="Match within words too.")] = False,
    lines: Annotated[int, Option(min=0, max=10_000, help="Lines to show in context.")] = 5,
    top: Annotated[int, Option(min=1, help="Books and authors to show in the table.")] = 8,
    form: Form = Format.TABLE,
    build: Build = "latest",
) -> None:
    """Count words or phrases, with their books, authors and lines.

    \b
    bookloom count seance "my dear fellow"
    bookloom count wiU --case --lines 20
    """
    from corpus.asking import phrases
    from corpus.asking.word_index import open_index

    workspace = Workspace.at()
    index = open_index(workspace, naming.build_or_release(workspace, build), _say)
    matching, books = phrases.Matching(fold, case, inside), None if form is Format.JSON else top
    found = [phrases.search(index, each, matching, lines, books) for each in phrase]
    page = (line for each in found for line in ("", *answers.count(each, top)))
    _answer(form, list(page)[1:], found, phrases.Count, found)


@app.command()
def trace(
    text: Annotated[list[str], Argument(help="The text, or - to read standard input.")],
    top: Annotated[int, Option(min=1, help="Stretches to list.")] = 10,
    quoted: Annotated[int, Option(min=1, help="Words from which a stretch counts as copied.")] = 8,
    run: RunOption = None,
    form: Form = Format.TABLE,
    build: Build = "latest",
) -> None:
    """Find the stretches of a text that are in the corpus, and say how much of it is new.

    \b
    bookloom trace "It is a truth universally acknowledged that"
    bookloom sample base | bookloom trace - --run base
    """
    from corpus.asking import tracing
    from corpus.asking.word_index import open_index

    workspace, whole = Workspace.at(), " ".join(text)
    if whole == "-":
        from sources.plain_text import decode

        whole = decode(typer.get_binary_stream("stdin").read(), "standard input")
    if not any(map(str.isalnum, whole)):
        raise CurationError("The text has no words to trace.")
    index = open_index(workspace, _chosen(workspace, build, run)[0], _say)
    found = tracing.trace(index, whole, top, quoted)
    _answer(form, answers.trace(found, quoted), found, tracing.Stretch, found.stretches)


@app.command()
def audit(
    top: Annotated[int, Option(min=1, help="Findings to show in the table.")] = 20,
    run: Annotated[str | None, Option(help="Audit this run's build, with its real tokens.")] = None,
    period: Annotated[
        int | None,
        Option(min=1000, max=2100, help="The books' last year; by default, their authors' deaths."),
    ] = None,
    form: Form = Format.TABLE,
    build: Build = "latest",
) -> None:
    """Rank what is still suspect in the corpus, with the recipe lines that would mend it.

    \b
    bookloom audit
    bookloom audit --run base --period 1900
    """
    from corpus.asking.audit import audit as run_audit
    from corpus.asking.findings import Finding

    workspace = Workspace.at()
    folder, pieces = _chosen(workspace, build, run)
    found = run_audit(workspace, folder, pieces=pieces, period=period, say=_say)
    _answer(form, answers.findings(found, top), found, Finding, found)


@app.command()
def diff(
    a: Annotated[str | None, Argument(help="By default, the newest other build.")] = None,
    b: Annotated[str, Argument()] = "latest",
    paragraphs: Annotated[
        int | None, Option(min=0, help="Paragraphs to list: by default 20, and in json all.")
    ] = None,
    form: Form = Format.TABLE,
) -> None:
    """Show the settings, books and paragraphs that differ between two builds or releases.

    \b
    bookloom diff
    bookloom diff 3f2a latest
    bookloom diff releases/novels-5d1c0a9e77b2
    """
    from corpus.asking import comparing

    workspace = Workspace.at()
    second = naming.build_or_release(workspace, b)
    first = naming.build_or_release(workspace, a) if a else naming.build_before(workspace, second)
    most = 20 if paragraphs is None and form is not Format.JSON else paragraphs
    found = comparing.diff(first, second, most)
    _answer(form, answers.difference(found), found, comparing.BookChange, found.books)


def _chosen(
    workspace: Workspace, build: str, run: str | None
) -> tuple[Path, frozenset[str] | None]:
    if not run:
        return naming.build_or_release(workspace, build), None
    from flows.launch import require_training

    require_training()
    own, pieces = naming.of_run(workspace, run)
    return naming.build_or_release(workspace, own if build == "latest" else build), pieces


def _answer(form: Format, page: Iterable[str], whole: Any, row: Any, rows: Sequence[Any]) -> None:
    if form is Format.TABLE:
        typer.echo("\n".join(page))
    elif form is Format.JSON:
        print(json.dumps(whole, default=vars, ensure_ascii=False))
    else:
        names = [each.name for each in fields(row) if not _is_nested(each.type)]
        show(names, [[getattr(each, name) for name in names] for each in rows], form)


def _is_nested(annotation: object) -> bool:
    return "corpus.asking" in str(annotation)


def _say(message: str) -> None:
    if sys.stderr.isatty():
        print(message, file=sys.stderr)
