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
    for n in openings if outline.is_printed or len(openings) >= MIN_OPENINGS else ():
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
        # "A" and "I" are words themselves: "A FTER" is a drop cap, and "A WAY" is not.
        stands_alone = first in "AIO" and (
            _uses(others[0].lower(), usage) + _uses(others[0].title(), usage) > 0
            and len(others[0]) > 1
            or not _uses((first + others[0]).lower(), usage)
        )
        run = run if stands_alone else first + run[2:]

    def recase(found: re.Match[str]) -> str:
        word = found[0]
        stem = re.split("['’]", word)[0]
        if _ROMAN.fullmatch(word):
            return word
        if (
            found.start() == 0
            or stem in ("I", "O")
            or run[: found.start()].rstrip(". \n").endswith(_STYLES)
        ):
            return word.capitalize()
        is_common = _uses(stem.lower(), usage) >= max(1, _uses(stem.capitalize(), usage))
        return word.lower() if is_common or stem == "A" else word.capitalize()

    return _WORD.sub(recase, run)


def _uses(word: str, usage: str) -> int:
    return sum(usage.count(f" {word}{end}") for end in " ,.")
