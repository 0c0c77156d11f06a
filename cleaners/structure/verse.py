"""Verse and tables: paragraphs whose line breaks were meant."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from cleaners.book import Kind, Mark
from cleaners.structure.outline import Outline
from cleaners.structure.shapes import CLOSING, is_display

# Assumed where a book has no wrapped prose to measure, as in a book of poems.
USUAL_WIDTH = 70
# Prose wrapped by hand can stop this far short of the margin though the next word would fit.
RAGGED_MARGIN = 8
# Prose begins about one line in six with a capital, and verse nearly every line.
CAPITAL_SHARE = 0.75
# With this many lines all begun in capitals, their length no longer matters.
SURE_LINES = 4

_RUNS_ON = re.compile(r"\n[a-z]")
_FIRST_LETTER = re.compile(r"[^\W\d_]")
_COLUMN_GAP = re.compile(r"\S(?: {3}|\t| ?\.{4}| \. \. \. \.)[ .\t]*+(?=\S)")
_RULED = re.compile(r"\|.*\||\+[-=]{3}|[-=]{3}\+|[│┼]| \| ")
_FIGURE = re.compile(r"\d")


def mark_verse_and_tables(outline: Outline) -> Iterator[Mark]:
    """Wrapped prose fills its lines and runs on in lower case; these do neither."""
    width = _wrap_width(outline)
    runs_on = _RUNS_ON.search
    kinds = outline.kinds
    for n, text in enumerate(outline.texts):
        first = text.find("\n")
        if first < 0 or kinds[n] is not None:
            continue
        if first > width - 20 and runs_on(text) and "   " not in text and "|" not in text:
            continue
        rows = [row for row in outline.edited(n).split("\n") if row.strip()]
        if len(rows) < 2:
            continue
        if _is_table(rows):
            yield Mark(n, Kind.TABLE, "set in columns")
        elif _is_verse(rows, width):
            yield Mark(n, Kind.VERSE, "set in lines")


def _wrap_width(outline: Outline) -> float:
    texts = outline.texts[outline.body.start : outline.body.stop]
    widths = [
        max(map(len, text[:2000].split("\n")))
        for text in texts[:: len(texts) // 60 + 1]
        if len(_RUNS_ON.findall(text, 0, 2000)) > 1 or (len(text) > 200 and "\n" not in text)
    ]
    return median(widths) if widths else USUAL_WIDTH


def _is_table(rows: Sequence[str]) -> bool:
    if sum(bool(_RULED.search(row[:200])) for row in rows) > max(1, len(rows) / 2):
        return True
    in_columns = [row for row in rows if _COLUMN_GAP.search(row)]
    figures = sum(bool(_FIGURE.search(row)) for row in in_columns)
    return len(in_columns) > max(2, len(rows) / 2) and figures > len(rows) / 2


def _is_verse(rows: Sequence[str], width: float) -> bool:
    if len(rows) < SURE_LINES and (CLOSING.match(rows[0].strip()) and is_display(rows[-1].strip())):
        return False
    if all(is_display(row.strip()) for row in rows) and len(rows) < SURE_LINES:
        return False
    breaks = len(rows) - 1
    capitals = sum(
        not (letter := _FIRST_LETTER.search(row)) or letter[0].isupper() for row in rows[1:]
    )
    early = _early_breaks(rows, width)
    if capitals >= CAPITAL_SHARE * breaks:
        is_long = breaks >= SURE_LINES or (breaks > 1 and rows[1][0] == " ")
        return early >= breaks / 2 or (
            capitals == breaks and is_long and (early > 0 or rows[1][0] == " " or breaks > 5)
        )
    # Verse in lower case, or with long lines turned over, shows only in its uneven edges.
    if breaks < 3:
        return False
    indents = [len(row) - len(row.lstrip()) for row in rows]
    stepped = sum(a != b for a, b in pairwise(indents))
    return stepped > breaks / 2 or _early_breaks(rows, min(width, max(map(len, rows)))) > breaks / 2


def _early_breaks(rows: Sequence[str], width: float) -> int:
    """The number of lines that end although the next word would have fitted."""
    return sum(
        len(row.rstrip()) + len(after.strip().partition(" ")[0]) + RAGGED_MARGIN < width
        for row, after in pairwise(rows)
    )
