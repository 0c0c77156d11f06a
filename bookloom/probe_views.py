"""A probe in the terminal: side by side, or blind for a vote."""

import json
from collections.abc import Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bookloom.output import Format, printable, show
from training.errors import TrainingError
from training.probing.choices import Gate
from training.probing.results import Probe
from training.probing.scores import entry
from training.probing.tables import left_out_note, reply_tables, score_tables
from training.probing.votes import ballot, open_ballots, record_vote, tally


def show_probe(probe: Probe, gates: Sequence[Gate], form: Format) -> None:
    if form is Format.JSON:
        print(json.dumps([entry(probe, name, gates) for name in probe.checkpoints]))
        return
    if form is Format.CSV:
        rows = [[table.title, *row] for table in reply_tables(probe) for row in table.rows]
        show(["tags", "prompt", *probe.checkpoints], rows, form)
        return
    for title, columns, rows in reply_tables(probe):
        table = Table(title=Text(printable(title)), box=box.SQUARE, show_lines=True, expand=True)
        for column in columns:
            table.add_column(Text(column), ratio=1, overflow="fold")
        for row in rows:
            table.add_row(*(Text(printable(cell)) for cell in row))
        Console().print(table)
    for _, columns, rows in score_tables(probe):
        print()
        show(columns, rows)
    for note in filter(None, [left_out_note(probe), *map(str, gates)]):
        print(f"\n{printable(note)}")


def take_votes(grades: Path, probe: Probe) -> None:
    """Each vote is saved as it is cast, and the same command later goes on from there."""
    if len(probe.checkpoints) < 2:
        raise TrainingError("A vote needs two checkpoints or more. Name them, or give --all-steps.")
    waiting = open_ballots(grades, probe)
    for count, number in enumerate(waiting, 1):
        options = ballot(probe, number)
        print(f"\n{count} of {len(waiting)}")
        for message in probe.asked[number].prompt.messages:
            print(printable(f"> {message.content}"))
        for key, option in enumerate(options, 1):
            print(printable(f"  {key}. {option.text}"))
        winners = {str(key): option.checkpoints for key, option in enumerate(options, 1)}
        winners["t"] = ()
        key_typed = _ask([*winners, "s", "q"], f"Best (1-{len(options)}), t tie, s skip, q quit: ")
        if key_typed == "q":
            break
        if key_typed in winners:
            record_vote(grades, probe, number, winners[key_typed])
    wins, ties = tally(grades, probe)
    print()
    show(["checkpoint", "wins"], list(wins.items()))
    print(f"Ties: {ties}. Still to vote on: {len(open_ballots(grades, probe))}.")


def _ask(keys: Sequence[str], question: str) -> str:
    try:
        while (typed := input(question).strip().lower()) not in keys:
            pass
    except (EOFError, KeyboardInterrupt):
        return "q"
    return typed
