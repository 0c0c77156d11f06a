"""Contents whose heading was a picture, or that had none."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from cleaners.book import Kind, Mark
from cleaners.structure.lists import MAX_ENTRY_CHARACTERS
from cleaners.structure.outline import CHAPTER_GAP, Outline, mark_all
from cleaners.structure.shapes import (
    DIVISION,
    NUMBERED,
    as_line,
    ends_in_page_number,
    is_display,
    title_key,
)

# This many entries with no text between are a list, though no heading says so.
MIN_ENTRIES = 4
# Such a list is looked for only this near the front.
MAX_FRONT_PARAGRAPHS = 300
MAX_FRONT_SHARE = 0.15
# The headings that entries name have at least this much text between them, unlike a title page's.
MIN_SECTION_CHARACTERS = 300
MAX_TITLE_CHARACTERS = 130
# A title stands in the contents, on a half-title and above its text. Signatures come oftener.
MAX_REPEATS = 3

_CHAPTER_LINE = re.compile(r"(?i)[\s_]{0,80}+chap")


def mark_unheaded_lists(outline: Outline) -> Iterator[Mark]:
    """Known by their page numbers, or by naming the headings that come later."""
    body = outline.body
    top = [n for n in body[:MAX_FRONT_PARAGRAPHS] if outline.is_open(n)]
    for n in top:
        if _CHAPTER_LINE.match(outline.texts[n]):
            rows = outline.texts[n].split("\n", 100)[:100]
            if sum(bool(DIVISION.match(as_line(row))) for row in rows) >= MIN_ENTRIES:
                yield Mark(n, Kind.CONTENTS, "a run of chapter headings")
    if outline.is_printed:
        yield from _mark_paged_lists(outline, top)
    if Kind.CONTENTS not in outline.kinds:
        yield from _mark_promised_titles(outline, top)


def _is_early(outline: Outline, n: int) -> bool:
    return outline.share(outline.body.start, n) < MAX_FRONT_SHARE


def _mark_paged_lists(outline: Outline, top: Sequence[int]) -> Iterator[Mark]:
    runs: list[list[int]] = []
    for n in top:
        text = outline.texts[n]
        if len(text) < MAX_ENTRY_CHARACTERS and ends_in_page_number(text) and text.count("\n") < 3:
            between = range(runs[-1][-1] + 1, n) if runs else top
            if runs and len(between) < 3 and all(is_display(outline.line(m)) for m in between):
                runs[-1].append(n)
            else:
                runs.append([n])
    for run in runs:
        if len(run) >= MIN_ENTRIES and _is_early(outline, run[0]):
            is_pictures = "frontispiece" in outline.line(run[0]).lower()
            kind = Kind.ILLUSTRATION_LIST if is_pictures else Kind.CONTENTS
            yield from mark_all(range(run[0], run[-1] + 1), kind, "a list with page numbers")


def _mark_promised_titles(outline: Outline, top: Sequence[int]) -> Iterator[Mark]:
    def could_be_entry(n: int) -> bool:
        text = outline.texts[n].strip()
        return len(text) < MAX_TITLE_CHARACTERS and text[:1] not in "\"“‘'"

    runs = [list(run) for short, run in groupby(top, could_be_entry) if short]
    runs = [run for run in runs if len(run) >= MIN_ENTRIES and _is_early(outline, run[0])]
    if not runs:
        return
    places: dict[str, list[int]] = {}
    for n in sorted({*outline.displayed, *outline.set_apart}):
        if len(outline.texts[n]) < 2 * MAX_TITLE_CHARACTERS and outline.is_open(n):
            places.setdefault(title_key(outline.line(n)), []).append(n)
    headings = {key: found[-1] for key, found in places.items() if len(found) <= MAX_REPEATS}
    for run in runs:
        if entries := _entries(outline, run, headings):
            yield from mark_all(entries, Kind.CONTENTS, "a list of the headings that follow")


def _entries(outline: Outline, run: Sequence[int], headings: dict[str, int]) -> range:
    """The longest part of the run that names headings in their order."""
    chains: list[list[int]] = []
    last = -1
    for n in run:
        key = title_key(outline.line(n))
        if key and (heading := headings.get(key, 0)) > n:
            is_next = last >= 0 and outline.size(last, heading) > MIN_SECTION_CHARACTERS
            if is_next and outline.gap(n) < CHAPTER_GAP:
                chains[-1].append(n)
            else:
                chains.append([n])
            last = heading
    named = max(chains, key=len, default=[])
    if len(named) < MIN_ENTRIES or len(named) * 2 <= named[-1] - named[0]:
        return range(0)
    start = named[0]
    while start > run[0] and NUMBERED.match(outline.line(start - 1)):
        start -= 1
    return range(start, named[-1] + 1)
