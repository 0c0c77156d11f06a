"""Project Gutenberg's header and footer, in every form they have had."""

import re
from collections.abc import Iterator

from cleaners.book import Edit, Kind, Mark
from cleaners.edits import replace_span
from cleaners.structure.outline import Outline, mark_all

# The longest header, with the small print, has 14,000 characters.
MAX_HEADER_CHARACTERS = 25_000
# "End of Project Gutenberg's ..." further than this from the END marker only closes one part.
MAX_CHARACTERS_BEFORE_END_MARKER = 3_000

_MARKER = re.compile(
    r"^[ \t]{0,40}\*{2,6} ?(START|END) OF (?:TH(?:E|IS) )?(?:COPYRIGHTED )?PROJECT\s+GUTENBERG"
    r"(?:[^*]{0,300}\*{2,6}|.*)",
    re.IGNORECASE | re.MULTILINE,
)
_LAST_LINE = re.compile(
    r"^\W{0,40}(?:(?:The )?End of (?:th(?:e|is) )?Project\s+Gutenberg"
    r"|START: FULL LICENSE|THE FULL PROJECT GUTENBERG LICENSE)",
    re.IGNORECASE | re.MULTILINE,
)
_FIRST_LINE = re.compile(r"(?i)\W{0,9}(?:The )?Project Gutenberg(?:'s|’s| E-?(?:book|text))")
_SMALL_PRINT_START = re.compile(r"\*START\W{1,3}THE SMALL PRINT")
_SMALL_PRINT_END = re.compile(
    r"\*END\W{1,3}THE SMALL PRINT.{0,200}|\*SMALL PRINT! Ver.{0,200}\*END\*"
)
_COPYRIGHTED = re.compile(r"(?i)(?:is a|\*\*) ?COPYRIGHTED\s+Project\s+Gutenberg")
_HEADER, _FOOTER = "Gutenberg's header", "Gutenberg's footer"


def mark_boilerplate(outline: Outline) -> Iterator[Mark | Edit]:
    """All that lies outside the START and END markers. A file may hold several books."""
    texts = outline.texts
    named = outline.containing("utenberg", "UTENBERG")
    markers = [(n, marker) for n in named for marker in _MARKER.finditer(texts[n])]
    starts = [(n, marker.end()) for n, marker in markers if marker[1].upper() == "START"]
    ends = [(n, marker.start()) for n, marker in markers if marker[1].upper() == "END"]
    last_lines = [(n, line.start()) for n in named if (line := _LAST_LINE.search(texts[n]))]
    small_print = [n for n in outline.containing("*") if named and "SMALL PRINT" in texts[n]]
    closes = [(n, end.end()) for n in small_print if (end := _SMALL_PRINT_END.search(texts[n]))]

    if not starts:
        first_end = min(ends + last_lines, default=(len(texts), 0))
        starts = [
            close
            for close in closes[:1]
            if close < first_end and outline.size(0, close[0]) < MAX_HEADER_CHARACTERS
        ]
    outside = (0, 0)  # where the licence text now being passed over began
    if starts and outline.size(0, starts[0][0]) > MAX_HEADER_CHARACTERS:
        outside = (starts[0][0], 0)
    books = starts or [(0, 0)]
    for start, limit in zip(books, [*books[1:], (len(texts), 0)], strict=True):
        yield from _cut(outline, outside, start, _HEADER)
        outside = _end_of_book(outline, start, limit, ends, last_lines)
    yield from _cut(outline, outside, (len(texts), 0), _FOOTER)

    opens = [n for n in small_print if _SMALL_PRINT_START.search(texts[n])]
    for opened, (closed, _) in zip(opens, closes, strict=False):
        if outline.size(opened, closed) < MAX_HEADER_CHARACTERS:
            yield from mark_all(range(opened, closed + 1), Kind.LICENCE, "Gutenberg's small print")
    if named[:1] == [0] and not starts and _FIRST_LINE.match(texts[0]):
        yield Mark(0, Kind.LICENCE, _HEADER)


def is_copyrighted(outline: Outline) -> bool:
    """Whether the header says that the book is under copyright."""
    return any(_COPYRIGHTED.search(text) for text in outline.texts[: outline.body.start])


def header_field(outline: Outline, name: str) -> list[str]:
    """The values of a field of the header, such as `Author`, which may run over several lines."""
    header = "\n\n".join(outline.texts[: outline.body.start])
    field = re.search(rf"(?m)^{name}s?: (.+(?:\n +\S.*)*)", header)
    return [line.strip() for line in field[1].split("\n")] if field else []


Place = tuple[int, int]  # a paragraph, and an offset in it


def _end_of_book(
    outline: Outline, start: Place, limit: Place, ends: list[Place], last_lines: list[Place]
) -> Place:
    lines = [line for line in last_lines if start <= line < limit]
    end = next((end for end in ends if start <= end < limit), None)
    if end is None:
        near_the_end = MAX_HEADER_CHARACTERS
        end = limit if limit[0] == len(outline.texts) else (limit[0], 0)
    else:
        near_the_end = MAX_CHARACTERS_BEFORE_END_MARKER
    return min([end, *(line for line in lines if outline.size(line[0], end[0]) < near_the_end)])


def _cut(outline: Outline, start: Place, stop: Place, rule: str) -> Iterator[Mark | Edit]:
    """Where no blank line parts a marker from the book, only the marker's side goes."""
    if start >= stop:
        return
    for n in range(start[0], min(stop[0] + 1, len(outline.texts))):
        text = outline.texts[n]
        first = start[1] if n == start[0] else 0
        last = stop[1] if n == stop[0] else len(text)
        if last - first == len(text) or not re.search(r"\w", text[:first] + text[last:]):
            yield Mark(n, Kind.LICENCE, rule)
        elif first < last:
            yield replace_span(outline.paragraphs[n], first, last, "", rule)
