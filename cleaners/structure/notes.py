"""Footnotes and endnotes that have only a mark to show for it: `[3] See page 9.`"""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from cleaners.book import Edit, Kind, Mark
from cleaners.structure.brackets import remove_aside
from cleaners.structure.outline import CHAPTER_GAP, SECTION_GAP, Outline, mark_all
from cleaners.structure.shapes import DIVISION

# A starred note stands within this many paragraphs of its star, or else at the end of the book.
STAR_REACH = 30
# Under a heading of notes, the first comes within this many paragraphs, after any abbreviations.
FIRST_NOTE_REACH = 15
# No single note is longer than this; a longer stretch with no mark is the text resumed.
MAX_NOTE_CHARACTERS = 12_000

_LABEL = r"\d{1,4}[a-z]?|[A-Za-z]|[ivxl]{2,6}|\*{1,3}|#"
_MARK = re.compile(rf"[\[{{]({_LABEL})[\]}}]")
_NOTE = re.compile(rf"\s{{0,80}}+[\[{{]({_LABEL})[\]}}](?:[.:]?\s|(?=[A-Z][a-z])|$)")
_STARRED = re.compile(r"""\s{0,80}+\(?(\*{1,3}|[†‡])\)?[ ]{0,3}(?=[\w"“‘'(])""")
_STAR = re.compile(
    r"""(?=[(*†‡])(?:(?<=[\w.,;:!?"”’')_—-])|(?<=[.,;:!?"”’] ))"""
    r"\(?(?:\*{1,3}+|[†‡])\)?(?![\w*]| \*)"
)
_NUMBERED = re.compile(
    rf"\s*+(?:[\[{{(](?:{_LABEL})[\]}})]|\d{{1,4}}[.)]?\s|[*†]|(?:Page|P\.|Note) \d)"
)
_PARENTHESISED = re.compile(r"\s{0,80}+\(\d{1,3}\) ")
_RAISED_FIGURES = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_RAISED = re.compile(f"[{_RAISED_FIGURES}]+")
_RAISED_NOTE = re.compile(rf"\s{{0,80}}+[{_RAISED_FIGURES}]{{1,3}} ")
_BLOCK_OF_NOTES = re.compile(r"\s{0,80}+(?:Footnotes|FOOTNOTES)\W?\n\W{0,9}[\dA*]")
_LABELLED = re.compile(r"[\s(*]{0,80}+Footnote(?: \w{1,3})?[:.]")
_HEADING = re.compile(
    r"(?i)\W?(?:(?P<sure>foot-?notes?|end-?notes)|notes)(?: (?:to|on|for) .{1,60})?\W{0,2}"
)


def mark_notes(outline: Outline) -> Iterator[Mark | Edit]:
    """A paragraph is a note if the text cites its mark, or if it stands under "Footnotes"."""
    yield from _mark_cited_notes(outline)
    yield from _mark_starred_notes(outline)
    yield from _mark_raised_notes(outline)
    yield from _mark_parenthesised_notes(outline)
    for n in outline.opening_with(_LABELLED):
        stop = n + 1
        if _LABELLED.fullmatch(outline.texts[n]):  # the label stands above an indented note
            below = range(stop, outline.body.stop)
            stop = next((m for m in below if outline.indent(m) <= outline.indent(n)), below.stop)
        yield from mark_all(range(n, stop), Kind.FOOTNOTE, "a footnote")
    yield from mark_all(
        outline.opening_with(_BLOCK_OF_NOTES), Kind.FOOTNOTE, "under a heading of notes"
    )
    done = 0
    for n in outline.displayed:
        if n >= done and outline.is_open(n) and (heading := _HEADING.fullmatch(outline.line(n))):
            done = _end_of_notes(outline, n, is_sure=bool(heading["sure"]))
            yield from mark_all(range(n, done), Kind.FOOTNOTE, "under a heading of notes")


def _mark_cited_notes(outline: Outline) -> Iterator[Mark]:
    cited: dict[str, int] = {}
    notes: list[tuple[int, int]] = []  # each note, and the paragraph that cites it
    last_citing = -2
    for n in outline.containing("[", "{"):
        text = outline.texts[n]
        note = _NOTE.match(text)
        if note and outline.is_open(n):
            if note[1] in cited:
                notes.append((n, cited[note[1]]))
            elif outline.indent(n) > outline.indent(n - 1) and n - 1 == last_citing:
                notes.append((n, last_citing))  # misnumbered
        for mark in _MARK.finditer(text, note.end() if note else 0):
            cited[mark[1]] = last_citing = n
    for (n, _), (following, cited_in) in pairwise([*notes, (outline.body.stop, outline.body.stop)]):
        # The text cannot have resumed between two notes if it cited the second before the first.
        is_one_block = cited_in < n and outline.size(n, following) < MAX_NOTE_CHARACTERS
        if is_one_block and not any(outline.kinds[m] is Kind.HEADING for m in range(n, following)):
            stop = following
        else:
            stop = _end_of_indented(outline, n, following)
        yield from mark_all(range(n, stop), Kind.FOOTNOTE, "a note that the text cites")


def _mark_parenthesised_notes(outline: Outline) -> Iterator[Mark | Edit]:
    """ "(3)" also numbers the items of a list, so the book must show it stuck to a word as well."""
    pairs = []
    for n in outline.opening_with(_PARENTHESISED):
        mark = outline.texts[n].split(maxsplit=1)[0]
        for m in range(n - 1, max(n - STAR_REACH, -1), -1):
            if (at := outline.texts[m].rfind(mark)) > outline.indent(m):
                pairs.append((n, m, at, at + len(mark)))
                break
    stuck = sum(not outline.texts[m][start - 1].isspace() for _, m, start, _ in pairs)
    for n, m, start, end in pairs if stuck * 2 > len(pairs) else ():
        yield remove_aside(outline, m, start, end, "note mark")
        stop = _end_of_indented(outline, n, outline.body.stop)
        yield from mark_all(range(n, stop), Kind.FOOTNOTE, "a note that the text cites")


def _mark_raised_notes(outline: Outline) -> Iterator[Mark | Edit]:
    """A raised figure is a note's mark only if a note opens with it: otherwise it is a power."""
    notes = outline.opening_with(_RAISED_NOTE)
    labels = {_RAISED.findall(outline.texts[n][:100])[0] for n in notes}
    for n in outline.containing(*_RAISED_FIGURES) if notes else ():
        for mark in _RAISED.finditer(outline.texts[n]):
            if mark[0] in labels:
                yield remove_aside(outline, n, *mark.span(), "note mark")
    for n in notes:
        stop = _end_of_indented(outline, n, outline.body.stop)
        yield from mark_all(range(n, stop), Kind.FOOTNOTE, "a note with a raised number")


def _mark_starred_notes(outline: Outline) -> Iterator[Mark | Edit]:
    """A star that no earlier star calls for is a bullet."""
    calls: list[tuple[int, re.Match[str]]] = []
    for n in outline.containing("*", "†", "‡"):
        text = outline.texts[n]
        if outline.kinds[n] in (Kind.LICENCE, Kind.SCENE_BREAK):
            continue
        # OCR reads opening quotes as stars, and a scan's notes are known by their place instead.
        note = _STARRED.match(text) if outline.book.origin != "scan" else None
        is_note = note and "*" not in text[note.end() :] and outline.is_open(n)
        if not is_note and outline.kinds[n] is not Kind.FOOTNOTE:
            calls += ((n, star) for star in islice(_STAR.finditer(text), 3))
        elif calls and (n - calls[-1][0] < STAR_REACH or n > outline.body.stop - STAR_REACH):
            sign = note[1] if note else "*"
            at = next(
                (i for i in range(len(calls))[:-6:-1] if calls[i][1][0].strip("()") == sign), -1
            )
            cited_in, star = calls.pop(at)
            yield remove_aside(outline, cited_in, *star.span(), "note mark")
            if is_note:
                stop = _end_of_indented(outline, n, outline.body.stop)
                yield from mark_all(range(n, stop), Kind.FOOTNOTE, "a starred note")


def _end_of_indented(outline: Outline, note: int, limit: int) -> int:
    """An indented note goes on for as long as the indent does, in a text that has none.

    Verse and quotations are indented in the text too, so they need the note to lead into them or
    to go on after them.
    """
    indent = outline.indent(note)
    stop = note + 1
    if indent > 1 and outline.indent(note - 1) < indent:
        for n in range(stop, min(limit, note + STAR_REACH)):
            if outline.indent(n) < indent or outline.gap(n) >= SECTION_GAP:
                break
            is_quoted = outline.kinds[n] is not None or outline.texts[n].lstrip()[:1] in "\"“‘'"
            if not is_quoted and (n == stop or outline.indent(n) == indent):
                stop = n + 1
    is_led_into = stop < limit and outline.line(stop - 1).endswith((":", ":--", ":—"))
    return stop + (is_led_into and outline.kinds[stop] is Kind.VERSE)


def _end_of_notes(outline: Outline, heading: int, *, is_sure: bool) -> int:
    """Where the notes under this heading stop: at the heading itself if there are none."""
    notes: list[int] = []
    stop = outline.body.stop
    for n in range(heading + 1, stop):
        last = notes[-1] if notes else heading
        if outline.kinds[n] is Kind.FOOTNOTE or (
            outline.kinds[n] is not Kind.HEADING and _NUMBERED.match(outline.texts[n])
        ):
            notes.append(n)
        elif outline.size(last, n) > MAX_NOTE_CHARACTERS or (
            not notes and n - heading > FIRST_NOTE_REACH
        ):
            stop = last + 1
            break
        elif _starts_section(outline, n):
            stop = n
            break
    if not notes:
        return heading + is_sure
    is_notes = is_sure or notes[0] == heading + 1 or len(notes) > (stop - heading) / 2
    if not is_notes or (not is_sure and outline.share(outline.body.start, heading) < 0.02):
        return heading
    return notes[-1] + 1 if outline.kinds[notes[-1]] is Kind.FOOTNOTE else stop


def _starts_section(outline: Outline, n: int) -> bool:
    if outline.kinds[n] is not Kind.HEADING:
        return not outline.is_open(n) and not outline.interrupts(n)
    line = outline.line(n)
    if _NUMBERED.match(outline.texts[n]) and not line.rstrip(".").isdigit():
        return False
    after = next(outline.following(n), n)
    return not _NOTE.match(outline.texts[after]) and (
        outline.gap(n) >= CHAPTER_GAP
        or bool(DIVISION.match(line))
        or outline.gap(n) == outline.gap(n - 1)
    )
