"""The leaves at the front of a book: half-titles, the title page, its motto, the dedication."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, takewhile

from cleaners.book import Kind, Mark
from cleaners.structure.imprints import (
    BYLINE,
    has_imprint_row,
    is_advert_heading,
    is_imprint,
    is_selling,
)
from cleaners.structure.lists import is_sure_entry
from cleaners.structure.outline import CHAPTER_GAP, SECTION_GAP, Outline
from cleaners.structure.shapes import DIVISION, NUMBERED, is_display, is_letter_part, title_key
from cleaners.structure.titles import book_titles

# A motto or a dedication has no more prose than this; more is the book beginning.
MAX_MOTTO_CHARACTERS = 450
MAX_VERSE_MOTTO_CHARACTERS = 700
# A publisher's puff for another book, before the title page, can be longer.
MAX_PUFF_CHARACTERS = 1_500
# A series' "Part X" is known by the byline or imprint that comes within this many lines of it.
IMPRINT_REACH = 15

_DEDICATED = re.compile(
    r"(?i)\b(?:dedicated?|inscribed?|in (?:loving |grateful )?memor(?:y|iam))\b|^dedication"
    r"|^in (?:\w+ )?(?:acknowledge?ment|token|remembrance|recognition|admiration) of\b"
)
_TO = re.compile(r"(?i:to|for)(?:$| (?:[A-Z]|(?:my|the|her|his|our|all)\b))")
_BY_ALONE = re.compile(r"(?m)^ {0,80}+(?:by|By|BY)\n\s*+[A-Z]")
_TITLE_AND_AUTHOR = re.compile(r"(.{1,150}), by [A-Z].{1,60}$")
_LISTS = (Kind.CONTENTS, Kind.ILLUSTRATION_LIST)


def read_leaves(
    outline: Outline, start: int, ends: Callable[[Outline, int], bool], *, after_title_page: bool
) -> tuple[list[int], int]:
    """The paragraphs of the leaves that start here, and the first paragraph after them.

    Lines count only when something that is surely front matter stands after them: a byline, an
    imprint, the contents or the first chapter. So a story that simply begins is left whole.
    """
    leaves: list[int] = []
    pending: list[int] = []
    sentences, allowance = 0.0, MAX_MOTTO_CHARACTERS
    is_a_book = after_title_page or outline.is_printed
    stop = outline.body.stop
    for n in range(start, stop):
        is_sign = outline.kinds[n] in _LISTS or (
            outline.is_open(n) and _is_sure_sign(outline, n, is_a_book)
        )
        if ends(outline, n) and not _is_series_title(outline, n):
            has_title_page = after_title_page or bool(leaves)
            is_numeral = NUMBERED.match(outline.line(n))  # perhaps the second poem's first part
            if has_title_page and not is_numeral and not _has_a_text(outline, pending):
                return leaves + pending, n
            stop = n
            break
        if is_sign and (is_a_book or not sentences):
            leaves += [*pending, n] if outline.is_open(n) else pending
            pending, sentences, is_a_book = [], 0, True
            is_puff = is_selling(outline.line(n))
            allowance = MAX_PUFF_CHARACTERS if is_puff else MAX_MOTTO_CHARACTERS
        elif outline.is_open(n):
            pending.append(n)
            sentences += 0 if _is_puff(outline, n) else _weight(outline, n)
            if sentences > allowance or _stanzas(outline, pending) > 1:
                break
    # What is left before the text is half-titles, and the last of them heads the text.
    titles = list(takewhile(lambda n: is_a_book and _is_half_title(outline, n), pending))
    if titles and outline.kinds[titles[-1]] is Kind.HEADING and len(titles) < len(pending):
        titles.pop()
    return leaves + titles, next(iter(pending[len(titles) :]), stop)


def _weight(outline: Outline, n: int) -> float:
    """How much of a motto's allowance the paragraph uses up."""
    line = outline.line(n)
    if is_display(line) or outline.kinds[n] is Kind.TABLE:
        return 0
    is_verse = outline.kinds[n] is Kind.VERSE
    return len(line) * (MAX_MOTTO_CHARACTERS / MAX_VERSE_MOTTO_CHARACTERS if is_verse else 1)


def _is_puff(outline: Outline, n: int) -> bool:
    """A paragraph between two lines of the imprint is the publisher's."""
    neighbours = (outline.line(m) if len(outline.texts[m]) < 600 else "" for m in (n - 1, n + 1))
    fits = n - 1 in outline.body and n + 1 in outline.body
    return fits and len(outline.texts[n]) < MAX_PUFF_CHARACTERS and all(map(is_imprint, neighbours))


def _stanzas(outline: Outline, pending: Sequence[int]) -> int:
    """A motto has one; two together are a poem."""
    return sum(outline.kinds[n] is Kind.VERSE and _weight(outline, n) > 60 for n in pending[-2:])


def _is_half_title(outline: Outline, n: int) -> bool:
    line = outline.line(n)
    is_text = is_letter_part(line) or line.endswith((",", "!", "?", '"', "'", ")"))
    if line.endswith(")") and n + 1 in outline.body and outline.kinds[n + 1] is Kind.HEADING:
        is_text = False
    return is_display(line) and (outline.kinds[n] is not None or not is_text)


def _has_a_text(outline: Outline, pending: Sequence[int]) -> bool:
    """Sentences under a heading of their own are no motto."""
    texts = [n for n in pending if _weight(outline, n)]
    titles = book_titles(outline)
    return any(
        outline.kinds[n - 1] is Kind.HEADING
        and title_key(outline.line(n - 1)) not in titles
        and not (_TO.match(outline.line(n - 1)) or BYLINE.match(outline.line(n - 1)))
        and len(outline.line(n)) > MAX_MOTTO_CHARACTERS / 3
        for n in texts
    )


def _is_series_title(outline: Outline, n: int) -> bool:
    if outline.line(n)[:4].lower() == "chap" or outline.kinds[n] is not Kind.HEADING:
        return False
    if not (DIVISION.match(outline.line(n)) or NUMBERED.match(outline.line(n))):
        return False
    lines = map(outline.line, islice(outline.following(n), IMPRINT_REACH))
    displayed = takewhile(lambda line: is_display(line) or len(line) < 60, lines)
    return any(is_imprint(line) and not line.strip("().").isdigit() for line in displayed)


def _is_sure_sign(outline: Outline, n: int, is_a_book: bool) -> bool:
    if len(outline.texts[n]) > 2 * MAX_PUFF_CHARACTERS:
        return is_a_book and is_sure_entry(outline, n)
    line = outline.line(n)
    if BYLINE.match(line) and (is_display(line) or "uthor of" in line):
        return not line.endswith(("!", "?"))
    if (title := _TITLE_AND_AUTHOR.match(line)) and title_key(title[1]) in book_titles(outline):
        return True
    text = outline.texts[n] if len(line) < MAX_MOTTO_CHARACTERS else ""
    if _BY_ALONE.search(text) or (is_a_book and has_imprint_row(text)):
        return True
    if not is_a_book:
        is_notice = is_display(line) or line.startswith(("Copyright", "©"))
        return is_notice and is_imprint(line) and not line.strip("().").isdigit()
    if is_imprint(line) or (len(line) < MAX_PUFF_CHARACTERS and is_selling(line)):
        return True
    if is_sure_entry(outline, n):
        return True
    if len(line) > MAX_MOTTO_CHARACTERS or not _DEDICATED.search(line):
        return False
    # A long dedicatory letter is the author's preface, and its first paragraph belongs to it.
    after = next(outline.following(n), n)
    stands_alone = outline.gap(after) >= SECTION_GAP or is_display(outline.line(after))
    return is_display(line) or stands_alone or not outline.is_open(after)


def mark_leaves(outline: Outline, leaves: Sequence[int]) -> Iterator[Mark]:
    """Each leaf keeps its kind until something says that a new one has begun."""
    kind, rule = Kind.TITLE_PAGE, "the title page"
    titles = book_titles(outline)
    for n in leaves:
        line = outline.line(n)
        if is_sure_entry(outline, n):
            kind, rule = Kind.CONTENTS, "a list with page or chapter numbers"
        elif is_selling(line) and (is_advert_heading(line) or not is_imprint(line)):
            kind, rule = Kind.ADVERT, "an advertisement"
        elif _DEDICATED.search(line) or (_TO.match(line) and n != leaves[0]):
            kind, rule = Kind.DEDICATION, "the dedication"
        elif (
            outline.gap(n) >= CHAPTER_GAP
            or title_key(line) in titles
            or (kind is not Kind.ADVERT and is_imprint(line))
        ):
            kind, rule = Kind.TITLE_PAGE, "the title page"
        yield Mark(n, kind, rule)
