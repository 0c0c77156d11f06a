"""What follows the story: advertisements, printers' imprints and editors' closing notes."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import islice

from cleaners.book import Kind, Mark
from cleaners.structure.headings import CHAPTER_TITLE, NUMBERED_HEADING
from cleaners.structure.imprints import (
    BYLINE,
    MAX_IMPRINT_CHARACTERS,
    has_imprint_row,
    is_about_books,
    is_advert_heading,
    is_imprint,
    is_selling,
    names_a_printer,
)
from cleaners.structure.lists import is_sure_entry
from cleaners.structure.outline import CHAPTER_GAP, Outline, mark_all
from cleaners.structure.shapes import DIVISION, is_display, is_letter_part
from cleaners.structure.title_pages import MAX_MOTTO_CHARACTERS
from cleaners.structure.titles import SECTION_NAME, THE_END

# A publisher's catalogue can be this much of a thin book.
MAX_ADVERT_SHARE = 0.45
# This much prose with no word of the trade in it is the author's. After "THE END" it takes more.
MAX_BLURB_CHARACTERS = 1_500
MAX_BLURB_CHARACTERS_AFTER_END = 6_000
# With no "THE END" before them, advertisements must show this many formats, prices or reviews.
MIN_SELLING_SIGNS = 3
# However they start, they keep up one such sign in this much text; a second volume does not.
MAX_CHARACTERS_A_SIGN = 2_500
# Between a row of stars and the first advertisement there may be a line of sales talk.
MAX_SLOGAN_CHARACTERS = 100
MAX_CLOSING_NOTE_SHARE = 0.1
# A volume's own title page, in a file that holds several, has at most this many paragraphs.
MAX_LEAF_PARAGRAPHS = 30
# A signature, an address and a date are fewer lines than this.
MIN_LISTED_BOOKS = 6

_AUTHORS_OWN = re.compile(
    r"(?i)(?:author's )?(?:appendi|note\W?$|notes|postscript|epilogue|glossary|supplement|addend)"
)
_BY_THE_EDITOR = re.compile(r"(?i)[\s\[(_]*+by the editor of\b")
_BOOK_TALK = re.compile(r"\b(?:book|novel|volume|edition|author|romance)s?\b")
_EDITORS_NOTE = re.compile(
    r"(?i)(?:an? )?(?:note (?:on|about) the (?:text|type|author)|about the author|colophon"
    r"|bibliograph(?:y|ical note)|biographical note)"
)


def mark_back_matter(outline: Outline) -> Iterator[Mark]:
    """An appendix or a postscript is the author's, and stays."""
    headings = outline.of_kind(Kind.HEADING)
    stop = outline.body.stop
    ends = [n for n in headings if THE_END.fullmatch(outline.line(n))]
    start = min(_adverts_from_the_back(outline), _closing_list(outline))
    for end in _closing_marks(outline, ends):
        start = min(start, _adverts_after(outline, end))
    yield from mark_all(range(start, stop), Kind.ADVERT, "a publisher's advertisement")
    for n in ends:
        yield from _mark_leaf_after(outline, n)
    yield from _mark_imprint(outline, start)
    for n, after in zip(headings, [*headings[1:], stop], strict=False):
        if outline.share(n, stop) < MAX_CLOSING_NOTE_SHARE and _heads_editors_note(outline, n):
            yield from mark_all(range(n, after), Kind.INTRODUCTION, "an editor's closing note")


def _heads_editors_note(outline: Outline, n: int) -> bool:
    below = outline.texts[n + 1] if n + 1 < outline.body.stop else ""
    return bool(_EDITORS_NOTE.match(outline.line(n)) or _BY_THE_EDITOR.match(below))


def _closing_list(outline: Outline) -> int:
    """Where a list of other books starts, if a printed book ends in one with no price to it."""
    stop = start = outline.body.stop
    rows = 0
    for n, line in _open_lines(outline, outline.body[::-1] if outline.is_printed else ()):
        is_listed = is_display(line) or is_advert_heading(line)
        if not is_listed or outline.kinds[n] is Kind.DRAMA or THE_END.fullmatch(line):
            break
        if outline.share(n, stop) > MAX_CLOSING_NOTE_SHARE:
            break
        heads = (
            outline.kinds[n] in (Kind.HEADING, Kind.SCENE_BREAK) or outline.gap(n) >= CHAPTER_GAP
        )
        if (heads and rows >= MIN_LISTED_BOOKS) or (rows and is_advert_heading(line)):
            start = n
        rows += outline.texts[n].count("\n") + 1
    return start


def _closing_marks(outline: Outline, ends: list[int]) -> list[int]:
    """Where the story may stop: at its last "THE END", or just before the printer signs it off."""

    def is_late(n: int) -> bool:
        return outline.share(n, outline.body.stop) < MAX_ADVERT_SHARE

    late = outline.displayed[bisect_left(outline.displayed, True, key=is_late) :]
    imprints = (
        n for n, line in _open_lines(outline, late) if names_a_printer(line) and is_imprint(line)
    )
    return [*filter(is_late, ends[-1:]), *(n - 1 for n in islice(imprints, 3))]


def _open_lines(outline: Outline, numbers: Iterable[int]) -> Iterator[tuple[int, str]]:
    return ((n, outline.line(n)) for n in numbers if outline.is_open(n))


def _adverts_after(outline: Outline, end: int) -> int:
    """Where they start, if they fill all that follows the end mark."""
    stop = outline.body.stop
    signs = blurb = hints = 0
    for _, line in _open_lines(outline, range(end + 1, stop)):
        if is_selling(line) or is_imprint(line):
            signs, blurb = signs + 1 + is_selling(line), 0
        elif not signs and is_display(line) and (_AUTHORS_OWN.match(line) or DIVISION.match(line)):
            return stop
        else:
            hints += bool(_BOOK_TALK.search(line))
            blurb = len(line) + (0 if is_display(line) and signs else blurb)
            if blurb > MAX_BLURB_CHARACTERS_AFTER_END:
                return stop
    if signs < 2 or signs + hints / 2 < outline.size(end + 1, stop) / MAX_CHARACTERS_A_SIGN:
        return stop
    # A date or a last word may stand between the end mark and the first advertisement.
    lines = _open_lines(outline, range(end + 1, stop))
    return next((n for n, line in lines if _opens_advert(line)), stop)


def _opens_advert(line: str) -> bool:
    return is_selling(line) or is_imprint(line) or (is_display(line) and not is_letter_part(line))


def _adverts_from_the_back(outline: Outline) -> int:
    """Reads backwards for as long as the trade's words keep coming."""
    stop = start = outline.body.stop
    signs = blurb = 0
    last_sign = stop
    for n, line in _open_lines(outline, outline.body[::-1]):
        if outline.share(n, stop) > MAX_ADVERT_SHARE or THE_END.fullmatch(line):
            break
        if len(line) > MAX_BLURB_CHARACTERS_AFTER_END and not is_display(line):
            break
        goes_on = start < stop and not blurb
        if is_selling(line):
            signs += MIN_SELLING_SIGNS if is_advert_heading(line) else 1
            blurb, last_sign = 0, n
        elif is_display(line):
            if outline.kinds[n] is Kind.HEADING and (
                DIVISION.match(line) or SECTION_NAME.fullmatch(line)
            ):
                break
            # A byline inside the list, or the publisher's address at its foot.
            signs += bool(BYLINE.match(line) if signs else not blurb and is_imprint(line))
        elif not is_about_books(line) and not is_sure_entry(outline, n):
            blurb += len(line)
        if blurb > MAX_BLURB_CHARACTERS:
            break
        if signs >= MIN_SELLING_SIGNS and (
            (goes_on and last_sign == n) or _opens_adverts(outline, n, blurb, last_sign < start)
        ):
            start, blurb = n, 0
    return start


def _opens_adverts(outline: Outline, n: int, blurb: int, sells: bool) -> bool:
    """They open with a heading or a rule, close above a sign or with only talk of books below.

    `blurb` is the plain prose just under it, and `sells` whether its own section has a sign.
    """
    line, kind = outline.line(n), outline.kinds[n]
    if kind is Kind.SCENE_BREAK:
        below = outline.line(next(outline.following(n), n))
        is_titled = is_display(below) and not is_letter_part(below)
        allowed = MAX_MOTTO_CHARACTERS if is_titled else MAX_SLOGAN_CHARACTERS
        return blurb < allowed if sells else is_titled and not blurb
    if kind is Kind.HEADING and not sells:
        return not blurb and outline.rules[n] not in (NUMBERED_HEADING, CHAPTER_TITLE)
    is_heading = is_advert_heading(line) or (is_display(line) and is_imprint(line))
    return not blurb and (is_heading or kind is Kind.HEADING)


def _mark_leaf_after(outline: Outline, end: int) -> Iterator[Mark]:
    """The printer's imprint after an end mark, and the next volume's title page."""
    leaf: list[int] = []
    sure = 0
    for n in islice(outline.following(end), MAX_LEAF_PARAGRAPHS):
        line = outline.line(n)
        division = DIVISION.match(line)
        if len(line) > MAX_IMPRINT_CHARACTERS or (
            division and not division["name"].lower().startswith("vol")
        ):
            break
        leaf.append(n)
        if is_imprint(line) or (
            sure == len(leaf) - 1 > 0 and is_display(line) and outline.gap(n) == 1
        ):
            sure = len(leaf)
    yield from mark_all(leaf[:sure], Kind.TITLE_PAGE, "an imprint")


def _mark_imprint(outline: Outline, stop: int) -> Iterator[Mark]:
    for n, line in islice(_open_lines(outline, range(outline.body.start + 1, stop)[::-1]), 4):
        if len(line) > MAX_IMPRINT_CHARACTERS:
            return
        is_signed = is_imprint(line) or has_imprint_row(outline.texts[n])
        if is_signed and names_a_printer(line) and line[-1] not in "\"'":
            yield Mark(n, Kind.TITLE_PAGE, "the printer's imprint")
        elif not is_display(line):
            return
