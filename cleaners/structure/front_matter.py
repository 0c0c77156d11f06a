"""Title pages, dedications, prefaces and introductions: all that precedes the first chapter."""

import re
from collections.abc import Iterator, Sequence

from cleaners.book import Kind, Mark
from cleaners.structure.authorship import MIN_MENTIONS, Authorship
from cleaners.structure.boilerplate import header_field
from cleaners.structure.imprints import BYLINE, is_advert_heading, is_imprint, is_selling
from cleaners.structure.outline import CHAPTER_GAP, Outline, mark_all
from cleaners.structure.shapes import (
    DIVISION,
    NUMBERED,
    is_display,
    is_first,
    is_letter_part,
    title_key,
)

# A motto or a dedication has no more sentences than this; more is the book beginning.
MAX_MOTTO_CHARACTERS = 450
# A publisher's puff for another book, before the title page, can be longer.
MAX_PUFF_CHARACTERS = 1_500
# A section that is more of the book than this is the book, whatever its heading.
MAX_PREFACE_SHARE = 0.5
# The first chapter is looked for in this much of the book.
MAX_FRONT_SHARE = 0.35

_PREFACE = re.compile(
    r"(?i)(?:[\w.']+ ){0,3}?(?:preface|prefatory|introduction|introductory (?:note|essay|notice|memoir|remarks)"
    r"|foreword|advertisement|to the (?:\w+ )?readers?|biographical|bibliographical|preliminary"
    r"|(?:memoir|life|sketch) of the author|about the author|acknowledge?ments?)\b"
    r"|(?:an? |the )?(?:(?:author|editor|translator|publisher)'?s'? )?note(?:\W?$| (?:to|on|upon|by) )"
)
_DEDICATED = re.compile(
    r"(?i)\b(?:dedicated?|inscribed?|in (?:loving |grateful )?memor(?:y|iam))\b|^dedication"
)
_TO = re.compile(r"(?i:to|for)(?:$| (?:[A-Z]|(?:my|the|her|his|our|all)\b))")
_STORY_OPENS = re.compile(r"(?i)(?:the )?(?:prologue|induction|proem|prelude)\b|dramatis person")
_LISTS = (Kind.CONTENTS, Kind.ILLUSTRATION_LIST)


def mark_front_matter(outline: Outline) -> Iterator[Mark]:
    """Reads from the top, a leaf or a preface at a time, until the book itself begins."""
    authorship = Authorship(outline)
    chapter_one = _first_chapter(outline)
    n, after_title_page = outline.body.start, False
    while n < outline.body.stop:
        leaves, n = _read_leaves(outline, n, after_title_page=after_title_page)
        after_title_page = after_title_page or bool(leaves)
        yield from _mark_leaves(outline, leaves)
        heading = _heading_at(outline, n)
        if heading is None or _opens_the_book(outline, heading):
            return
        line = outline.line(heading)
        section = range(heading + 1, _end_of_section(outline, heading))
        is_preface = _is_preface_heading(outline, heading)
        if outline.share(heading, section.stop) > MAX_PREFACE_SHARE and section.stop > chapter_one:
            return
        if not is_preface and section.stop > chapter_one:
            return
        reason = authorship.why_someone_elses(line, section)
        if reason and (is_preface or authorship.mentions(section) >= MIN_MENTIONS):
            yield from mark_all(range(heading, section.stop), Kind.INTRODUCTION, reason)
        elif is_preface:
            yield Mark(heading, Kind.HEADING, "a section's heading")
            yield from mark_all(section, Kind.PREFACE, "the author's preface")
        n = section.stop


def _first_chapter(outline: Outline) -> int:
    """Its heading, or the top of the book if there is none to be sure of."""
    for n in outline.body:
        if outline.kinds[n] is Kind.HEADING:
            if outline.share(outline.body.start, n) > MAX_FRONT_SHARE:
                break
            division = DIVISION.match(outline.line(n))
            if division and division["name"].lower() in ("chapter", "chap", "act", "letter"):
                return n if is_first(division) else outline.body.start
    return outline.body.start


def _read_leaves(outline: Outline, start: int, *, after_title_page: bool) -> tuple[list[int], int]:
    """The paragraphs of the title pages that start here, and the first paragraph after them.

    Sentences count only when something that is surely front matter stands after them, and
    displayed lines only when something does near them. So a story that simply begins is left whole.
    """
    leaves: list[int] = []
    pending: list[int] = []
    sentences, allowance = 0, MAX_MOTTO_CHARACTERS
    is_sure = after_title_page
    for n in range(start, outline.body.stop):
        kind, line = outline.kinds[n], outline.line(n)
        if not outline.is_open(n):
            if kind in _LISTS and (is_sure or not sentences):
                leaves += pending
                pending, sentences, is_sure = [], 0, True
            continue
        is_preface = _is_preface_heading(outline, n)
        if is_preface or _opens_the_book(outline, n) or kind is Kind.DRAMA:
            if (
                (is_sure or (outline.from_gutenberg and not sentences))
                and (is_preface or DIVISION.match(line))
                and not _is_a_poem(outline, pending)
            ):
                return leaves + pending, n
            break
        if _is_sure_sign(outline, n, is_sure or outline.from_gutenberg) and (
            is_sure or outline.from_gutenberg or not sentences
        ):
            leaves += [*pending, n]
            pending, sentences, is_sure = [], 0, True
            allowance = MAX_PUFF_CHARACTERS if is_selling(line) else MAX_MOTTO_CHARACTERS
            continue
        pending.append(n)
        sentences += 0 if is_display(line) else len(line)
        if sentences > allowance:
            break
    else:
        n = outline.body.stop
    # What is left before the text is half-titles; the last of them heads the text.
    titles = []
    for m in pending:
        line = outline.line(m)
        if not is_display(line) or not (is_sure or outline.from_gutenberg):
            break
        if outline.kinds[m] is None and (is_letter_part(line) or line[-1:] in ",!?\"'"):
            break
        titles.append(m)
    if titles and outline.kinds[titles[-1]] is Kind.HEADING:
        titles.pop()
    rest = pending[len(titles) :]
    return leaves + titles, rest[0] if rest else n


def _is_a_poem(outline: Outline, pending: Sequence[int]) -> bool:
    """More than one stanza is no motto."""
    return sum(outline.kinds[n] is Kind.VERSE for n in pending) > 1


def _is_sure_sign(outline: Outline, n: int, is_a_book: bool) -> bool:
    line = outline.line(n)
    if BYLINE.match(line) and (is_display(line) or "uthor of" in line):
        return not line.endswith(("!", "?"))
    if not is_a_book:
        return (
            is_imprint(line)
            and (is_display(line) or line.startswith(("Copyright", "©")))
            and not line.strip("().").isdigit()
        )
    if outline.kinds[n] is Kind.VERSE and not _TO.match(line):
        return is_imprint(line) or is_selling(line)
    is_dedication = len(line) < MAX_MOTTO_CHARACTERS and _DEDICATED.search(line)
    return (
        bool(is_dedication)
        or is_imprint(line)
        or (len(line) < MAX_PUFF_CHARACTERS and is_selling(line))
    )


def _mark_leaves(outline: Outline, leaves: Sequence[int]) -> Iterator[Mark]:
    kind, rule = Kind.TITLE_PAGE, "the title page"
    titles = {title_key(title) for title in [outline.book.title, *header_field(outline, "Title")]}
    for n in leaves:
        line = outline.line(n)
        if is_advert_heading(line) or is_selling(line):
            kind, rule = Kind.ADVERT, "an advertisement"
        elif _DEDICATED.search(line) or (_TO.match(line) and n != leaves[0]):
            kind, rule = Kind.DEDICATION, "the dedication"
        elif (
            outline.gap(n) >= CHAPTER_GAP
            or title_key(line) in titles
            or (kind is Kind.DEDICATION and is_imprint(line))
        ):
            kind, rule = Kind.TITLE_PAGE, "the title page"
        yield Mark(n, kind, rule)


def _heading_at(outline: Outline, start: int) -> int | None:
    """The next heading, if no more than a motto comes first."""
    for n in range(start, outline.body.stop):
        if outline.is_open(n) and (
            outline.kinds[n] is Kind.HEADING or _is_preface_heading(outline, n)
        ):
            return n
        if outline.size(start, n + 1) > MAX_PUFF_CHARACTERS:
            break
    return None


def _is_preface_heading(outline: Outline, n: int) -> bool:
    if len(outline.texts[n]) > 400:
        return False
    line = outline.line(n)
    return (
        bool(_PREFACE.match(line))
        and (is_display(line) or outline.kinds[n] is Kind.HEADING)
        and not re.match(r"(?i)with|edited|and |chap|\w{1,4}\. intro", line)
        and not line.endswith(('"', "!", "?"))
    )


def _opens_the_book(outline: Outline, n: int) -> bool:
    line = outline.line(n)
    if outline.kinds[n] is not Kind.HEADING:
        return False
    if division := DIVISION.match(line):
        return not division["name"].lower().startswith("vol")
    return bool(
        _STORY_OPENS.match(line)
        or (NUMBERED.match(line) and outline.rules[n] == "a numbered heading")
        or line.startswith("CHAP")
    )


def _end_of_section(outline: Outline, heading: int) -> int:
    """The next heading after some text, unless it numbers a part of this section."""
    has_text = has_parts = False
    for n in outline.following(heading):
        kind = outline.kinds[n]
        if not outline.is_open(n):
            return n
        if kind is Kind.HEADING or (
            len(outline.texts[n]) < 100 and _is_preface_heading(outline, n)
        ):
            line = outline.line(n)
            is_numeral = bool(NUMBERED.fullmatch(line))
            has_parts = has_parts or (is_numeral and not has_text)
            if is_numeral and has_parts and not (has_text and is_first(NUMBERED.match(line))):
                continue
            if _opens_the_book(outline, n) or (has_text and not _signs_off(outline, n)):
                return n
        else:
            has_text = True
    return outline.body.stop


def _signs_off(outline: Outline, n: int) -> bool:
    """A name in capitals is a signature, not a heading, if no text follows it."""
    after = next(outline.following(n), n)
    ends_here = (
        not outline.is_open(after)
        or outline.gap(after) >= CHAPTER_GAP
        or is_letter_part(outline.line(after))
    )
    return ends_here and outline.gap(n) < CHAPTER_GAP and not _is_preface_heading(outline, n)
