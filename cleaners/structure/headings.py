"""Chapter headings, titles and scene breaks."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from cleaners.book import Edit, Kind, Mark
from cleaners.edits import replace_span
from cleaners.structure.boilerplate import header_field
from cleaners.structure.lists import listed_titles
from cleaners.structure.outline import CHAPTER_GAP, SECTION_GAP, Outline, mark_all
from cleaners.structure.shapes import (
    CLOSING,
    DIVISION,
    DIVISIONS,
    NUMBER,
    NUMBERED,
    as_line,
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

# A centred title starts before this column, and a signature after it.
SIGNATURE_INDENT = 36

NUMBERED_HEADING = "a numbered heading"
THE_END = re.compile(
    r"(?i)\W{0,3}(?:the end|finis|end|(?:the )?end of (?:the )?(?:\w+ )?"
    r"(?:vol(?:ume)?|book|part|act|chapter)\b.{0,25})\W{0,3}"
)
SECTION_NAME = re.compile(
    r"(?i)(?:the )?(?:prologue|epilogue|conclusion|introduction|introductory|preface|foreword"
    r"|afterword|postscript|appendix(?: \w{1,4})?|glossary|dedication|l'envoi|envoy|notes)[.:]?"
)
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
_SUBTITLE = re.compile(r"(?i)or[, ]")
_BREAK = re.compile(r"\s*+(?:[-*_=~#+•·⁂§—–─❧◆◇.][\s]*+){1,400}$")
_SENTENCE_BREAK = re.compile(r"""[a-z]{3}[.!?]["']? ["']?[A-Z]""")
_TITLE_WORD = re.compile(r"(?i)\b(?:the|an?|of|and|in|on|to|at|for|from|with)\b(?!\.)|'S\b")
_INITIAL = re.compile(r"\b[A-Z]\.|^-")
_RECIPE = re.compile(
    r"(?i)^\W{0,3}(?:\d{1,4}\. )?ingredients|\d ?(?:oz|lbs?)\b|spoonfuls?\b|\bcupfuls?\b"
    r"|\b(?:pounds?|ounces?|pints?|quarts?|cups?) of (?:\w+ )?(?:flour|sugar|butter|milk|water|cream)"
)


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
    headings, series = [], []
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
            if not title:
                headings.append(n)
            elif _is_numbered_title(outline, n, number[0], title):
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
        or _names_a_recipe(outline, n)
        or (title[-1] in ",;" and outline.gap(n) < CHAPTER_GAP)
    ):
        return False
    if number == "I " and "\n" not in outline.texts[n] and outline.gap(n) < CHAPTER_GAP:
        return False
    unpunctuated = title[0].isupper() and title[-1].isalpha() and len(title) < 60
    return (
        is_display(title)
        or unpunctuated
        or outline.gap(n) >= CHAPTER_GAP
        and number != "I "
        and not _SENTENCE_BREAK.search(title)
    )


def _mark_chapter_titles(outline: Outline, headings: Sequence[int]) -> Iterator[Mark]:
    listed = listed_titles(outline)
    sentences, synopses, untitled = [], [], 0
    for heading, next_heading in pairwise([*sorted(headings), outline.body.stop]):
        following = outline.following(heading)
        n = next(following, None)
        if n is None or outline.kinds[n] is not None or _names_a_recipe(outline, n):
            continue
        line, label = outline.line(n), outline.line(heading)
        if not title_key(label):
            is_stanza = _is_stanza(outline.texts[n]) and not is_display(line)
            if (title_key(line) in listed and not is_stanza) or _is_title(line):
                yield Mark(n, Kind.HEADING, "a chapter's title")
                n = next(following, n)
            elif label[:4].lower() == "chap" or not DIVISION.match(label):
                untitled += 1
                is_a_chapter = outline.size(n + 1, next_heading) > MIN_CHAPTER_CHARACTERS
                if is_a_chapter and _could_be_title(outline, n):
                    sentences.append(n)
        if (
            outline.kinds[n] is None
            and _SUBTITLE.match(outline.line(n))
            and is_display(outline.line(n))
        ):
            yield Mark(n, Kind.HEADING, "a chapter's title")
        elif outline.kinds[n] is None and _is_summary(outline, n):
            synopses.append(n)
    if len(sentences) >= max(MIN_TITLED_CHAPTERS, TITLED_SHARE * untitled):
        yield from mark_all(sentences, Kind.HEADING, "a chapter's title, as every chapter has")
    if len(synopses) < max(2, SYNOPSIS_SHARE * len(headings)):
        synopses = [n for n in synopses if is_display(outline.line(n))]
    yield from mark_all(synopses, Kind.HEADING, "a chapter's synopsis")


def _is_title(line: str) -> bool:
    if not line or line[-1] in ",;" or not is_display(line) or is_letter_part(line):
        return False
    if is_capitals(line):
        return len(line) < MAX_CHAPTER_TITLE_CHARACTERS
    is_speech = line[-1] in "!?" or (line[0] in "\"'" and not line[-2:-1].isalpha())
    return len(line) < MAX_TITLE_CHARACTERS and not is_speech


def _could_be_title(outline: Outline, n: int) -> bool:
    line = outline.line(n)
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
        len(rows) > 1 and all(not row.lstrip()[:1].islower() for row in rows) and len(rows[0]) < 60
    )


def _is_summary(outline: Outline, n: int) -> bool:
    text = outline.texts[n]
    if text.count("--") + text.count("—") + text.count(" - ") < 2:
        return False
    return is_synopsis(outline.line(n)) and (text.isupper() or not _is_stanza(text))


def book_titles(outline: Outline) -> set[str]:
    """The book's own title, as the catalog and the header give it, with and without a subtitle."""
    titles = [outline.book.title, *header_field(outline, "Title")[:1]]
    short = [re.split(r"[:;\n]", title)[0] for title in titles]
    return {title_key(as_line(title)) for title in titles + short} - {""}


def mark_titles(outline: Outline) -> Iterator[Mark]:
    """Headings with no number. Signatures, signs and shouts look like them, and stay."""
    listed, own = listed_titles(outline), book_titles(outline)
    set_apart = [n for n in outline.opening_with(_SHORT) if outline.gap(n) >= CHAPTER_GAP]
    for n in sorted({*outline.displayed, *set_apart}):
        if outline.kinds[n] is None and (rule := _title_rule(outline, n, listed, own)):
            yield Mark(n, Kind.HEADING, rule)


_SHORT = re.compile(r"""[\s_=]{0,80}+["“‘']?[A-Z][^\n]{0,70}\Z""")


def _title_rule(outline: Outline, n: int, listed: set[str], own: set[str]) -> str | None:
    """Why this line is a heading, if it is one."""
    line = outline.line(n)
    if not 0 < len(line) <= MAX_TITLE_CHARACTERS or len(outline.body) == 1:
        return None
    if THE_END.fullmatch(line) and line[0] not in "\"'" and is_display(line):
        return "the end mark"
    if SECTION_NAME.fullmatch(line) and line[0].isupper():
        return "a section's heading"
    before, after = next(outline.preceding(n), None), next(outline.following(n), None)
    if after is None or not any(map(str.isalpha, line)):
        return None
    gap = outline.gap(n)
    if line[-1] in ",;":  # "THE SIEGE;" above "OR, ..."
        return (
            "a title set apart"
            if gap >= CHAPTER_GAP and line.isupper() and line[-1] == ";"
            else None
        )

    opens = before is None or outline.kinds[before] not in (None, Kind.VERSE, Kind.DRAMA)
    in_the_text = line[0] in "\"'(" or line[-1] == '"' or (not opens and _leads_on(outline, before))
    is_clear = opens or gap >= SECTION_GAP
    closes = not is_clear and outline.kinds[after] is Kind.HEADING
    if title_key(line) in own and is_clear and not in_the_text:
        return "the book's title"
    if title_key(line) in listed and (gap >= SECTION_GAP or not (in_the_text or closes)):
        return "a title in the contents"
    if is_letter_part(line) or _names_a_recipe(outline, n):
        return None
    if not is_display(line):
        is_bare = line[-1].isalpha() and not in_the_text
        return "a line set apart" if gap >= CHAPTER_GAP and is_bare else None
    if gap >= CHAPTER_GAP and (is_capitals(line) or _is_title(line)):
        return "a title set apart"
    if in_the_text or closes or line[-1] in "!?:-—":
        return None
    if before is None and line[-1].isalnum():
        return "the title"
    if (
        not is_capitals(line)
        or line[-2:-1].islower()
        or (not opens and _could_be_signed(outline, n))
    ):
        return None
    return "a title in capitals"


def _leads_on(outline: Outline, n: int | None) -> bool:
    """Whether the paragraph calls for what follows it: "The sign read:", "Yours ever"."""
    line = "" if n is None else outline.line(n)
    is_closing = len(line) < 80 and CLOSING.match(line)
    is_unfinished = len(line) > MAX_TITLE_CHARACTERS and line[-1].islower()
    return bool(is_closing) or is_unfinished or line.rstrip("\"'").endswith((":", ",", "-", "—"))


def _could_be_signed(outline: Outline, n: int) -> bool:
    line = outline.line(n)
    if len(line.split()) > 4 or _TITLE_WORD.search(line):
        return False
    if outline.indent(n) > SIGNATURE_INDENT or _INITIAL.search(line):
        return True
    return "." in line and outline.gap(n) < SECTION_GAP


def _names_a_recipe(outline: Outline, n: int) -> bool:
    """A recipe is no use without the name of its dish."""
    after = next(outline.following(n), None)
    return after is not None and bool(_RECIPE.search(as_line(outline.texts[after][:200])))
