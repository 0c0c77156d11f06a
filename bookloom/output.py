"""Rows as a table for a person, or as CSV or JSON for a program."""

import csv
import json
import math
import re
import sys
from collections.abc import Sequence
from decimal import Decimal
from enum import StrEnum
from typing import Annotated, Any

from typer import Option

# Rich takes seconds to lay out thousands of rows, and nobody reads them in a terminal.
MOST_TABLE_ROWS = 1000
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


FormatOption = Annotated[Format, Option("--format", help="json is one array of objects.")]


def show(
    columns: Sequence[str], rows: Sequence[Sequence[Any]], form: Format = Format.TABLE
) -> None:
    if form is Format.JSON:
        objects = [dict(zip(_distinct(columns), row, strict=True)) for row in rows]
        print(json.dumps(_finite(objects), default=_as_json, ensure_ascii=False))
    elif form is Format.CSV:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerows([_as_cell(value) for value in row] for row in (columns, *rows))
    else:
        _table(columns, rows)


def printable(text: str) -> str:
    """A book's text must not be able to drive the terminal."""
    return _CONTROL.sub("\ufffd", text)


def _table(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    shown = rows[:MOST_TABLE_ROWS]
    for n, column in enumerate(columns):
        numeric = any(type(row[n]) in (int, float, Decimal) for row in shown)
        table.add_column(Text(column), justify="right" if numeric else "left", overflow="fold")
    for row in shown:
        table.add_row(*(Text("" if value is None else printable(str(value))) for value in row))
    Console(width=None if sys.stdout.isatty() else 160).print(table)
    if len(rows) > len(shown):
        print(f"The first {len(shown):,} of {len(rows):,} rows. --format csv or json gives all.")


def _distinct(columns: Sequence[str]) -> list[str]:
    """A join can give two columns one name, and an object would keep only the last."""
    return [
        f"{name}_{earlier}" if (earlier := columns[:n].count(name)) else name
        for n, name in enumerate(columns)
    ]


def _finite(value: object) -> object:
    """JSON has no NaN and no infinity."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _as_json(value: object) -> object:
    return float(value) if isinstance(value, Decimal) else str(value)


def _as_cell(value: object) -> object:
    """A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first."""
    formula = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if formula else value
