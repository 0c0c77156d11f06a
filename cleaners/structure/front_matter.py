"""Title pages, dedications, prefaces and introductions: all that precedes the first chapter."""

import re
from collections.abc import Iterator
from itertools import islice

from cleaners.book import Kind, Mark
from cleaners.structure.authorship import Authorship
from cleaners.structure.headings import NUMBERED_HEADING
from cleaners.structure.outline import CHAPTER_GAP, Outline, mark_all
from cleaners.structure.shapes import (
    DIVISION,
    NUMBERED,
    ends_in_page_number,
    is_display,
    is_first,
    is_letter_part,
)
from cleaners.structure.title_pages import mark_leaves, read_leaves

# A section that is more of the book than this is the book, whatever its heading.
MAX_PREFACE_SHARE = 0.5
# The first chapter is looked for in this much of the book.
MAX_FRONT_SHARE = 0.45
# With no first chapter to go by, a text this long under no preface's heading is the book.
MAX_STRAY_CHARACTERS = 2_500
# A heading has its text within this many paragraphs; a line of the contents has none.
TEXT_REACH = 5

_PREFACE = re.compile(
    r"(?i)(?!with |edited |and |chap|\w{1,4}\. intro)(?:(?:[\w.']+ ){0,3}?"
    r"(?:preface|prefatory|introduction|introductory (?:note|essay|notice|memoir|remarks)"
    r"|foreword|advertisement|to the (?:\w+ )?readers?|biographical|bibliographical|preliminary"
    r"|(?:memoir|life|sketch) of the author|about the author|acknowledge?ments?)\b"
    r'|about (?:this edition|")'
    r"|(?:an? |the )?(?:(?:author|editor|translator|publisher)'?s'? )?"
    r"note(?:\W?$| (?:to|on|upon|by) ))"
)
_LETTERED_CHAPTER = re.compile(r"(?:^|: )(?i:chapter) (?i:I|1|one)\b")
_STORY_OPENS = re.compile(r"(?i)(?:the )?(?:prologue|induction|proem|prelude)\b|dramatis person")


def mark_front_matter(outline: Outline) -> Iterator[Mark]:
    """Reads from the top, a title page or a section at a time, until the book itself begins."""
    authorship = Authorship(outline)
    chapter_one = _first_chapter(outline)
    n, stray, is_a_book, after_introduction = outline.body.start, 0, False, False
    while n < outline.body.stop:
        leaves, n = read_leaves(outline, n, _ends_the_leaves, after_title_page=is_a_book)
        is_a_book = is_a_book or bool(leaves)
        yield from mark_leaves(outline, leaves)
        if n == outline.body.stop or _opens_the_book(outline, n):
            return
        heading = _preface_heading(outline, n)
        section = range(n, _end_of_section(outline, n))
        before_chapters = section.stop <= chapter_one
        is_small = before_chapters or outline.share(n, section.stop) < MAX_PREFACE_SHARE
        reason = None
        if heading and is_small:
            reason = authorship.why_someone_elses(heading, section)
        elif before_chapters or (after_introduction and is_small):
            reason = authorship.why_a_life(outline.line(n), section)
            reason = reason or authorship.why_about_the_author(section)
        elif is_a_book and is_small:
            reason = authorship.why_an_essay(section)
        if after_introduction := reason is not None:
            yield from mark_all(section, Kind.INTRODUCTION, reason or "")
        elif heading and is_small:
            yield Mark(n, Kind.HEADING, "a section's heading")
            yield from mark_all(section, Kind.PREFACE, "the author's preface")
        elif not before_chapters:
            stray += outline.size(n, section.stop)
            if stray > MAX_STRAY_CHARACTERS or not is_a_book:
                return
        n = section.stop


def _first_chapter(outline: Outline) -> int:
    """Its heading, or the top of the book if there is none to be sure of."""
    for n in outline.of_kind(Kind.HEADING):
        if outline.share(outline.body.start, n) > MAX_FRONT_SHARE:
            break
        division = DIVISION.match(outline.line(n))
        if division and division["name"].lower() in ("chapter", "chap", "act", "letter"):
            return n if is_first(division) else outline.body.start
    return outline.body.start


def _ends_the_leaves(outline: Outline, n: int) -> bool:
    return _opens_the_book(outline, n) or _preface_heading(outline, n) is not None


def _preface_heading(outline: Outline, n: int) -> str | None:
    """Its words, which an illustrated edition may have lettered in a picture."""
    kind = outline.kinds[n]
    if len(outline.texts[n]) > 400 or not (outline.is_open(n) or kind is Kind.CAPTION):
        return None
    if kind not in (Kind.HEADING, Kind.CAPTION) and not is_display(outline.texts[n]):
        return None
    line = outline.line(n)
    if kind is Kind.CAPTION:
        line = line.partition(":")[2].strip(" ]")
    if (
        not _PREFACE.match(line)
        or line.endswith(("!", "?"))
        or ends_in_page_number(outline.texts[n])
    ):
        return None
    if not (is_display(line) or kind is Kind.HEADING):
        return None
    after = list(islice(outline.following(n), TEXT_REACH))
    if not any(len(outline.line(m)) > 100 and not is_display(outline.line(m)) for m in after):
        return None
    byline = outline.line(after[0])
    return f"{line} {byline}" if byline.lower().startswith("by ") and is_display(byline) else line


def _opens_the_book(outline: Outline, n: int) -> bool:
    if outline.kinds[n] is Kind.CAPTION:  # a heading lettered in a picture
        return bool(_LETTERED_CHAPTER.search(outline.line(n)))
    if outline.kinds[n] is not Kind.HEADING:
        return outline.kinds[n] is Kind.DRAMA
    line = outline.line(n)
    if division := DIVISION.match(line):
        return not division["name"].lower().startswith("vol")
    return bool(_STORY_OPENS.match(line)) or outline.rules[n] == NUMBERED_HEADING


def _end_of_section(outline: Outline, start: int) -> int:
    """The next heading after some text, unless it numbers a part of this section."""
    has_text = not is_display(outline.line(start)) and outline.kinds[start] is not Kind.HEADING
    has_parts = False
    is_preface = _preface_heading(outline, start) is not None
    for n in range(start + 1, outline.body.stop):
        is_lettered = outline.kinds[n] is Kind.CAPTION and _opens_the_book(outline, n)
        if has_text and (is_lettered or _preface_heading(outline, n)):
            return n
        if outline.interrupts(n):
            continue
        if not outline.is_open(n) or outline.kinds[n] is Kind.DRAMA:
            return n
        is_short = len(outline.texts[n]) < 400
        is_displayed = is_short and is_display(outline.texts[n]) and is_display(outline.line(n))
        if outline.kinds[n] is Kind.HEADING or (is_displayed and outline.gap(n) >= CHAPTER_GAP):
            numeral = NUMBERED.fullmatch(outline.line(n))
            has_parts = has_parts or bool(is_preface and numeral and not has_text)
            if numeral and has_parts and not (has_text and is_first(numeral)):
                continue
            if _opens_the_book(outline, n) or (has_text and not _signs_off(outline, n)):
                return n
        elif has_text and outline.gap(n) >= CHAPTER_GAP and not is_short:
            return n
        elif not is_displayed:
            has_text = True
    return outline.body.stop


def _signs_off(outline: Outline, n: int) -> bool:
    """A name in capitals is a signature, not a heading, if no text follows it."""
    after = next(outline.following(n), n)
    is_last = not outline.is_open(after) or outline.gap(after) >= CHAPTER_GAP
    return (is_last or is_letter_part(outline.line(after))) and outline.gap(n) < CHAPTER_GAP
