"""Drop caps and small capitals at the opening of a chapter: "T HE MORNING came"."""

import re
from collections.abc import Iterator

from cleaners.book import Edit, Kind
from cleaners.edits import replace_span
from cleaners.structure.outline import Outline

# How a word is usually written is looked up in this many characters after the opening.
USAGE_REACH = 60_000
# In a user's own file one opening in capitals may be an acronym; this many are a house style.
MIN_OPENINGS = 2
# An epigraph and its source can stand between a heading and the opening.
OPENING_REACH = 3

_CAPITALS = r"[A-ZÀ-Þ][A-ZÀ-Þ'’]*+"
_OPENING = re.compile(
    rf"""[\s"“‘'_(]{{0,60}}+(?P<run>(?=[A-Z]['’ ]?[A-ZÀ-Þ](?![a-z])|[A-Z] [A-Z]{{2}})"""
    rf"{_CAPITALS}(?:(?:[,.]?\s|-){_CAPITALS}(?![a-zß-ÿ])){{0,7}})(?!\w)"
    r"""(?=[^\w.:]{1,6}\w{0,20}?[a-z]|\. [A-Z][a-z])"""
)
_DROP_CAP = re.compile(r"""[\s"“‘'_]{0,60}+(?P<run>[B-HJ-NP-Z]\s[a-z]{1,15})\b""")
_WORD = re.compile(_CAPITALS)
_ROMAN = re.compile(r"[IVX]+")
_TEXT = (None, Kind.PROSE, Kind.VERSE, Kind.PREFACE)
_STYLES = ("MR", "MRS", "DR", "ST", "MISS", "SIR", "LADY", "LORD", "CAPTAIN")


def mend_openings(outline: Outline) -> Iterator[Edit]:
    """Each word gets the case that the book gives it elsewhere."""
    openings = []
    for n in outline.opening_with(_OPENING):
        if outline.kinds[n] in _TEXT and _opens_a_section(outline, n):
            openings.append(n)
    is_printed = outline.from_gutenberg or outline.book.origin == "scan"
    for n in openings if is_printed or len(openings) >= MIN_OPENINGS else ():
        if found := _OPENING.match(outline.texts[n]):
            start = outline.paragraphs[n].start
            after = _recased(
                found["run"], outline.book.source[max(0, start - USAGE_REACH) : start + USAGE_REACH]
            )
            if after != found["run"] and not after.isupper():
                yield replace_span(
                    outline.paragraphs[n], *found.span("run"), after, "small capitals"
                )
    for n in outline.opening_with(_DROP_CAP):
        if _opens_a_section(outline, n) and (found := _DROP_CAP.match(outline.texts[n])):
            word = "".join(found["run"].split())
            if (
                f" {word.lower()} "
                in outline.book.source[: outline.paragraphs[n].start + USAGE_REACH]
            ):
                yield replace_span(outline.paragraphs[n], *found.span("run"), word, "drop cap")


def _opens_a_section(outline: Outline, n: int) -> bool:
    before = outline.preceding(n)
    for _ in range(OPENING_REACH + 1):
        m = next(before, None)
        if m is None or outline.kinds[m] not in _TEXT:
            return True
        if (
            outline.kinds[m] is not Kind.VERSE
            and len(outline.texts[m]) > 100
            or _OPENING.match(outline.texts[m])
        ):
            return False
    return False


def _recased(run: str, usage: str) -> str:
    first, *others = _WORD.findall(run)
    if len(first) == 1 and others and run[1].isspace():
        joined = (first + others[0]).lower()
        is_a_word = first in "AIO" and (
            f" {others[0].lower()} " in usage
            or f" {others[0].title()}" in usage
            and len(others[0]) > 1
        )
        if not is_a_word and (first not in "AIO" or f" {joined} " in usage):
            run = first + run[2:]
    previous = ""

    def recase(found: re.Match[str]) -> str:
        nonlocal previous
        word, is_name = found[0], previous in _STYLES
        previous = word
        stem = re.split("['’]", word)[0]
        if _ROMAN.fullmatch(word) or (found.start() and stem == "I"):
            return word if word == stem else word.capitalize()
        if found.start() == 0 or is_name:
            return word.capitalize()
        small, large = usage.count(f" {stem.lower()}"), usage.count(f" {stem.capitalize()}")
        return (
            word.capitalize()
            if large > small or (not small and previous != first) and False
            else word.lower()
        )

    return _WORD.sub(recase, run)
