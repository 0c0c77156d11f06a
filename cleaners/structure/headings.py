"""Numbered headings with their titles, scene breaks and page numbers."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from cleaners.book import Edit, Kind, Mark
from cleaners.edits import replace_span
from cleaners.structure.cookery import names_a_dish
from cleaners.structure.lists import listed_titles
from cleaners.structure.outline import CHAPTER_GAP, SECTION_GAP, Outline, mark_all
from cleaners.structure.shapes import (
    CLOSING,
    DIVISION,
    DIVISIONS,
    NUMBER,
    NUMBERED,
    is_capitals,
    is_display,
    is_letter_part,
    is_synopsis,
    title_key,
)

# A title on its own is no longer than this. One that follows "CHAPTER IV" may be a sentence.
MAX_TITLE_CHARACTERS = 150
MAX_CHAPTER_TITLE_CHARACTERS = 400
# A sentence under a chapter's number is its title only if nearly every chapter has one.
TITLED_SHARE = 0.85
MIN_TITLED_CHAPTERS = 7
MIN_CHAPTER_CHARACTERS = 1_500
# Likewise a string of dashes is a synopsis, and not a breathless opening, only if many have one.
SYNOPSIS_SHARE = 0.3
# "01 My Home" is a heading only in a series of this many, with text between.
MIN_SERIES = 3
MIN_SECTION_CHARACTERS = 500
MIN_SERIES_TO_FIFTY = 10

NUMBERED_HEADING = "a numbered heading"
CHAPTER_TITLE = "a chapter's title"
_OPENING = re.compile(
    rf"[\s_=/\[]{{0,80}}+(?:(?=[A-Z])(?i:{DIVISIONS})\b|[IVXLC]+[.:\n]|\d+[.: \n])"
)
_ORDINAL_FIRST = re.compile(rf"(?=[A-Z]){NUMBER} (?i:{DIVISIONS})\b")
_SECTION_SIGN = re.compile(r"§ ?\w{1,5}\.?")
_RUN_IN = re.compile(
    rf"\s*+(?:(?:CHAPTER|Chapter|CHAP\.) {NUMBER}\.?[ \t]*+\n"
    rf"|CHAPTER {NUMBER}\. )(?:[A-Z][A-Z ,;:'’-]{{3,80}}(?:\.?\n|\. (?=\W?[A-Z] ?[a-z])))?"
)
_PAGE_NUMBER = re.compile(
    r"\s*+(?:\( \d{1,4} \)|- \d{1,4} -|[\[{](?i:p|pg|page)\.? ?\w{1,5}[\]}])\s*+$"
)
_SUBTITLE = re.compile(r"(?i)[\s_]*+or[, ]")
_BREAK = re.compile(r"\s*+(?:[-*_=~#+•·⁂§—–─❧◆◇.][\s]*+){1,400}$")
_SENTENCE_BREAK = re.compile(r"""[a-z]{3}[.!?]["']? ["']?[A-Z]""")


def mark_scene_breaks(outline: Outline) -> Iterator[Mark]:
    """Rows of stars and rules. A lone ellipsis or dash is a silence, and stays."""
    for n in outline.opening_with(_BREAK):
        if outline.texts[n].strip() not in ("...", ". . .", "—", "--", "."):
            yield Mark(n, Kind.SCENE_BREAK, "a row of stars or a rule")


def mark_page_numbers(outline: Outline) -> Iterator[Mark]:
    """ "( 118 )" or "[Pg 7]" as a paragraph of its own."""
    numbers = outline.opening_with(_PAGE_NUMBER)
    yield from mark_all(
        numbers if len(numbers) >= MIN_SERIES else (), Kind.FURNITURE, "a page number"
    )


def mark_numbered_headings(outline: Outline) -> Iterator[Mark | Edit]:
    """ "CHAPTER IV", "IV." and "4 The Storm", with the title or synopsis that follows."""
    headings: list[int] = []
    series: list[int] = []
    for n in sorted({*outline.opening_with(_OPENING), *outline.displayed}):
        if outline.kinds[n] not in (None, Kind.HEADING):
            continue
        line = outline.line(n)
        if _is_division(line, scanned=outline.book.origin == "scan"):
            headings.append(n)
        elif run_in := _RUN_IN.match(outline.texts[n]):
            yield replace_span(outline.paragraphs[n], 0, run_in.end(), "", "heading")
        elif (number := NUMBERED.match(line)) and len(line) < MAX_TITLE_CHARACTERS:
            title = line[number.end() :].strip()
            # "C. VERNON" is an initial, unless the count has had time to reach it.
            is_initial = number["number"] in ("C", "L") and len(series) < MIN_SERIES_TO_FIFTY
            if not title:
                headings.append(n)
            elif not is_initial and _is_numbered_title(outline, n, number[0], title):
                series.append(n)
    spaced = [
        n
        for n, after in pairwise([*series, outline.body.stop])
        if outline.size(n + 1, after) > MIN_SECTION_CHARACTERS or outline.gap(n) >= CHAPTER_GAP
    ]
    if len(spaced) >= MIN_SERIES:
        headings += spaced
    if len(outline.body) > 1:
        yield from mark_all(headings, Kind.HEADING, NUMBERED_HEADING)
        yield from _mark_chapter_titles(outline, headings)


def _is_division(line: str, *, scanned: bool) -> bool:
    division = DIVISION.match(line) or _ORDINAL_FIRST.match(line)
    if not division:
        return bool(_SECTION_SIGN.fullmatch(line)) or (scanned and _is_misread_chapter(line))
    rest = line[division.end() :]
    title = rest.lstrip(" .:-—")
    if is_synopsis(title):
        return True
    if len(title) > MAX_CHAPTER_TITLE_CHARACTERS or title[:1].islower():
        return False
    if is_display(title):
        return not rest.startswith(",") or line.isupper()
    if _SENTENCE_BREAK.search(title):
        return line.startswith("CHAP") and len(title) < MAX_TITLE_CHARACTERS
    is_set_off = rest.lstrip()[:1] in ".:-—" or division[0].isupper()
    return is_set_off or (
        len(title) < MAX_TITLE_CHARACTERS and title[-1].isalpha() and not rest.startswith(",")
    )


def _is_misread_chapter(line: str) -> bool:
    """ "CHAPTEE XYII.", "CHAPTER in."."""
    word, *number = line.split() or [""]
    word = word.strip(".,")
    is_like = word == "CHAP" or sum(a == b for a, b in zip(word, "CHAPTER", strict=False)) >= 5
    return is_like and len(word) < 9 and len(number) < 3 and all(len(part) < 9 for part in number)


def _is_numbered_title(outline: Outline, n: int, number: str, title: str) -> bool:
    if (
        is_letter_part(outline.line(n))
        or names_a_dish(outline, n)
        or (title[-1] in ",;" and outline.gap(n) < CHAPTER_GAP)
    ):
        return False
    above = outline.texts[n - 1]
    is_initial = number[0].isalpha() and outline.gap(n) < SECTION_GAP
    if is_initial and len(above) < 80 and CLOSING.match(above):
        return False
    if number == "I " and "\n" not in outline.texts[n] and outline.gap(n) < CHAPTER_GAP:
        return False
    unpunctuated = title[0].isupper() and title[-1].isalpha() and len(title) < 60
    is_set_apart = outline.gap(n) >= CHAPTER_GAP and number != "I "
    return is_display(title) or unpunctuated or (is_set_apart and not _SENTENCE_BREAK.search(title))


def _mark_chapter_titles(outline: Outline, headings: Sequence[int]) -> Iterator[Mark]:
    listed = listed_titles(outline)
    sentences, synopses, untitled = [], [], 0
    for heading, next_heading in pairwise([*sorted(headings), outline.body.stop]):
        following = outline.following(heading)
        n = next(following, None)
        if n is None or outline.kinds[n] is not None or names_a_dish(outline, n):
            continue
        line, label = _opening_line(outline, n), outline.line(heading)
        if not title_key(label):
            is_stanza = _is_stanza(outline.texts[n]) and not is_display(line)
            if (title_key(line) in listed and not is_stanza) or is_title(line):
                yield Mark(n, Kind.HEADING, CHAPTER_TITLE)
                n = next(following, n)
            elif label[:4].lower() == "chap" or not DIVISION.match(label):
                untitled += 1
                is_a_chapter = outline.size(n + 1, next_heading) > MIN_CHAPTER_CHARACTERS
                if is_a_chapter and _could_be_title(outline, n):
                    sentences.append(n)
        is_subtitle = _SUBTITLE.match(outline.texts[n]) and is_display(outline.line(n))
        if outline.kinds[n] is None and is_subtitle:
            yield Mark(n, Kind.HEADING, CHAPTER_TITLE)
        elif outline.kinds[n] is None and _is_summary(outline, n):
            synopses.append(n)
    if len(sentences) >= max(MIN_TITLED_CHAPTERS, TITLED_SHARE * untitled):
        yield from mark_all(sentences, Kind.HEADING, "a chapter's title, as every chapter has")
    if len(synopses) < max(2, SYNOPSIS_SHARE * len(headings)):
        synopses = [n for n in synopses if is_display(outline.line(n))]
    yield from mark_all(synopses, Kind.HEADING, "a chapter's synopsis")


def _opening_line(outline: Outline, n: int) -> str:
    """The paragraph's line, or "" if it is far too long for a title."""
    return outline.line(n) if len(outline.texts[n]) < 2 * MAX_CHAPTER_TITLE_CHARACTERS else ""


def is_title(line: str) -> bool:
    """Whether it is displayed, and is neither speech nor part of a letter."""
    if not line or line[-1] in ",;" or not is_display(line) or is_letter_part(line):
        return False
    if is_capitals(line):
        return len(line) < MAX_CHAPTER_TITLE_CHARACTERS
    is_speech = line[-1] in "!?" or (line[0] in "\"'" and not line[-2:-1].isalpha())
    return len(line) < MAX_TITLE_CHARACTERS and not is_speech


def _could_be_title(outline: Outline, n: int) -> bool:
    line = _opening_line(outline, n)
    after = next(outline.following(n), None)
    return (
        0 < len(line) < MAX_CHAPTER_TITLE_CHARACTERS
        and line[0] not in "\"'"
        and line[-1] not in ",;:"
        and after is not None
        and len(outline.texts[after]) > MAX_TITLE_CHARACTERS / 3
        and not (
            is_letter_part(line) or _SENTENCE_BREAK.search(line) or _is_stanza(outline.texts[n])
        )
    )


def _is_stanza(text: str) -> bool:
    rows = text.split("\n")
    return (
        len(rows) > 1 and len(rows[0]) < 60 and not any(row.lstrip()[:1].islower() for row in rows)
    )


def _is_summary(outline: Outline, n: int) -> bool:
    text = outline.texts[n]
    if (dashes := text.count("--") + text.count("—") + text.count(" - ")) < 2:
        return False
    fits = len(text) < 100 * (dashes + 1)
    return fits and is_synopsis(outline.line(n)) and (text.isupper() or not _is_stanza(text))
