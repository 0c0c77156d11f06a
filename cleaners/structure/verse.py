"""Verse and tables: paragraphs whose line breaks were meant."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress, pairwise
from operator import not_
from statistics import median

from cleaners.book import Kind, Mark
from cleaners.structure.cookery import lists_ingredients
from cleaners.structure.outline import Outline, mark_all
from cleaners.structure.shapes import CLOSING, is_display

# Assumed where a book has no wrapped prose to measure, as in a book of poems.
USUAL_WIDTH = 70
NARROWEST_WIDTH = 30
SAMPLES, SAMPLE_CHARACTERS = 40, 600
MIN_PROSE_SHARE = 0.1
# In a book with this much sure verse, a couplet of long lines is verse too.
POEMS_SHARE = 0.4
# Prose wrapped by hand can stop this far short of the margin though the next word would fit.
RAGGED_MARGIN = 8
# Prose begins about one line in six with a capital, and verse nearly every line.
CAPITAL_SHARE = 0.75
# With this many lines all begun in capitals, their length matters little, and then not at all.
SURE_LINES = 4
SURE_BREAKS = 6

_RUNS_ON = re.compile(r"\n[a-z]")
_CAPITAL_MID_SENTENCE = re.compile(
    r"""[\w,;:—-]\n["“‘']{0,2}(?:And|As|At|But|By|For|From|He|His|If|In|Is|Like|Nor|Not|Of|On|Or"""
    r"|She|So|That|The|Then|Though|Till|To|Was|When|Where|Which|While|Who|With|Yet)\b"
)
_LINE_NUMBER = re.compile(r"  \d{1,5}$")
_FIRST_LETTER = re.compile(r"[^\W\d_]")
_COLUMN_GAP = re.compile(r"\S(?: {3}|\t| ?\.{4}| \. \. \. \.)[ .\t]*+(?=\S)")
_RULED = re.compile(r"\|.*\||\+[-=]{3}|[-=]{3}\+|[│┼]| \| ")
_TABLE_SIGNS = ("   ", "\t", "....", ". . . .", "|", "+", "│", "┼")
_FIGURE = re.compile(r"\d")


def mark_verse_and_tables(outline: Outline) -> Iterator[Mark]:
    """Wrapped prose fills its lines and runs on in lower case; these do neither."""
    width = _wrap_width(outline)
    texts = outline.texts
    # A long line that runs on, among the first three; one full line and a last; or a single line.
    long, full = f".{{{int(width) - 20},}}+\n", f".{{{int(width) - 4},}}+\n"
    is_prose = re.compile(rf"(?:{long}){{1,3}}?[a-z]|(?:{full}(?=[I\"“‘']))?.*+\Z").match
    doubtful, stanzas = [], 0
    for n in compress(range(len(texts)), map(not_, map(is_prose, texts))):
        if outline.kinds[n] is not None:
            continue
        text = outline.edited(n)
        is_spaced = "   " in text or "|" in text or "\t" in text
        if not is_spaced and text.find("\n") > width - 20 and _RUNS_ON.search(text):
            continue
        rows = list(filter(str.strip, text.split("\n")))
        if len(rows) < 2:
            continue
        if _is_table(rows):
            is_recipe = lists_ingredients(rows)
            yield Mark(n, Kind.VERSE if is_recipe else Kind.TABLE, "set in columns")
            continue
        if is_spaced:
            rows = [_LINE_NUMBER.sub("", row) if row[-1].isdigit() else row for row in rows]
        if _is_verse(rows, width):
            stanzas += len(text)
            yield Mark(n, Kind.VERSE, "set in lines")
        elif not _RUNS_ON.search(text) and _early_breaks(rows, width, 0) and not is_display(text):
            doubtful.append(n)
    if stanzas > POEMS_SHARE * outline.size(outline.body.start, outline.body.stop):
        yield from mark_all(doubtful, Kind.VERSE, "set in lines")


def _wrap_width(outline: Outline) -> float:
    """The length of a full line of the book's prose."""
    body = outline.body
    sample = [outline.edited(n)[:SAMPLE_CHARACTERS] for n in body[:: len(body) // SAMPLES + 1]]
    prose = [
        text
        for text in sample
        if len(_RUNS_ON.findall(text)) > max(1, text.count("\n") / 2)
        or (len(text) > 200 and "\n" not in text)
    ]
    if sum(map(len, prose)) <= MIN_PROSE_SHARE * sum(map(len, sample)):
        return USUAL_WIDTH
    return max(NARROWEST_WIDTH, median(max(map(len, text.split("\n"))) for text in prose))


def _is_table(rows: Sequence[str]) -> bool:
    rows = [row.strip()[:200] for row in rows]
    if not any(map("\n".join(rows).__contains__, _TABLE_SIGNS)):
        return False
    if sum(bool(_RULED.search(row)) for row in rows) > max(1, len(rows) / 2):
        return True
    in_columns = [row for row in rows if _COLUMN_GAP.search(row)]
    figures = sum(bool(_FIGURE.search(row)) for row in in_columns)
    return len(in_columns) > max(2, len(rows) / 2) and figures > len(rows) / 2


def _is_verse(rows: Sequence[str], width: float) -> bool:
    if len(rows) < SURE_LINES and (CLOSING.match(rows[0].strip()) and is_display(rows[-1].strip())):
        return False
    if len(rows) < SURE_LINES and all(is_display(row.strip()) for row in rows):
        return False
    breaks = len(rows) - 1
    capitals = sum(
        not (letter := _FIRST_LETTER.search(row)) or letter[0].isupper() for row in rows[1:]
    )
    if capitals == breaks >= SURE_BREAKS:
        return True
    # One short line proves little, unless it is far short or the next is plainly a new line.
    is_slight = (
        breaks == 1 and rows[1][0] != " " and not _CAPITAL_MID_SENTENCE.search("\n".join(rows))
    )
    if is_slight and rows[0][-1].isalpha() and rows[1].startswith("I "):
        return False
    early = _early_breaks(rows, width, RAGGED_MARGIN * (2 if is_slight else 1))
    if capitals >= CAPITAL_SHARE * breaks:
        is_long = breaks >= SURE_LINES or (breaks > 1 and rows[1][0] == " ")
        return early >= breaks / 2 or (
            capitals == breaks and is_long and (early > 0 or rows[1][0] == " ")
        )
    # Verse in lower case, or with long lines turned over, shows only in its uneven edges.
    if breaks < 3:
        return False
    indents = [len(row) - len(row.lstrip()) for row in rows]
    stepped = sum(a != b for a, b in pairwise(indents))
    return stepped > breaks / 2 or _early_breaks(rows, min(width, max(map(len, rows)))) > breaks / 2


def _early_breaks(rows: Sequence[str], width: float, margin: int = RAGGED_MARGIN) -> int:
    """The number of lines that end although the next word would have fitted."""
    return sum(
        len(row.rstrip()) + len(after.strip().partition(" ")[0]) + margin < width
        for row, after in pairwise(rows)
    )
